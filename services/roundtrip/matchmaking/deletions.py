"""Carries out the deletions that are marked in the restrictions.

Nothing here is indexed by player, so one pass reads every replay's first page, every profile and
all chat, for all who are waiting. Each step can be repeated, and the mark is finished last.
"""

import asyncio
import copy
from collections.abc import AsyncIterator, Callable, Collection
from functools import partial
from typing import Protocol

import structlog

from roundtrip.ids import ACCOUNT
from roundtrip.matchmaking import metrics
from roundtrip.matchmaking.enforcement import Enforcement, RoomEditor
from roundtrip.matchmaking.kv import retry_on_conflict
from roundtrip.matchmaking.service import Matchmaker
from roundtrip.mesh.node import Node
from roundtrip.nicknames import numbered_nickname
from roundtrip.refusal import Refused
from roundtrip.runtime import deletion
from roundtrip.runtime.errors import Conflict, StoreUnavailable, internal_error
from roundtrip.v1.matchmaking_state_pb2 import Profile, StoredLobby
from roundtrip.v1.restriction_pb2 import Restriction
from roundtrip.v1.table_pb2 import Player

log = structlog.get_logger()

_SETTLE_S = 3.0
"""By then every gateway refuses the player, and the calls that they had begun are over."""
_POLL_S = 0.25
_RETRY_S = 2.0
_PAUSE_FACTOR = 3
"""The pause after a pass is this many passes, so that deletions cannot keep the store busy."""
_LONGEST_PAUSE_S = 600


class PersonalData(Protocol):
    def profiles_naming(self, player_ids: Collection[str]) -> AsyncIterator[str]:
        """The keys of the profiles that have any of these ids."""

    async def remove_messages(self, player_ids: Collection[str]) -> None:
        """From chat, events, transfers and reports."""


class Deletions:
    def __init__(
        self,
        node: Node,
        matchmaker: Matchmaker,
        enforcement: Enforcement,
        engine: RoomEditor,
        stores: PersonalData,
        wall_time_s: Callable[[], float],
    ) -> None:
        self._node = node
        self._matchmaker = matchmaker
        self._restrictions = matchmaker.restrictions
        self._enforcement = enforcement
        self._engine = engine
        self._stores = stores
        self._wall_time_s = wall_time_s
        self._waiting_since: dict[str, float] = {}
        self._restrictions.listeners.append(self._on_restriction)

    async def run(self) -> None:
        while True:
            began, pause_s = self._node.now(), _POLL_S
            metrics.OLDEST_DELETION.set(began - min(self._waiting_since.values(), default=began))
            due = {key for key, since in self._waiting_since.items() if began - since > _SETTLE_S}
            if due and self._matchmaker.is_loaded() and self._node.owns("/deletions"):
                try:
                    await self._delete(due)
                except (Conflict, Refused, StoreUnavailable) as error:
                    log.warning("a deletion will be tried again", cause=str(error) or repr(error))
                    pause_s = _RETRY_S
                except Exception:
                    internal_error("a deletion failed")
                    pause_s = _RETRY_S
                if (took_s := self._node.now() - began) > _SETTLE_S:
                    pause_s = min(_PAUSE_FACTOR * took_s, _LONGEST_PAUSE_S)
            await asyncio.sleep(pause_s)

    def _on_restriction(self, key: str) -> None:
        if deletion.is_under_way(self._restrictions.get(key)):
            self._waiting_since.setdefault(key, self._node.now())
        else:
            self._waiting_since.pop(key, None)

    async def _delete(self, player_ids: set[str]) -> None:
        """Rooms go before profiles and lobbies, since a result and a rematch copy their names."""
        began = {key: (await self._restrictions.read(key)).deletion for key in player_ids}
        player_ids = {key for key, mark in began.items() if not mark.finished_at}
        for player_id in list(player_ids):
            await self._enforcement.free_place(player_id)
            player_ids |= await self._mark_former_guests(player_id)
        await self._delete_own(player_ids)
        nameless = [Player(id=each, nickname=numbered_nickname(each)) for each in player_ids]
        await self._engine.rename_everywhere(nameless)
        async for key in self._stores.profiles_naming(player_ids):
            await retry_on_conflict(partial(self._clean_profile, key, player_ids))
        for player_id in player_ids:
            for blocker_id in list(self._restrictions.blockers_of(player_id)):
                await self._matchmaker.block_lists.publish(blocker_id)
        for code, entry in list(self._matchmaker.lobbies.entries.items()):
            if entry.value and any(each.id in player_ids for each in _players_in(entry.value)):
                await retry_on_conflict(partial(self._clean_lobby, code, player_ids))
        await self._stores.remove_messages(player_ids)
        await self._delete_own(player_ids)
        for player_id in player_ids:
            await self._restrictions.change(player_id, self._finish)
        log.info("players were deleted", players=len(player_ids))

    async def _mark_former_guests(self, player_id: str) -> set[str]:
        """An account's early games are under the ids of the guests that it was."""
        profile = (await self._matchmaker.profiles.read(player_id)).value or Profile()
        guest_ids = set(profile.linked_from if player_id.startswith(ACCOUNT) else ())
        for guest_id in guest_ids:
            await self._restrictions.change(
                guest_id, partial(deletion.begin, guest_id, self._wall_time_s())
            )
        return guest_ids

    async def _delete_own(self, player_ids: Collection[str]) -> None:
        for player_id in player_ids:
            await retry_on_conflict(partial(self._matchmaker.profiles.delete, player_id))
        for info in await self._matchmaker.engine.games():
            await self._matchmaker.leaderboards.update(info.game, [])

    async def _clean_profile(self, key: str, deleted: Collection[str]) -> None:
        """An account can come back, so whoever blocked it still does."""
        entry = await self._matchmaker.profiles.read(key)
        profile = copy.copy(entry.value or Profile())
        kept = [x for x in profile.blocked if x.id not in deleted or x.id.startswith(ACCOUNT)]
        del profile.blocked[:]
        profile.blocked.extend(kept)
        opponents = (each.player for past in profile.games for each in past.plan.occupants)
        deletion.remove_names((*opponents, *profile.blocked), deleted)
        if entry.value and profile != entry.value:
            await self._matchmaker.profiles.write(entry, profile)

    async def _clean_lobby(self, code: str, deleted: Collection[str]) -> None:
        entry = await self._matchmaker.lobbies.get(code)
        if entry.value:
            lobby = copy.copy(entry.value)
            deletion.remove_names(_players_in(lobby), deleted)
            lobby.invited[:] = [each for each in lobby.invited if each not in deleted]
            await self._matchmaker.lobbies.put(entry, lobby)

    def _finish(self, restriction: Restriction) -> None:
        if deletion.is_under_way(restriction):
            restriction.deletion.finished_at = max(self._wall_time_s(), restriction.deletion.at)
            for field in ("rename", "blocked", "unlisted_games"):
                restriction.ClearField(field)


def _players_in(lobby: StoredLobby) -> list[Player]:
    members = (member.occupant.player for member in lobby.members)
    return [*members, *lobby.former_players, *lobby.removed_players]
