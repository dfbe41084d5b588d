"""Takes a game out of its players' ratings. The write that does so also notes it, so it is once."""

import copy
from collections.abc import Callable
from dataclasses import dataclass

from roundtrip.matchmaking import ratings, records
from roundtrip.matchmaking.leaderboards import Leaderboards
from roundtrip.matchmaking.profiles import Profiles
from roundtrip.refusal import Refused
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_pb2 import NO_CHANGE_VOIDED, PastGame
from roundtrip.v1.matchmaking_state_pb2 import Profile, RecordedGame
from roundtrip.v1.records_pb2 import UndoRatingsRequest, UndoRatingsResponse

_RECORDED_WITHIN_S = 600
"""For this long, a game that is missing from a profile is taken to be on its way there."""


@dataclass
class Voiding:
    _profiles: Profiles
    _leaderboards: Leaderboards
    _restrictions: Restrictions
    _wall_time_s: Callable[[], float]

    async def undo_ratings(self, request: UndoRatingsRequest) -> UndoRatingsResponse:
        """One attempt, which may raise Conflict."""
        response, now_s = UndoRatingsResponse(), int(self._wall_time_s())
        profiles = []
        for player_id in request.player_ids:
            entry = await self._profiles.read(player_id)
            profile = copy.copy(entry.value or Profile())
            if (points := _undo(profile, player_id, request, now_s)) is not None:
                if profile != entry.value:
                    await self._profiles.write(entry, profile)
                response.points[player_id] = points
                skill = ratings.skill_of(profile, request.game)
                response.ratings[player_id] = ratings.points(skill)
                profiles.append(profile)
            elif now_s - request.ended_at < _RECORDED_WITHIN_S and not self._is_deleted(player_id):
                raise Refused(codes.REFUSAL_CODE_UNAVAILABLE)
        await self._leaderboards.update(request.game, profiles)
        return response

    def _is_deleted(self, player_id: str) -> bool:
        return self._restrictions.get(player_id).HasField("deletion")


def _undo(profile: Profile, player_id: str, request: UndoRatingsRequest, now_s: int) -> int | None:
    """The points that this adds, or added before. None if the profile does not have the game."""
    counted = records.counted(profile, request.room_id)
    past = next((each for each in profile.games if each.room_id == request.room_id), None)
    if counted is None:
        return None
    if not counted.HasField("points_returned"):
        line = next((each for each in counted.game.lines if each.player_id == player_id), None)
        if not (line := line or (past and _line_of(past))):
            return None
        counted.points_returned = _subtract(profile, request.game, line, now_s)
        if past:
            past.points_gained, past.no_change = 0, NO_CHANGE_VOIDED
    return counted.points_returned


def _line_of(past: PastGame) -> RecordedGame.Line:
    """The first release kept only the points."""
    return RecordedGame.Line(rank=past.rank, mu_change=past.points_gained / ratings.POINTS_PER_MU)


def _subtract(profile: Profile, game: str, line: RecordedGame.Line, now_s: int) -> int:
    """The count of games stays, since it orders a leaderboard's rows."""
    if game not in profile.skills:
        return 0
    skill, basis = profile.skills[game], copy.copy(ratings.basis_of(profile, game))
    before = ratings.points(skill)
    skill.mu -= line.mu_change
    skill.sigma = min(skill.sigma - line.sigma_change, ratings.initial_skill().sigma)
    skill.wins -= line.rank == 1 and skill.wins > 0
    ratings.add_to_history(basis, before, ratings.points(skill), now_s)
    profile.bases[game].CopyFrom(basis)
    return ratings.points(skill) - before
