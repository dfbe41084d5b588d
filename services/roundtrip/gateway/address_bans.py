"""Keeps a banned player's new guests from quick match and chat, by the address that they share.

Addresses stay in memory. Only a banned player's is stored, as a keyed hash, and a guest who is made
there meanwhile is marked. So the guests who were already at that address are left alone.
"""

import math
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable
from functools import partial

from roundtrip.gateway.limits import Source
from roundtrip.refusal import Refused
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.runtime.tasks import Tasks
from roundtrip.runtime.work_queue import WorkQueue
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_ADDRESS_BANNED
from roundtrip.v1.restriction_pb2 import Restriction

_MOST_REMEMBERED = 50_000
_MOST_ADDRESSES = 8
"""Of one banned player, who could otherwise have any number of addresses banned."""
_MOST_BANNED = 16
"""At one address."""


class AddressBans:
    def __init__(
        self, restrictions: Restrictions, tasks: Tasks, hashes_of: Callable[[str], list[str]]
    ) -> None:
        """`hashes_of` gives an address's hash under each key that is accepted, the newest first."""
        self._restrictions = restrictions
        self._hashes_of = hashes_of
        self._addresses: OrderedDict[str, str] = OrderedDict()
        self._writes = WorkQueue(tasks, 1, self._ban_address)
        restrictions.listeners.append(self._ban_address_if_asked)

    def note(self, player_id: str, source: Source) -> None:
        if source.is_load_test:
            return
        is_new = self._addresses.pop(player_id, None) != source.address
        self._addresses[player_id] = source.address
        if len(self._addresses) > _MOST_REMEMBERED:
            self._addresses.popitem(last=False)
        if is_new:
            self._ban_address_if_asked(player_id)

    async def mark_if_banned(self, guest_id: str, source: Source) -> None:
        """For a guest who is being made."""
        at_address = (self._restrictions.get(_key(x)) for x in self._hashes_of(source.address))
        if banned := self._in_force(x for each in at_address for x in each.banned_at_address):
            await self._restrictions.change(guest_id, partial(self._add_banned, banned))

    def check(self, player_id: str) -> None:
        """Refuses a guest who was made at an address that is still banned."""
        if banned := self._in_force(self._restrictions.get(player_id).banned_at_address):
            left_s = max(map(self._until, banned)) - time.time()
            raise Refused(REFUSAL_CODE_ADDRESS_BANNED, hours=math.ceil(left_s / 3600))

    def _ban_address_if_asked(self, player_id: str) -> None:
        if player_id in self._addresses and self._in_force([player_id]):
            self._writes.add(player_id)

    async def _ban_address(self, player_id: str) -> None:
        address = self._addresses.get(player_id)
        for hashed in self._hashes_of(address)[:1] if address else ():
            stored = await self._restrictions.change(player_id, partial(_add_hash, hashed))
            if hashed in stored.address_ban.hashes:
                add = partial(self._add_banned, [player_id])
                await self._restrictions.change(_key(hashed), add)

    def _add_banned(self, player_ids: list[str], restriction: Restriction) -> None:
        banned = dict.fromkeys([*self._in_force(restriction.banned_at_address), *player_ids])
        restriction.banned_at_address[:] = list(banned)[-_MOST_BANNED:]

    def _in_force(self, player_ids: Iterable[str]) -> list[str]:
        return [each for each in player_ids if self._until(each) > time.time()]

    def _until(self, player_id: str) -> float:
        return self._restrictions.get(player_id).address_ban.until


def _add_hash(hashed: str, restriction: Restriction) -> None:
    hashes = restriction.address_ban.hashes
    if restriction.address_ban.until and hashed not in hashes and len(hashes) < _MOST_ADDRESSES:
        hashes.append(hashed)


def _key(hashed: str) -> str:
    return f"address.{hashed}"
