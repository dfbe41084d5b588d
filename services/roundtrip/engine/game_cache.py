"""The games that the engine can play: on today's boards, and on those that rooms began with."""

import copy
from collections.abc import Iterable, Mapping, Sequence

from roundtrip.engine.storage import NewerFormat, Storage
from roundtrip.games.game import Game
from roundtrip.games.options import describe
from roundtrip.games.registry import GAMES, game_on
from roundtrip.plans import BOARD, DEFAULT_BOARD
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.games_pb2 import Board, GameInfo
from roundtrip.v1.table_pb2 import Plan


class GameCache:
    def __init__(self, storage: Storage, games: Iterable[Mapping[str, Game]]) -> None:
        """Each of `games` is one game on each of its boards, by id."""
        self._storage = storage
        self._current = {boards[DEFAULT_BOARD].info.game: boards for boards in games}
        self._offered = [game for boards in self._current.values() for game in boards.values()]
        self._infos = [describe(boards) for boards in self._current.values()]
        self._explicit_infos = [_without_implicit_defaults(info) for info in self._infos]
        # One entry for each board that was ever released.
        self._by_hash = {game.board.hash: game for game in self._offered}

    async def store_boards(self) -> None:
        """Must be done before a room is made, so that any later engine can finish its game."""
        for game in self._offered:
            await self._storage.put_board(game.board.hash, game.board.SerializeToString())

    def infos(self, *, implicit_defaults: bool = True) -> Sequence[GameInfo]:
        """A matchmaker of the first release would write an implicit default into every plan, and
        an engine of that release would refuse them all. So it is not told of such options."""
        return self._infos if implicit_defaults else self._explicit_infos

    def current(self, plan: Plan) -> Game:
        """The plan's game, on the board that it picks."""
        if plan.game not in self._current:
            raise Refused(codes.REFUSAL_CODE_NO_SUCH_GAME)
        if game := self._current[plan.game].get(plan.options.get(BOARD, DEFAULT_BOARD)):
            return game
        raise Refused(codes.REFUSAL_CODE_BAD_OPTION, option=BOARD)

    async def by_hash(self, board_hash: str) -> Game:
        """Raises NewerFormat for the board of a game that a later release added."""
        if board_hash not in self._by_hash:
            data = await self._storage.get_board(board_hash)
            if data is None:
                raise Refused(codes.REFUSAL_CODE_NO_SUCH_BOARD)
            board = Board.FromString(data)
            if board.game not in GAMES:
                raise NewerFormat(f"the game {board.game}")
            self._by_hash[board_hash] = game_on(board)
        return self._by_hash[board_hash]


def _without_implicit_defaults(info: GameInfo) -> GameInfo:
    explicit = copy.copy(info)
    del explicit.options[:]
    explicit.options.extend(each for each in info.options if not each.implicit_default)
    return explicit
