"""Players' ratings and past games, and how a result comes to count exactly once.

An outcome arrives at least once, and is written to its players' profiles one at a time. Each
profile remembers the rooms that it has counted, and its skill before each. So after a crash
halfway, the rest are rated against the same figures, and the first are left alone.
"""

import copy
from collections.abc import Callable

from roundtrip.ids import ACCOUNT, check_id
from roundtrip.matchmaking import metrics, ratings
from roundtrip.matchmaking.kv import Entry, TypedBucket, retry_on_conflict
from roundtrip.refusal import Refused
from roundtrip.v1.matchmaking_pb2 import GetProfileResponse, PastGame
from roundtrip.v1.matchmaking_state_pb2 import Profile, Skill
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_NO_SUCH_PLAYER
from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import Player

MOST_PAST_GAMES = 50
_MOST_COUNTED = 200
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
        profile = (await self._read(player_id)).value or Profile()
        return ratings.points(_skill(profile, game))

    async def exists(self, player_id: str) -> bool:
        return (await self._read(player_id)).value is not None

    async def get(self, caller: Player, player_id: str) -> GetProfileResponse:
        is_own = player_id in ("", caller.id)
        entry = await self._read(caller.id if is_own else check_id(player_id, "player_id"))
        if entry.value is None and not is_own:
            raise Refused(REFUSAL_CODE_NO_SUCH_PLAYER)
        profile = entry.value or Profile()
        return GetProfileResponse(
            player=caller if is_own else profile.player,
            ratings=[ratings.rating_of(*each) for each in sorted(profile.skills.items())],
            games=profile.games,
        )

    async def touch(self, player_id: str) -> None:
        """Writes the profile of a player who has come back, once a day, to put off its expiry."""
        entry = await self._read(player_id)
        today = int(self._wall_time_s() // _DAY_S)
        if entry.value and entry.value.seen_day != today:
            entry.value.seen_day = today
            await self._store(entry.key).put(entry, entry.value)

    async def record_result(self, outcome: Outcome) -> list[Profile]:
        """Returns the players' profiles with the result in them."""
        return await retry_on_conflict(lambda: self._try_record(outcome))

    async def _try_record(self, outcome: Outcome) -> list[Profile]:
        occupants = enumerate(outcome.plan.occupants, 1)
        players = {seat: each.player for seat, each in occupants if each.HasField("player")}
        entries = [await self._read(player.id) for player in players.values()]
        ranks = ratings.ranks(outcome)
        before = [_skill_before(entry.value or Profile(), outcome) for entry in entries]
        is_rated = outcome.plan.rated and len(players) > 1
        after = ratings.rate(before, [ranks[seat] for seat in players]) if is_rated else before

        profiles = []
        for seat, entry, old, new in zip(players, entries, before, after, strict=True):
            profile = copy.copy(entry.value or Profile())
            profiles.append(profile)
            if _counted(profile, outcome.room_id):
                continue
            past = PastGame(
                room_id=outcome.room_id,
                plan=outcome.plan,
                seat=seat,
                rank=ranks[seat],
                lost_seat=seat in outcome.lost_seats,
                points_gained=ratings.points(new) - ratings.points(old),
                ended_at=int(self._wall_time_s()),
            )
            profile.player.CopyFrom(players[seat])
            _add_past_game(profile, past, old if is_rated else None)
            if is_rated:
                profile.skills[outcome.plan.game].CopyFrom(new)
            await self._store(entry.key).put(entry, profile)
            # Every attempt writes in seat order, so exactly one of them writes the last.
            if entry is entries[-1]:
                metrics.RESULTS.inc()
        return profiles

    async def _read(self, player_id: str) -> Entry[Profile]:
        return await self._store(player_id).get(player_id)

    def _store(self, player_id: str) -> TypedBucket[Profile]:
        return self._accounts if player_id.startswith(ACCOUNT) else self._guests


def _skill(profile: Profile, game: str) -> Skill:
    return profile.skills[game] if game in profile.skills else ratings.initial_skill()


def _counted(profile: Profile, room_id: str) -> Profile.Counted | None:
    return next((each for each in profile.counted if each.room_id == room_id), None)


def _skill_before(profile: Profile, outcome: Outcome) -> Skill:
    counted = _counted(profile, outcome.room_id)
    return counted.before if counted else _skill(profile, outcome.plan.game)


def _add_past_game(profile: Profile, past: PastGame, before: Skill | None) -> None:
    profile.games.insert(0, past)
    del profile.games[MOST_PAST_GAMES:]
    profile.counted.insert(0, Profile.Counted(room_id=past.room_id, before=before))
    del profile.counted[_MOST_COUNTED:]
    profile.seen_day = past.ended_at // _DAY_S
