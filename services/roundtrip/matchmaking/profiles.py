"""Players' profiles: where each is stored, and for how long."""

from collections.abc import Callable

from roundtrip.ids import ACCOUNT, check_id
from roundtrip.matchmaking import records
from roundtrip.matchmaking.kv import Entry, TypedBucket
from roundtrip.nicknames import without_number
from roundtrip.refusal import Refused
from roundtrip.v1.matchmaking_pb2 import GetProfileResponse
from roundtrip.v1.matchmaking_state_pb2 import Profile
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_NO_SUCH_PLAYER
from roundtrip.v1.table_pb2 import Player

_DAY_S = 86_400


class Profiles:
    def __init__(
        self,
        guests: TypedBucket[Profile],
        accounts: TypedBucket[Profile],
        wall_time_s: Callable[[], float],
    ) -> None:
        """A guest's profile expires when it is long unwritten. An account's does not."""
        self._guests = guests
        self._accounts = accounts
        self._wall_time_s = wall_time_s

    async def get(self, caller: Player, player_id: str) -> GetProfileResponse:
        is_own = player_id in ("", caller.id)
        entry = await self.read(caller.id if is_own else check_id(player_id, "player_id"))
        if entry.value is None and not is_own:
            raise Refused(REFUSAL_CODE_NO_SUCH_PLAYER)
        profile = entry.value or Profile()
        response = records.view_of(profile, self._wall_time_s(), is_own=is_own)
        player = caller if is_own else profile.player
        response.player.CopyFrom(Player(id=player.id, nickname=profile.nickname or player.nickname))
        return response

    async def touch(self, player_id: str) -> None:
        """Writes the profile of a player who has come back, once a day, to put off its expiry."""
        entry = await self.read(player_id)
        today = int(self._wall_time_s() // _DAY_S)
        if entry.value and entry.value.seen_day != today:
            entry.value.seen_day = today
            await self.write(entry, entry.value)

    async def read(self, player_id: str) -> Entry[Profile]:
        """For a guest who has been linked to an account, the account's."""
        entry = await self._store(player_id).get(player_id)
        if entry.value and entry.value.linked_to:
            return await self._accounts.get(entry.value.linked_to)
        return entry

    async def write(self, old: Entry[Profile], profile: Profile) -> Entry[Profile]:
        """Raises Conflict if it has changed since it was read."""
        profile.player.id, profile.player.nickname = old.key, nickname_in(profile)
        return await self._store(old.key).put(old, profile)

    async def delete(self, player_id: str) -> None:
        """A linked guest's id no longer leads to the account, which stays. One attempt."""
        entry = await self._store(player_id).get(player_id)
        if entry.value or entry.is_damaged:
            await self._store(player_id).put(entry, None)

    def _store(self, player_id: str) -> TypedBucket[Profile]:
        return self._accounts if player_id.startswith(ACCOUNT) else self._guests


def nickname_in(profile: Profile) -> str:
    """A result leaves the name that its game was played under in `player`."""
    return profile.nickname or without_number(profile.player.nickname)
