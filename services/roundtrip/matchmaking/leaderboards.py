"""The best players of each game, kept as one record so that showing them is one read."""

from collections.abc import Awaitable, Callable, Iterable

from roundtrip.matchmaking import ratings
from roundtrip.matchmaking.kv import TypedBucket, retry_on_conflict
from roundtrip.v1.matchmaking_pb2 import GetLeaderboardResponse
from roundtrip.v1.matchmaking_state_pb2 import Leaderboard, Profile

Row = GetLeaderboardResponse.Entry

MOST_SHOWN = 50
_MOST_KEPT = 250
"""The extra rows move up when a leader falls. Anyone else gets in with their next rated game."""


class Leaderboards:
    def __init__(self, store: TypedBucket[Leaderboard]) -> None:
        self._store = store

    async def get(self, game: str) -> GetLeaderboardResponse:
        leaderboard = (await self._store.get(game)).value or Leaderboard()
        return GetLeaderboardResponse(entries=leaderboard.entries[:MOST_SHOWN])

    async def update(self, game: str, profiles: Iterable[Profile]) -> None:
        updates = [
            Row(player=profile.player, rating=ratings.rating_of(game, profile.skills[game]))
            for profile in profiles
            if game in profile.skills
        ]

        def merge(rows: list[Row]) -> Iterable[Row]:
            # An update can come twice or late: a player's row with the most games is the latest.
            by_games = sorted(rows + updates, key=lambda row: row.rating.games)
            return {row.player.id: row for row in by_games}.values()

        await self._change(game, merge)

    async def prune(self, game: str, exists: Callable[[str], Awaitable[bool]]) -> None:
        """Removes the players whose profiles have gone."""
        leaderboard = (await self._store.get(game)).value or Leaderboard()
        gone = {row.player.id for row in leaderboard.entries if not await exists(row.player.id)}
        await self._change(game, lambda rows: (x for x in rows if x.player.id not in gone))

    async def _change(self, game: str, change: Callable[[list[Row]], Iterable[Row]]) -> None:
        async def attempt() -> None:
            entry = await self._store.get(game)
            old = list(entry.value.entries) if entry.value else []
            new = sorted(change(old), key=lambda row: (-row.rating.points, row.player.id))
            if new[:_MOST_KEPT] != old:
                await self._store.put(entry, Leaderboard(entries=new[:_MOST_KEPT]))

        await retry_on_conflict(attempt)
