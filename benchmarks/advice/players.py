"""Fallible players, made of the easy and the normal bot."""

from collections import defaultdict
from random import Random

from roundtrip.bots.bot import Bot
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.table_pb2 import Update

LEVELS = ("easy", "normal")
SLIPS = 0.03


class _Wrapper(Bot):
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.routine = bot.routine  # type: ignore[misc]


class Slipping(_Wrapper):
    """Now and then it makes any kind of move that is allowed, such as a sale with no debt."""

    def choose(self, update: Update, random: Random) -> Move | None:
        if random.random() >= SLIPS:
            return self._bot.choose(update, random)
        by_kind = defaultdict(list)
        for choice in update.own.choices:
            move = getattr(choice.move, update.table.setup.plan.game)
            by_kind[move.WhichOneof("kind")].append(choice.move)
        return random.choice(random.choice(list(by_kind.values())))


class Paired(_Wrapper):
    """Its whims depend on the turn alone, so that both rollouts of a pair meet the same ones."""

    def __init__(self, bot: Bot, seed: str) -> None:
        super().__init__(bot)
        self._seed = seed

    def choose(self, update: Update, random: Random) -> Move | None:
        table = update.table
        whims = Random(f"{self._seed}/{table.round}/{table.prompt.seat}/{table.prompt.kind}")
        return self._bot.choose(update, whims)
