"""The best players of each game, kept as one record so that showing them is one read."""

from collections.abc import Callable, Iterable
from itertools import groupby

from roundtrip.ids import check_id
from roundtrip.matchmaking import ratings
from roundtrip.matchmaking.kv import TypedBucket, retry_on_conflict
from roundtrip.matchmaking.profiles import Profiles
from roundtrip.runtime.deletion import is_gone
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.v1.matchmaking_pb2 import GetLeaderboardResponse
from roundtrip.v1.matchmaking_state_pb2 import Leaderboard, Profile

Row = GetLeaderboardResponse.Entry

MOST_SHOWN = 50
_MOST_KEPT = 1000
"""The extra rows move up when a leader falls. Anyone else gets in with their next rated game."""


class Leaderboards:
    def __init__(
        self, store: TypedBucket[Leaderboard], profiles: Profiles, restrictions: Restrictions
    ) -> None:
        self._store = store
        self._profiles = profiles
        self._restrictions = restrictions

    async def get(self, game: str, player_id: str = "") -> GetLeaderboardResponse:
        leaderboard = (await self._store.get(game)).value or Leaderboard()
        rows = ranked(self._listed(game, leaderboard.entries))
        own = next((row for row in rows if row.player.id == player_id), None)
        if player_id and own is None:
            profile = (await self._profiles.read(check_id(player_id, "player_id"))).value
            own = row_of(profile, game) if profile and game in profile.skills else None
        return GetLeaderboardResponse(entries=rows[:MOST_SHOWN], own=own)

    async def update(self, game: str, profiles: Iterable[Profile]) -> None:
        updates = [row_of(profile, game) for profile in profiles if game in profile.skills]
        await self._change(game, lambda rows: _latest(rows + updates))

    async def remove(self, game: str, player_id: str) -> None:
        await self._change(game, lambda rows: (row for row in rows if row.player.id != player_id))

    async def prune(self, game: str) -> None:
        """Removes the players whose profiles have gone, and renews the others' rows."""
        leaderboard = (await self._store.get(game)).value or Leaderboard()
        gone, renewed = set(), {}
        for player_id in (row.player.id for row in leaderboard.entries):
            profile = (await self._profiles.read(player_id)).value
            # A guest's id leads to the account that it has been linked to, which has its own row.
            if profile and profile.player.id == player_id and game in profile.skills:
                renewed[player_id] = row_of(profile, game)
            else:
                gone.add(player_id)

        def renew(rows: list[Row]) -> Iterable[Row]:
            kept = [row for row in rows if row.player.id not in gone]
            return _latest(kept + [renewed.get(row.player.id, row) for row in kept])

        await self._change(game, renew)

    def _listed(self, game: str, rows: Iterable[Row]) -> Iterable[Row]:
        for row in rows:
            restriction = self._restrictions.get(row.player.id)
            if not (game in restriction.unlisted_games or is_gone(row.player.id, restriction)):
                yield row

    async def _change(self, game: str, change: Callable[[list[Row]], Iterable[Row]]) -> None:
        async def attempt() -> None:
            entry = await self._store.get(game)
            old = list(entry.value.entries) if entry.value else []
            new = sorted(self._listed(game, change(old)), key=_order)[:_MOST_KEPT]
            if new != old:
                await self._store.put(entry, Leaderboard(entries=new))

        await retry_on_conflict(attempt)


def row_of(profile: Profile, game: str) -> Row:
    return Row(player=profile.player, rating=ratings.rating_of(profile, game))


def ranked(rows: Iterable[Row]) -> list[Row]:
    """Sorts the rows, which an earlier release stores by points alone, and fills in their ranks."""
    listed: list[Row] = []
    for _, equals in groupby(sorted(rows, key=_order), key=lambda row: _order(row)[:2]):
        rank = len(listed) + 1
        for row in equals:
            row.rank, row.rating.provisional = rank, _is_provisional(row)
            listed.append(row)
    return listed


def _latest(rows: list[Row]) -> Iterable[Row]:
    """An update can come twice or late: a player's row with the most games is the latest."""
    return {row.player.id: row for row in sorted(rows, key=lambda row: row.rating.games)}.values()


def _is_provisional(row: Row) -> bool:
    # An earlier release marks no row.
    return row.rating.provisional or row.rating.games < ratings.PROVISIONAL_GAMES


def _order(row: Row) -> tuple[bool, int, str]:
    return _is_provisional(row), -row.rating.points, row.player.id
