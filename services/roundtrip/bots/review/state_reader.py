"""How a game's stored state is rebuilt from what everybody saw."""

from abc import ABC, abstractmethod

from roundtrip.games.game import Seat
from roundtrip.v1.games_pb2 import GameView
from roundtrip.v1.games_state_pb2 import GameState
from roundtrip.v1.table_pb2 import Event

MOST_CASH = 500_000_000
"""Far above any game's, and low enough that the rules' sums stay within 32 bits."""


class Impossible(ValueError):
    """No game could show this. The message names the part at fault."""


def require(condition: object, part: str) -> None:
    if not condition:
        raise Impossible(part)


class StateReader(ABC):
    """Keeps one state up to date, from the game's opening. Its methods raise Impossible."""

    def __init__(self, state: GameState) -> None:
        self.state = state

    @abstractmethod
    def follow(self, event: Event) -> None:
        """Takes from an event what no view shows. An update's events come before its view."""

    def winner(self, mover: Seat) -> Seat:
        """The seat that has reached the game's own goal, or 0."""
        return 0

    @abstractmethod
    def read(self, view: GameView, prompt_seat: Seat, prompt_kind: str) -> None:
        """Once the game has ended, the prompt's seat is 0 and its kind is empty."""
