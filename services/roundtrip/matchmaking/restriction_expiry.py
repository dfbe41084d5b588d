"""Removes the restrictions of guests that are no longer needed, so that the bucket stays small."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from roundtrip.ids import ACCOUNT
from roundtrip.matchmaking.block_lists import BlockLists
from roundtrip.matchmaking.kv import retry_on_conflict
from roundtrip.matchmaking.nicknames import Nicknames
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.v1.restriction_pb2 import Restriction
from roundtrip.v1.table_pb2 import Player

KEEP_RENAME_S = 2 * 86_400
"""The page renews its token once a day, and so gets the name from the profile."""
_CLOCK_MARGIN_S = 86_400


@dataclass
class RestrictionExpiry:
    """An account's stay, since its app may go on signing tokens as it did."""

    _restrictions: Restrictions
    _nicknames: Nicknames
    _block_lists: BlockLists
    _wall_time_s: Callable[[], float]

    async def run_once(self) -> None:
        await self._restrictions.drop_tombstones()
        for key in self._restrictions.restricted_keys():
            if not key.startswith(ACCOUNT):
                await self._expire(key, self._restrictions.get(key))

    async def _expire(self, player_id: str, seen: Restriction) -> None:
        now = self._wall_time_s()
        if seen.HasField("rename") and now - seen.rename.at > KEEP_RENAME_S:
            await retry_on_conflict(partial(self._nicknames.sync, Player(id=player_id)))
            await self._restrictions.change(player_id, partial(_clear_rename, seen))
        if seen.HasField("revocation") and now - seen.revocation.last_expiry > _CLOCK_MARGIN_S:
            await self._restrictions.change(player_id, partial(_clear_revocation, seen))
        if seen.blocked:
            await self._block_lists.publish(player_id)  # Empty, once the profile has expired.


def _clear_rename(seen: Restriction, restriction: Restriction) -> None:
    if restriction.rename == seen.rename:
        restriction.ClearField("rename")


def _clear_revocation(seen: Restriction, restriction: Restriction) -> None:
    if restriction.revocation == seen.revocation:
        restriction.ClearField("revocation")
