"""The bots for each board in play, made when the board is first met."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping

from roundtrip.bots.bot import Bot
from roundtrip.bots.registry import LEVELS
from roundtrip.refusal import Refused
from roundtrip.v1.games_pb2 import Board
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_NO_SUCH_GAME
from roundtrip.v1.table_pb2 import BOT_LEVEL_EASY, BOT_LEVEL_HARD, BOT_LEVEL_NORMAL, BotLevel

Bots = Mapping[BotLevel.ValueType, Bot]

_MOST_BOARDS = 64


class BotCache:
    def __init__(self, fetch_board: Callable[[str], Awaitable[Board]]) -> None:
        """`fetch_board` takes a board's hash, and raises Refused if it cannot be had."""
        self._fetch_board = fetch_board
        self._bots: dict[str, Bots] = {}
        self._fetching = asyncio.Lock()

    async def bots_for(self, board_hash: str) -> Bots:
        """Raises Refused."""
        if board_hash not in self._bots:
            async with self._fetching:
                if board_hash not in self._bots:
                    self._add(board_hash, await self._fetch_board(board_hash))
        return self._bots[board_hash]

    def _add(self, board_hash: str, board: Board) -> None:
        levels = LEVELS.get(board.game)
        if levels is None:
            raise Refused(REFUSAL_CODE_NO_SUCH_GAME)
        if len(self._bots) == _MOST_BOARDS:
            del self._bots[next(iter(self._bots))]
        self._bots[board_hash] = {
            BOT_LEVEL_EASY: levels.easy(board),
            BOT_LEVEL_NORMAL: levels.normal(board),
            BOT_LEVEL_HARD: levels.hard(board),
        }
