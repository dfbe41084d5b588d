"""Each player's block list: kept in the profile, and copied to the restrictions to be enforced."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from roundtrip.ids import check_id
from roundtrip.matchmaking.kv import CachedBucket, retry_on_conflict
from roundtrip.matchmaking.nicknames import Nicknames
from roundtrip.matchmaking.profiles import Profiles
from roundtrip.refusal import Refused
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_state_pb2 import Profile, Reservation, StoredLobby
from roundtrip.v1.restriction_pb2 import Restriction
from roundtrip.v1.table_pb2 import Player

MOST_BLOCKED = 200


@dataclass
class BlockLists:
    """Each method may be repeated, and that mends a copy which a crash left behind."""

    _profiles: Profiles
    _restrictions: Restrictions
    _nicknames: Nicknames
    _reservations: CachedBucket[Reservation]
    _lobbies: CachedBucket[StoredLobby]

    async def block(self, caller: Player, player_id: str) -> list[Player]:
        if check_id(player_id, "player_id") == caller.id:
            raise Refused(codes.REFUSAL_CODE_MALFORMED, field="player_id")
        # An old game may name a guest who has since become an account.
        player_id = (await self._profiles.read(player_id)).key
        blocked = self._as_seated(player_id, caller.id) or Player(id=player_id)

        def add(players: list[Player]) -> list[Player]:
            if player_id in (caller.id, *(each.id for each in players)):
                return players
            if len(players) >= MOST_BLOCKED:
                raise Refused(codes.REFUSAL_CODE_TOO_MANY, limit="blocked", most=MOST_BLOCKED)
            return [blocked, *players]

        return await self._named(await self._change(caller, add))

    async def unblock(self, caller: Player, player_id: str) -> list[Player]:
        check_id(player_id, "player_id")
        return await self._named(await self._change(caller, partial(_without, player_id)))

    async def get(self, caller: Player) -> list[Player]:
        return await self._named(await self._change(caller, list))

    async def replace(self, old_id: str, new: Player) -> None:
        """Whoever blocks one id blocks another instead."""

        def swap(players: list[Player]) -> list[Player]:
            swapped = (new if each.id == old_id else each for each in players)
            return list({each.id: each for each in swapped}.values())

        for blocker_id in sorted(set(self._restrictions.blockers_of(old_id)) - {new.id}):
            await retry_on_conflict(partial(self._change, Player(id=blocker_id), swap))

    async def publish(self, player_id: str) -> list[Player]:
        """Copies the list until it is the same afterwards, so an older one never stays."""
        players = await self._read(player_id)
        while True:
            await self._restrictions.change(player_id, partial(_set_blocked, players))
            copied, players = players, await self._read(player_id)
            if players == copied:
                return players

    async def _change(
        self, owner: Player, change: Callable[[list[Player]], list[Player]]
    ) -> list[Player]:
        entry = await self._profiles.read(owner.id)
        profile = copy.copy(entry.value or Profile(player=owner))
        old = [copy.copy(each) for each in profile.blocked]
        if (new := change(old)) != old:
            del profile.blocked[:]
            profile.blocked.extend(new)
            await self._profiles.write(entry, profile)
        elif [each.id for each in new] == self._restrictions.get(entry.key).blocked:
            return new
        return await self.publish(entry.key)

    async def _read(self, player_id: str) -> list[Player]:
        entry = await self._profiles.read(player_id)
        return list(entry.value.blocked) if entry.value and entry.key == player_id else []

    async def _named(self, players: list[Player]) -> list[Player]:
        await self._nicknames.look_up(players)
        return players

    def _as_seated(self, player_id: str, caller_id: str) -> Player | None:
        """A guest who has finished no game has no profile to look a name up in."""
        for reservation in filter(None, map(self._reservations.peek, (player_id, caller_id))):
            for member in (self._lobbies.peek(reservation.code) or StoredLobby()).members:
                if member.occupant.player.id == player_id:
                    return copy.copy(member.occupant.player)
        return None


def _without(player_id: str, players: list[Player]) -> list[Player]:
    return [each for each in players if each.id != player_id]


def _set_blocked(players: list[Player], restriction: Restriction) -> None:
    restriction.blocked[:] = [each.id for each in players]
