"""The admin API's messages as text for a terminal."""

from collections.abc import Iterable, Iterator, Sequence

from google.protobuf.timestamp_pb2 import Timestamp
from rich.cells import cell_len

from roundtrip.tools.screen import printable
from roundtrip.v1.admin_pb2 import Role
from roundtrip.v1.gateway_pb2 import Emoticon, Say
from roundtrip.v1.table_pb2 import BotLevel, Occupant


def table(header: Sequence[str], rows: Iterable[Sequence[object]], if_empty: str) -> Iterator[str]:
    lines = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    if len(lines) == 1:
        yield if_empty
        return
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (cell + " " * (x - cell_len(cell)) for cell, x in zip(line, widths, strict=True))
        yield "  ".join(cells).rstrip()


def next_page(after: str) -> list[str]:
    return [f"There are more: --after {after}"] if after else []


def when(at: Timestamp) -> str:
    """In UTC, and empty if it is unset."""
    return at.ToDatetime().strftime("%Y-%m-%d %H:%M:%SZ") if at.seconds else ""


def duration(ms: int) -> str:
    return f"{ms // 60_000}:{ms // 1000 % 60:02}"


def role_name(role: Role.ValueType) -> str:
    return Role.Name(role).removeprefix("ROLE_").lower()


def occupant_name(occupant: Occupant) -> str:
    if occupant.HasField("player"):
        return occupant.player.nickname or occupant.player.id
    return f"({BotLevel.Name(occupant.bot).removeprefix('BOT_LEVEL_').lower()} bot)"


def said(say: Say) -> str:
    return say.text or f"({Emoticon.Name(say.emoticon).removeprefix('EMOTICON_').lower()})"
