"""Writes a game's result to its players' profiles, exactly once.

An outcome arrives at least once, and is written to its players' profiles one at a time. Each
profile remembers the rooms that it has counted, and its skill before each. So after a crash
halfway, the rest are rated against the same figures, and the first are left alone.
"""

import copy
from collections.abc import Callable

from roundtrip.matchmaking import metrics, ratings
from roundtrip.matchmaking.kv import retry_on_conflict
from roundtrip.matchmaking.profiles import Profiles
from roundtrip.v1.matchmaking_pb2 import PastGame
from roundtrip.v1.matchmaking_state_pb2 import Profile, Skill
from roundtrip.v1.room_pb2 import Outcome

MOST_PAST_GAMES = 50
_MOST_COUNTED = 200
_DAY_S = 86_400


class Results:
    def __init__(self, profiles: Profiles, wall_time_s: Callable[[], float]) -> None:
        self._profiles = profiles
        self._wall_time_s = wall_time_s

    async def record(self, outcome: Outcome) -> list[Profile]:
        """Returns the players' profiles with the result in them."""
        return await retry_on_conflict(lambda: self._try_record(outcome))

    async def _try_record(self, outcome: Outcome) -> list[Profile]:
        occupants = enumerate(outcome.plan.occupants, 1)
        players = {seat: each.player for seat, each in occupants if each.HasField("player")}
        entries = [await self._profiles.read(player.id) for player in players.values()]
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
            await self._profiles.write(entry, profile)
            # Every attempt writes in seat order, so exactly one of them writes the last.
            if entry is entries[-1]:
                metrics.RESULTS.inc()
        return profiles


def _counted(profile: Profile, room_id: str) -> Profile.Counted | None:
    return next((each for each in profile.counted if each.room_id == room_id), None)


def _skill_before(profile: Profile, outcome: Outcome) -> Skill:
    counted = _counted(profile, outcome.room_id)
    return counted.before if counted else ratings.skill_of(profile, outcome.plan.game)


def _add_past_game(profile: Profile, past: PastGame, before: Skill | None) -> None:
    profile.games.insert(0, past)
    del profile.games[MOST_PAST_GAMES:]
    profile.counted.insert(0, Profile.Counted(room_id=past.room_id, before=before))
    del profile.counted[_MOST_COUNTED:]
    profile.seen_day = past.ended_at // _DAY_S
