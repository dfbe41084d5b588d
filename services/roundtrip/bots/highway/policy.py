"""What all of Highway's bots share.

Each prompt has its method. Whatever that would do, a bot takes a move that wins on the spot, makes
none that hands a rival the win, and claims its salary.
"""

from abc import abstractmethod
from collections.abc import Mapping
from random import Random
from typing import ClassVar

from roundtrip.bots.bot import Bot
from roundtrip.bots.highway import moves
from roundtrip.bots.highway.position import Position
from roundtrip.games.highway.layout import Layout
from roundtrip.v1.games_pb2 import Board, Move
from roundtrip.v1.table_pb2 import Update


class HighwayBot(Bot):
    routine: ClassVar[Mapping[str, Move]] = {"roll": moves.ROLL, "salary": moves.CLAIM}

    def __init__(self, board: Board) -> None:
        self.layout = Layout(board.data.highway)

    def choose(self, update: Update, random: Random) -> Move:
        prompt = update.table.prompt
        if prompt.kind in self.routine:
            return self.routine[prompt.kind]
        losing = []
        for choice in update.own.choices if update.game.highway.goal else ():
            if (winner := choice.preview.highway.winner) == update.own.seat:
                return choice.move
            if winner:
                losing.append(choice.move)
        answers = {
            "buy": self.buy,
            "build": self.build,
            "gift": self.gift,
            "rest": self.rest,
            "debt": self.debt,
        }
        move = answers[prompt.kind](Position(self.layout, update), random)
        return moves.SKIP if move in losing else move

    @abstractmethod
    def buy(self, at: Position, random: Random) -> Move: ...

    @abstractmethod
    def build(self, at: Position, random: Random) -> Move: ...

    @abstractmethod
    def gift(self, at: Position, random: Random) -> Move: ...

    @abstractmethod
    def rest(self, at: Position, random: Random) -> Move: ...

    @abstractmethod
    def debt(self, at: Position, random: Random) -> Move: ...
