"""Gives a guest's record to an app's account, though no write spans two profiles.

The guest's profile is first marked for that one account, then copied, and then emptied. From then
on it only leads to the account's, so the result of a game that the guest had left still counts.
"""

import copy
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from roundtrip.ids import ACCOUNT, check_id
from roundtrip.matchmaking import abandons
from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.block_lists import MOST_BLOCKED, BlockLists
from roundtrip.matchmaking.kv import CachedBucket, Entry
from roundtrip.matchmaking.leaderboards import Leaderboards
from roundtrip.matchmaking.profiles import Profiles
from roundtrip.refusal import Refused
from roundtrip.runtime import events, sanctions
from roundtrip.runtime.outbox import Outbox
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_pb2 import Place
from roundtrip.v1.matchmaking_state_pb2 import Profile, StoredLobby
from roundtrip.v1.table_pb2 import Player

MOST_LINKED_GUESTS = 100


@dataclass
class AccountLinks:
    _profiles: Profiles
    _lobbies: CachedBucket[StoredLobby]
    _block_lists: BlockLists
    _leaderboards: Leaderboards
    _restrictions: Restrictions
    _withdraw: Callable[[str], Awaitable[Place]]
    _outbox: Outbox

    async def move_record(self, account: Player, guest_id: str) -> None:
        """One attempt, which may raise Conflict. A repeat finishes what a crash left undone."""
        if check_id(guest_id, "guest_id").startswith(ACCOUNT):
            raise Refused(codes.REFUSAL_CODE_MALFORMED, field="guest_id")
        guest = await self._profiles.read(guest_id)
        if guest.key == guest_id:
            await self._move_profile(account, guest)
        elif guest.key != account.id:
            raise Refused(codes.REFUSAL_CODE_ALREADY_LINKED)
        self._outbox.add(events.guest_linked(guest_id, account.id, events.now_ms()))

        inherit = partial(sanctions.inherit, await self._restrictions.read(guest_id))
        await self._restrictions.change(account.id, inherit)
        profile = (await self._profiles.read(account.id)).value or Profile()
        for game in profile.skills:
            await self._leaderboards.update(game, [profile])
            await self._leaderboards.remove(game, guest_id)
        await self._block_lists.publish(account.id)
        await self._block_lists.publish(guest_id)
        await self._block_lists.replace(guest_id, account)
        await self._move_removals(guest_id, account.id)

    async def _move_removals(self, guest_id: str, account_id: str) -> None:
        cached = (entry.value for entry in self._lobbies.entries.values())
        for code in [lobby.code for lobby in cached if lobby and guest_id in lobby.removed]:
            entry = await self._lobbies.get(code)
            if entry.value and entry.value.stage == lobbies.OPEN:
                moved = lobbies.with_removal_moved(entry.value, guest_id, account_id)
                if moved != entry.value:
                    await self._lobbies.put(entry, moved)

    async def _move_profile(self, account: Player, guest: Entry[Profile]) -> None:
        record = copy.copy(guest.value or Profile())
        if record.linking_to not in ("", account.id):
            raise Refused(codes.REFUSAL_CODE_ALREADY_LINKED)
        entry = await self._profiles.read(account.id)
        before = entry.value or Profile()
        rooms = {each.room_id for each in record.games}
        has_own_games = any(each.room_id not in rooms for each in before.games)
        if guest.key not in before.linked_from and (refused := _refusal_of_another_guest(before)):
            if record.linking_to:
                record.linking_to = ""
                await self._profiles.write(guest, record)
            raise refused
        if (place := await self._withdraw(guest.key)).HasField("room"):
            raise Refused(codes.REFUSAL_CODE_ALREADY_PLAYING, room_id=place.room.room_id)
        record.linking_to = account.id
        guest = await self._profiles.write(guest, record)
        if not has_own_games:
            await self._profiles.write(entry, _merged(record, before, account, guest.key))
        await self._profiles.write(guest, Profile(linked_to=account.id))


def _refusal_of_another_guest(account: Profile) -> Refused | None:
    """No guest is dropped to make room, since a deletion must find them all."""
    if account.games:
        return Refused(codes.REFUSAL_CODE_ACCOUNT_HAS_RECORD)
    if len(account.linked_from) >= MOST_LINKED_GUESTS:
        return Refused(codes.REFUSAL_CODE_TOO_MANY, limit="linked_guests", most=MOST_LINKED_GUESTS)
    return None


def _merged(record: Profile, before: Profile, account: Player, guest_id: str) -> Profile:
    merged = copy.copy(record)
    merged.player.CopyFrom(account)
    merged.nickname, merged.linking_to = before.nickname, ""
    merged.linked_from[:] = list(dict.fromkeys((*before.linked_from, guest_id)))
    blocked = {each.id: each for each in (*before.blocked, *record.blocked)}
    del merged.blocked[:]
    merged.blocked.extend(x for x in blocked.values() if x.id not in (account.id, guest_id))
    del merged.blocked[MOST_BLOCKED:]
    abandons.merge(merged, before)
    return merged
