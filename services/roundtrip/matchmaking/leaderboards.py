"""The best players of each game, kept as one record so that showing them is one read."""

from collections.abc import Awaitable, Callable, Iterable

from roundtrip.matchmaking import ratings
from roundtrip.matchmaking.shelf import Shelf, persistently
from roundtrip.v1.matchmaking_pb2 import GetLeaderboardResponse
from roundtrip.v1.matchmaking_state_pb2 import Leaderboard, Profile

Line = GetLeaderboardResponse.Entry

MOST_SHOWN = 50
_MOST_KEPT = 250
"""The spare ones move up when a leader falls. Anyone else gets in with their next rated game."""


class Leaderboards:
    def __init__(self, shelf: Shelf[Leaderboard]) -> None:
        self._shelf = shelf

    async def show(self, game: str) -> GetLeaderboardResponse:
        board = (await self._shelf.get(game)).value or Leaderboard()
        return GetLeaderboardResponse(entries=board.entries[:MOST_SHOWN])

    async def enter(self, game: str, profiles: Iterable[Profile]) -> None:
        news = [
            Line(player=profile.player, rating=ratings.rating_of(game, profile.skills[game]))
            for profile in profiles
            if game in profile.skills
        ]

        def with_news(lines: list[Line]) -> Iterable[Line]:
            # News can come twice or late: a player's line with the most games is the latest.
            by_games = sorted(lines + news, key=lambda line: line.rating.games)
            return {line.player.id: line for line in by_games}.values()

        await self._change(game, with_news)

    async def prune(self, game: str, exists: Callable[[str], Awaitable[bool]]) -> None:
        """Takes off those whose profiles have gone."""
        board = (await self._shelf.get(game)).value or Leaderboard()
        gone = {line.player.id for line in board.entries if not await exists(line.player.id)}
        await self._change(game, lambda lines: (x for x in lines if x.player.id not in gone))

    async def _change(self, game: str, change: Callable[[list[Line]], Iterable[Line]]) -> None:
        async def attempt() -> None:
            entry = await self._shelf.get(game)
            old = list(entry.value.entries) if entry.value else []
            new = sorted(change(old), key=lambda line: (-line.rating.points, line.player.id))
            if new[:_MOST_KEPT] != old:
                await self._shelf.put(entry, Leaderboard(entries=new[:_MOST_KEPT]))

        await persistently(attempt)
