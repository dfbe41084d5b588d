"""The games that the engine can play: on today's boards, and on those that rooms began with."""

from collections.abc import Iterable

from roundtrip.engine.storage import NewerFormat, Storage
from roundtrip.games.game import Game
from roundtrip.games.registry import GAMES, game_on
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.games_pb2 import Board, GameInfo


class GameCache:
    def __init__(self, storage: Storage, games: Iterable[Game]) -> None:
        self._storage = storage
        self._current = {game.info.game: game for game in games}
        # One entry for each board that was ever released.
        self._by_hash = {game.board.hash: game for game in self._current.values()}

    async def store_boards(self) -> None:
        """Must be done before a room is made, so that any later engine can finish its game."""
        for game in self._current.values():
            await self._storage.put_board(game.board.hash, game.board.SerializeToString())

    def infos(self) -> list[GameInfo]:
        infos = []
        for game in self._current.values():
            infos.append(GameInfo(board_hash=game.board.hash))
            infos[-1].MergeFrom(game.info)
        return infos

    def current(self, name: str) -> Game:
        if name not in self._current:
            raise Refused(codes.REFUSAL_CODE_NO_SUCH_GAME)
        return self._current[name]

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
