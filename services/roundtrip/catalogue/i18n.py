"""Fills the catalogue's templates, such as "{seat:seat} paid {amount:money}".

A template names a message's fields or a mapping's keys. After a colon comes `money`, `seat`, or a
word under which the value is looked up, among the board's names and then in the catalogue.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from importlib import resources

from google.protobuf.message import Message

from roundtrip.v1.games_pb2 import Board
from roundtrip.v1.name_pb2 import Name

LANGUAGES = ("en", "ko")
PLACEHOLDER = re.compile(r"\{([\w.]+)(?::([\w.]+))?\}")

Values = Message | Mapping[str, object]


def load_templates(language: str) -> dict[str, str]:
    """Every part of a language, merged."""
    templates: dict[str, str] = {}
    for part in (resources.files("roundtrip.catalogue") / language).iterdir():
        if part.name.endswith(".json"):
            templates |= json.loads(part.read_text(encoding="utf-8"))
    return templates


@dataclass(frozen=True)
class Translator:
    language: str
    templates: Mapping[str, str]
    board: Board = field(default_factory=Board)
    seat_name: Callable[[int], str] = "P{}".format

    def first(self, *keys: str) -> str | None:
        """The first of these keys that has a template."""
        return next((key for key in keys if key in self.templates), None)

    def fill(self, key: str, values: Values | None = None, /, **more: object) -> str:
        """The sentence under a key, or the key itself if a newer server knows more than we do."""

        def write(placeholder: re.Match[str]) -> str:
            path, form = placeholder.groups()
            value = more[path] if path in more else _read(values, path)
            items = value if isinstance(value, Sequence) and not isinstance(value, str) else [value]
            return ", ".join(self._write(str(item), form) for item in items)

        return PLACEHOLDER.sub(write, self.templates.get(key, key))

    def fill_for_game(self, key: str, values: Values | None = None) -> str:
        """In the game's own words if it has any, and empty if the key has none at all."""
        found = self.first(f"{self.board.game}.{key}", key)
        return self.fill(found, values) if found else ""

    def named(self, name: Name) -> str:
        return name.ko if self.language == "ko" else name.en

    def money(self, amount: int) -> str:
        """Money counts ₩1,000: 75 is 7.5만원, or ₩75,000."""
        sign = "−" if amount < 0 else ""
        if self.language != "ko":
            return f"{sign}₩{abs(amount) * 1000:,}"
        return f"{sign}{Decimal(abs(amount)) / 10:,}만원" if amount else "0원"

    def _write(self, value: str, form: str | None) -> str:
        if form is None:
            return value
        if form in ("money", "seat") and re.fullmatch(r"-?[0-9]{1,12}", value):
            if form == "money":
                return self.money(int(value))
            return self.seat_name(int(value)) if int(value) else self.fill("bank")
        key = f"{form}.{value}"
        if key in self.board.names:
            return self.named(self.board.names[key])
        return self.templates.get(key, value)


def enum_word(message: Message, name: str) -> str:
    """An enum field's value as the catalogue spells it, or its number if that is new to us."""
    number, enum = getattr(message, name), message.DESCRIPTOR.fields_by_name[name].enum_type
    if enum is None or number not in enum.values_by_number:
        return str(number)
    prefix = enum.values[0].name.removesuffix("UNSPECIFIED")
    return enum.values_by_number[number].name.removeprefix(prefix).lower()


def _read(values: object, path: str) -> object:
    for name in path.split("."):
        values = values.get(name, "") if isinstance(values, Mapping) else getattr(values, name, "")
    return values
