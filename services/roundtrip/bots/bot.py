"""What a bot is: one method from a seat's update to a move."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import resources
from random import Random
from typing import ClassVar

from roundtrip.v1.games_pb2 import Board, Move
from roundtrip.v1.table_pb2 import TableView, Update

_USUAL_TURN_MS = 8_000
_USUAL_ROUNDS = 3
"""Counted in with those that were played, so that the first few say little about the pace."""


class Bot(ABC):
    """Bound to a board. It remembers nothing, so one bot serves every room on that board."""

    routine: ClassVar[Mapping[str, Move]] = {}
    """The prompts that it always answers in the same way. The arena builds no view for them."""

    @abstractmethod
    def choose(self, update: Update, random: Random) -> Move | None:
        """A legal move, or None to wait. It sees what a player in that seat would, and no more."""


BotMaker = Callable[[Board], Bot]


@dataclass(frozen=True)
class Levels:
    """One game's bots. Normal must be the cheapest to run: an overloaded runner relies on it."""

    easy: BotMaker
    normal: BotMaker
    hard: BotMaker


def tuned_weights(game: str) -> Mapping[str, float]:
    """The hard bot's weights, as `roundtrip tune` writes them."""
    file = resources.files("roundtrip.bots") / game / "weights.json"
    weights: dict[str, float] = json.loads(file.read_text(encoding="utf-8"))
    return weights


def rounds_left(table: TableView) -> float:
    """How many rounds will follow this one if the table keeps its pace."""
    seats = len(table.seats)
    played = table.round - 1 + ((table.prompt.seat - table.setup.first_seat) % seats + 0.5) / seats
    round_ms = (table.time_ms + _USUAL_ROUNDS * seats * _USUAL_TURN_MS) / (played + _USUAL_ROUNDS)
    return max(0, table.setup.last_round_ms - table.time_ms) / round_ms
