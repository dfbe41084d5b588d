"""A player's record, their ratings and past games: adding a game to it, and showing it. No I/O."""

import copy

from roundtrip import outcomes
from roundtrip.matchmaking import abandons, ratings
from roundtrip.matchmaking.verdict import DAY_S, LEAD_S
from roundtrip.v1.matchmaking_pb2 import GetProfileResponse, PastGame, RatingHistory
from roundtrip.v1.matchmaking_state_pb2 import Profile, RecordedGame
from roundtrip.v1.room_pb2 import Outcome

_MOST_PAST_GAMES = 50
_MOST_COUNTED = 200
_MOST_MEETINGS = 300


def counted(profile: Profile, room_id: str) -> Profile.Counted | None:
    return next((each for each in profile.counted if each.room_id == room_id), None)


def add_game(profile: Profile, outcome: Outcome, game: RecordedGame, seat: int) -> None:
    line = next(each for each in game.lines if each.seat == seat)
    past = PastGame(
        room_id=outcome.room_id,
        plan=outcome.plan,
        seat=seat,
        rank=line.rank,
        lost_seat=seat in outcome.lost_seats,
        ended_at=game.ended_at,
        no_change=line.no_change,
    )
    entry = Profile.Counted(room_id=outcome.room_id)
    if outcomes.is_rated(outcome):
        entry.game.CopyFrom(game)
        entry.before.CopyFrom(ratings.skill_of(profile, outcome.plan.game))
        if outcomes.is_decided(outcome):
            _change_rating(profile, past, game, line)
            _add_meetings(profile, outcome, game, line)
    if line.abandoned:
        abandons.add(profile, outcome.room_id, game.ended_at)
    profile.games.insert(0, past)
    del profile.games[_MOST_PAST_GAMES:]
    profile.counted.insert(0, entry)
    del profile.counted[_MOST_COUNTED:]
    profile.seen_day = game.ended_at // DAY_S


def view_of(profile: Profile, now_s: float, *, is_own: bool) -> GetProfileResponse:
    games = sorted(profile.skills)
    return GetProfileResponse(
        ratings=[ratings.rating_of(profile, game) for game in games],
        games=[past for past in profile.games if is_own or past.plan.rated or past.plan.listed],
        histories=[
            RatingHistory(game=game, points=ratings.basis_of(profile, game).history)
            for game in games
        ],
        queue_wait_ms=abandons.wait_ms(profile, now_s) if is_own else 0,
    )


def _change_rating(
    profile: Profile, past: PastGame, game: RecordedGame, line: RecordedGame.Line
) -> None:
    """Adds changes, so that a game which was counted since the decision is not undone."""
    name = past.plan.game
    skill = copy.copy(ratings.skill_of(profile, name))
    basis, before = copy.copy(ratings.basis_of(profile, name)), ratings.points(skill)
    skill.mu += line.mu_change
    skill.sigma += line.sigma_change
    skill.games += 1
    skill.wins += line.rank == 1 and not past.lost_seat
    past.points_gained = ratings.points(skill) - before
    ratings.add_to_history(basis, before, ratings.points(skill), game.ended_at)
    if line.adds_to_basis:
        ratings.add_to_basis(basis, [it.player_id for it in game.lines if it.seat != line.seat])
    profile.skills[name].CopyFrom(skill)
    profile.bases[name].CopyFrom(basis)


def _add_meetings(
    profile: Profile, outcome: Outcome, game: RecordedGame, line: RecordedGame.Line
) -> None:
    meetings = profile.meetings
    for other in game.lines:
        if other.seat in line.against:
            lead = (line.rank < other.rank) - (line.rank > other.rank)
            met = Profile.Meeting(opponent_id=other.player_id, at=game.ended_at, lead=lead)
            met.forfeit = line.seat in outcome.lost_seats or other.seat in outcome.lost_seats
            meetings.insert(0, met)
    while len(meetings) > _MOST_MEETINGS or (meetings and game.ended_at - meetings[-1].at > LEAD_S):
        del meetings[-1]
