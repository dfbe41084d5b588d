"""What a result does to ratings: OpenSkill's Plackett-Luce model, among the humans."""

from collections.abc import Sequence

from openskill.models import PlackettLuce

from roundtrip.v1.matchmaking_pb2 import Rating
from roundtrip.v1.matchmaking_state_pb2 import Profile, Skill
from roundtrip.v1.room_pb2 import Outcome

_MODEL = PlackettLuce()
POINTS_PER_MU = 40
"""A newcomer has 1,000 points."""


def initial_skill() -> Skill:
    return Skill(mu=_MODEL.mu, sigma=_MODEL.sigma)


def skill_of(profile: Profile, game: str) -> Skill:
    return profile.skills[game] if game in profile.skills else initial_skill()


def points(skill: Skill) -> int:
    return round(skill.mu * POINTS_PER_MU)


def rating_of(game: str, skill: Skill) -> Rating:
    return Rating(game=game, points=points(skill), games=skill.games, wins=skill.wins)


def ranks(outcome: Outcome) -> dict[int, int]:
    """Each seat's rank, with lost seats tied behind all the others, whatever their bots did."""
    lost = set(outcome.lost_seats)
    sort_keys = {
        standing.seat: (True, 0) if standing.seat in lost else (False, standing.rank)
        for standing in outcome.result.standings
    }
    return {
        seat: 1 + sum(other < own for other in sort_keys.values())
        for seat, own in sort_keys.items()
    }


def rate(before: Sequence[Skill], their_ranks: Sequence[int]) -> list[Skill]:
    teams = [[_MODEL.rating(skill.mu, skill.sigma)] for skill in before]
    rated = _MODEL.rate(teams, ranks=[float(rank) for rank in their_ranks])
    return [
        Skill(mu=new.mu, sigma=new.sigma, games=old.games + 1, wins=old.wins + (rank == 1))
        for [new], old, rank in zip(rated, before, their_ranks, strict=True)
    ]
