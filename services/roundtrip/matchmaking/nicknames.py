"""A player's one current nickname, and the copies of it that matchmaking keeps up to date.

A rename is written to the restrictions, and from there to the profile. A player who has never been
renamed goes by the name in their token, which the profile remembers.
"""

import asyncio
import copy
from collections import OrderedDict
from collections.abc import Callable, Iterable
from typing import TypeVar

from roundtrip.ids import ACCOUNT
from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.kv import TypedBucket, retry_on_conflict
from roundtrip.matchmaking.profiles import Profiles, nickname_in
from roundtrip.nicknames import without_number
from roundtrip.runtime import events
from roundtrip.runtime.outbox import Outbox
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.runtime.tasks import Tasks
from roundtrip.runtime.work_queue import WorkQueue
from roundtrip.v1.matchmaking_state_pb2 import Profile, Reservation, StoredLobby
from roundtrip.v1.table_pb2 import Player

Value = TypeVar("Value")

_CACHED_S = 5
_MOST_CACHED = 10_000
_READS_AT_ONCE = 16


class Nicknames:
    def __init__(
        self,
        profiles: Profiles,
        restrictions: Restrictions,
        reservations: TypedBucket[Reservation],
        lobby_store: TypedBucket[StoredLobby],
        tasks: Tasks,
        now: Callable[[], float],
        outbox: Outbox,
    ) -> None:
        self._profiles = profiles
        self._restrictions = restrictions
        self._reservations = reservations
        self._lobbies = lobby_store
        self._now = now
        self._outbox = outbox
        self._cache: OrderedDict[str, tuple[float, str]] = OrderedDict()
        self._token_names: OrderedDict[str, str] = OrderedDict()
        """Of the accounts that have called lately."""
        self._reads = asyncio.Semaphore(_READS_AT_ONCE)
        self._syncs = WorkQueue(tasks, 2, self._sync_in_background)

    async def of_caller(self, caller: Player) -> Player:
        """A token may be older than the latest rename."""
        profile = (await self._profiles.read(caller.id)).value or Profile()
        return as_named_now(self._restrictions, caller, profile)

    async def look_up(self, players: Iterable[Player]) -> None:
        """Gives each of a list's players their current nickname, in place."""
        await asyncio.gather(*(self._look_up(each) for each in players if each.id))

    def note_caller(self, caller: Player) -> None:
        """An app renames its user by signing another token, and tells nobody."""
        if caller.id.startswith(ACCOUNT) and self._token_names.get(caller.id) != caller.nickname:
            _remember(self._token_names, caller.id, caller.nickname)
            self._syncs.add(caller.id)

    def forget_caller(self, player_id: str) -> None:
        """So that an account's next call brings its app's name back, once a rename is lifted."""
        self._token_names.pop(player_id, None)

    def sync_soon(self, player_id: str) -> None:
        self._syncs.add(player_id)

    async def sync(self, player: Player) -> str:
        """Writes the current nickname to the profile, the ticket and the lobby. One attempt."""
        entry = await self._profiles.read(player.id)
        if entry.key != player.id:
            return player.nickname  # A guest's name does not pass to its account.
        renamed = (await self._restrictions.read(player.id)).rename.nickname
        profile = copy.copy(entry.value or Profile())
        profile.nickname = renamed or ("" if player.id.startswith(ACCOUNT) else profile.nickname)
        nickname = profile.nickname or player.nickname or nickname_in(profile)
        if renamed or (
            entry.value and (nickname != entry.value.player.nickname or profile != entry.value)
        ):
            profile.player.nickname = nickname
            if profile != entry.value:
                await self._profiles.write(entry, profile)
                current = Player(id=entry.key, nickname=nickname)
                self._outbox.add(events.player_renamed(current, events.now_ms()))
            self._cache.pop(player.id, None)
            await self._rename_in_place(Player(id=player.id, nickname=nickname))
        return nickname

    async def _sync_in_background(self, player_id: str) -> None:
        player = Player(id=player_id, nickname=self._token_names.get(player_id, ""))
        await retry_on_conflict(lambda: self.sync(player))

    async def _rename_in_place(self, player: Player) -> None:
        reservation = await self._reservations.get(player.id)
        stored = copy.copy(reservation.value or Reservation())
        if stored.code:
            entry = await self._lobbies.get(stored.code)
            lobby = entry.value
            is_open = lobby is not None and lobby.stage == lobbies.OPEN
            if lobby and is_open and (changed := lobbies.with_nickname(lobby, player)) != lobby:
                await self._lobbies.put(entry, changed)
        elif stored.ticket.id and stored.ticket.player != player:
            stored.ticket.player.CopyFrom(player)
            await self._reservations.put(reservation, stored)

    async def _look_up(self, player: Player) -> None:
        nickname = self._renamed(player.id) or await self._stored(player.id)
        player.nickname = nickname or without_number(player.nickname)

    def _renamed(self, player_id: str) -> str:
        return self._restrictions.get(player_id).rename.nickname

    async def _stored(self, player_id: str) -> str:
        read_at, nickname = self._cache.get(player_id, (float("-inf"), ""))
        if self._now() - read_at > _CACHED_S:
            async with self._reads:
                nickname = nickname_in((await self._profiles.read(player_id)).value or Profile())
            _remember(self._cache, player_id, (self._now(), nickname))
        return nickname


def as_named_now(restrictions: Restrictions, player: Player, profile: Profile) -> Player:
    renamed = restrictions.get(player.id).rename.nickname or profile.nickname
    return Player(id=player.id, nickname=renamed or player.nickname)


def apply_renames(restrictions: Restrictions, players: Iterable[Player]) -> None:
    """In place and with no read, for names that were current within the last day."""
    for player in players:
        renamed = restrictions.get(player.id).rename.nickname
        player.nickname = renamed or without_number(player.nickname)


def _remember(cache: OrderedDict[str, Value], key: str, value: Value) -> None:
    cache[key] = value
    cache.move_to_end(key)
    if len(cache) > _MOST_CACHED:
        cache.popitem(last=False)
