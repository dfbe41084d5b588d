"""Players' profiles: where each is stored, and for how long."""

from collections.abc import Callable

from roundtrip.ids import ACCOUNT, check_id
from roundtrip.matchmaking import ratings, records
from roundtrip.matchmaking.kv import Entry, TypedBucket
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

    async def points(self, player_id: str, game: str) -> int:
        profile = (await self.read(player_id)).value or Profile()
        return ratings.points(ratings.skill_of(profile, game))

    async def exists(self, player_id: str) -> bool:
        return (await self.read(player_id)).value is not None

    async def get(self, caller: Player, player_id: str) -> GetProfileResponse:
        is_own = player_id in ("", caller.id)
        entry = await self.read(caller.id if is_own else check_id(player_id, "player_id"))
        if entry.value is None and not is_own:
            raise Refused(REFUSAL_CODE_NO_SUCH_PLAYER)
        profile = entry.value or Profile()
        response = records.view_of(profile, is_own=is_own)
        response.player.CopyFrom(caller if is_own else profile.player)
        return response

    async def touch(self, player_id: str) -> None:
        """Writes the profile of a player who has come back, once a day, to put off its expiry."""
        entry = await self.read(player_id)
        today = int(self._wall_time_s() // _DAY_S)
        if entry.value and entry.value.seen_day != today:
            entry.value.seen_day = today
            await self.write(entry, entry.value)

    async def read(self, player_id: str) -> Entry[Profile]:
        return await self._store(player_id).get(player_id)

    async def write(self, old: Entry[Profile], profile: Profile) -> None:
        """Raises Conflict if it has changed since it was read."""
        await self._store(old.key).put(old, profile)

    def _store(self, player_id: str) -> TypedBucket[Profile]:
        return self._accounts if player_id.startswith(ACCOUNT) else self._guests
