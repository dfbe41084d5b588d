"""What reading any game's board file needs."""

import contextlib
import hashlib
import json
import re
from collections.abc import Iterable
from typing import TypeVar

from google.protobuf import json_format
from google.protobuf.message import Message

from roundtrip.proto_json import parse_fields
from roundtrip.v1.games_pb2 import Board
from roundtrip.v1.name_pb2 import Name

Data = TypeVar("Data", bound=Message)

MOST_MONEY = 100_000
"""The largest figure on a board, which keeps any game's sums within 32 bits."""
MOST_CARDS = 1000
"""As many as the check of a replay's dice takes."""
MOST_BYTES = 512 * 1024
"""Of a board as it is stored and sent, in one message."""
MOST_NAME_LENGTH = 40
"""Of the board's own name."""


class BadBoard(ValueError):
    """The message names the entry at fault."""


def parse(text: str, data: Data) -> Data:
    """Reads a board file, which is the game's board message as ProtoJSON."""
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadBoard(f"the file is not JSON: {error}") from None
    require(isinstance(fields, dict), "the file", "must hold one JSON object")
    for field, value in fields.items():
        # Entry by entry, because protobuf's own errors often leave out which one is at fault.
        if value and isinstance(value, list):
            for index, item in enumerate(value):
                _merge(data, f"{field}[{index}]", {field: [item]})
        else:
            _merge(data, field, {field: value})
    return data


def repeated_key(text: str) -> str:
    """Names the first key that is given twice, if any. `parse` keeps the last of its values."""
    found: list[str] = []

    def read_object(pairs: list[tuple[str, object]]) -> dict[str, object]:
        fields, seen = dict(pairs), set()
        for key, _ in pairs:
            # ProtoJSON reads `siteCost` as `site_cost`.
            if (spelling := key.replace("_", "").lower()) in seen and not found:
                label = fields.get("id") or fields.get("name") or fields.get("en")
                label = label.get("en") if isinstance(label, dict) else label
                where = f", in the entry of {label!r:.60}" if label else ""
                found.append(f"the key {key!r:.60} is given twice{where}")
            seen.add(spelling)
        return fields

    with contextlib.suppress(ValueError, RecursionError):  # `parse` names these.
        json.loads(text, object_pairs_hook=read_object)
    return "".join(found)


def _merge(data: Message, entry: str, part: dict[str, object]) -> None:
    try:
        data.MergeFrom(parse_fields(part, type(data)()))
    except json_format.ParseError as error:
        entry = entry.encode(errors="backslashreplace").decode()
        cause = re.sub(r" at \S*\[0\]\S*|Failed to parse | field(?=:)", "", str(error))
        raise BadBoard(f"{entry} cannot be read: {' '.join(cause.split()).rstrip('.')}") from None


def require(condition: object, entry: str, rule: str) -> None:
    if not condition:
        raise BadBoard(f"{entry} {rule}")


def require_money(entry: str, *amounts: int) -> None:
    fits = all(0 < amount <= MOST_MONEY for amount in amounts)
    require(fits, entry, f"must have every amount from 1 to {MOST_MONEY}")


def require_unique(entry: str, ids: Iterable[str]) -> None:
    seen = set()
    for index, name in enumerate(ids):
        require(name and name not in seen, f"{entry}[{index}]", "needs an id of its own")
        seen.add(name)


def own_name(name: Name) -> list[tuple[str, Name]]:
    """The board's own name for `seal`, if it has one."""
    fits = max(len(name.ko), len(name.en)) <= MOST_NAME_LENGTH
    require(fits, "name", f"must be {MOST_NAME_LENGTH} characters at most")
    return [("board", name)] if name.ko or name.en else []


def seal(board: Board, names: Iterable[tuple[str, Name]]) -> Board:
    """Gives a board its names, and then its hash."""
    for key, name in names:
        require(name.ko and name.en, key, "needs a name in Korean and in English")
        board.names[key].CopyFrom(name)
    require(len(board.cards) <= MOST_CARDS, "cards", f"must number {MOST_CARDS} at most")
    require(board.ByteSize() <= MOST_BYTES, "the board", f"must fit in {MOST_BYTES >> 10} KiB")
    board.hash = hashlib.sha256(board.SerializeToString(deterministic=True)).hexdigest()[:24]
    return board
