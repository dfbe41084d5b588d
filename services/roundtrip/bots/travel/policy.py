"""What all of Travel's bots share: an offer is answered first, and each prompt has its method."""

from abc import abstractmethod
from collections.abc import Mapping
from random import Random
from typing import ClassVar

from roundtrip.bots.bot import Bot
from roundtrip.bots.travel import moves
from roundtrip.bots.travel.position import Position
from roundtrip.games.travel.board import Layout
from roundtrip.v1.games_pb2 import Board, Move
from roundtrip.v1.table_pb2 import Update
from roundtrip.v1.travel_pb2 import TravelOffer


class TravelBot(Bot):
    routine: ClassVar[Mapping[str, Move]] = {"roll": moves.ROLL}

    def __init__(self, board: Board) -> None:
        self.layout = Layout(board.data.travel)

    def choose(self, update: Update, random: Random) -> Move | None:
        if reply := self._reply(update):
            return reply
        prompt = update.table.prompt
        if prompt.seat != update.own.seat:
            return None
        if prompt.kind in self.routine:
            return self.routine[prompt.kind]
        answers = {
            "buy": self.buy,
            "build": self.build,
            "island": self.island,
            "travel": self.travel,
            "debt": self.debt,
        }
        return answers[prompt.kind](Position(self.layout, update), random)

    def _reply(self, update: Update) -> Move | None:
        """None without an offer to answer, and while a welcome one cannot be accepted (T29)."""
        offer = update.own.game.travel.offer
        if offer.receiver != update.own.seat:
            return None
        wanted = "accept" if self.accepts(Position(self.layout, update), offer) else "decline"
        replies = (choice.move for choice in update.own.choices)
        return next((move for move in replies if move.travel.WhichOneof("kind") == wanted), None)

    @abstractmethod
    def accepts(self, at: Position, offer: TravelOffer) -> bool: ...

    @abstractmethod
    def buy(self, at: Position, random: Random) -> Move: ...

    @abstractmethod
    def build(self, at: Position, random: Random) -> Move: ...

    @abstractmethod
    def island(self, at: Position, random: Random) -> Move: ...

    @abstractmethod
    def travel(self, at: Position, random: Random) -> Move: ...

    @abstractmethod
    def debt(self, at: Position, random: Random) -> Move: ...
