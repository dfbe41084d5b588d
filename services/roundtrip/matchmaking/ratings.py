"""A player's rating: OpenSkill's Plackett-Luce model, and what the rating rests on."""

from collections.abc import Sequence

from openskill.models import PlackettLuce

from roundtrip.v1.matchmaking_pb2 import Rating, RatingHistory
from roundtrip.v1.matchmaking_state_pb2 import Profile, RatingBasis, Skill

_MODEL = PlackettLuce()
POINTS_PER_MU = 40
"""A newcomer has 1,000 points."""
NEWCOMER_GAMES = 3
PROVISIONAL_GAMES = 8
"""Both count the games of a RatingBasis, each of which was against somebody new."""
_MOST_CHANGES = 100


def initial_skill() -> Skill:
    return Skill(mu=_MODEL.mu, sigma=_MODEL.sigma)


def skill_of(profile: Profile, game: str) -> Skill:
    return profile.skills[game] if game in profile.skills else initial_skill()


def points(skill: Skill) -> int:
    return round(skill.mu * POINTS_PER_MU)


def rating_of(profile: Profile, game: str) -> Rating:
    skill = skill_of(profile, game)
    needed = max(0, PROVISIONAL_GAMES - basis_of(profile, game).games)
    return Rating(
        game=game,
        points=points(skill),
        games=skill.games,
        wins=skill.wins,
        provisional=needed > 0,
        games_needed=needed,
    )


def basis_of(profile: Profile, game: str) -> RatingBasis:
    """For a rating from an earlier release, it is worked out from the past games."""
    if game in profile.bases:
        return profile.bases[game]
    rated = [each for each in profile.games if each.plan.rated and each.plan.game == game]
    basis = RatingBasis()
    level = points(skill_of(profile, game)) - sum(past.points_gained for past in rated)
    for past in reversed(rated):
        others = (each for seat, each in enumerate(past.plan.occupants, 1) if seat != past.seat)
        if not past.no_change:
            add_to_basis(basis, [each.player.id for each in others if each.HasField("player")])
        add_to_history(basis, level, level + past.points_gained, past.ended_at)
        level += past.points_gained
    return basis


def add_to_basis(basis: RatingBasis, opponent_ids: Sequence[str]) -> None:
    new = [each for each in opponent_ids if each not in basis.opponent_ids]
    if new and basis.games < PROVISIONAL_GAMES:
        basis.games += 1
        basis.opponent_ids.extend(new)
    if basis.games >= PROVISIONAL_GAMES:
        del basis.opponent_ids[:]


def add_to_history(basis: RatingBasis, before: int, after: int, at: int) -> None:
    if before == after:
        return
    if not basis.history or basis.history[-1].points != before:
        basis.history.append(RatingHistory.Point(points=before, at=at))
    basis.history.append(RatingHistory.Point(points=after, at=at))
    del basis.history[: -_MOST_CHANGES - 1]


def rate(skills: Sequence[Skill], ranks: Sequence[int]) -> Skill:
    """The first player's mu and sigma after a game among these."""
    teams = [[_MODEL.rating(skill.mu, skill.sigma)] for skill in skills]
    [[rated], *_] = _MODEL.rate(teams, ranks=[float(rank) for rank in ranks])
    return Skill(mu=rated.mu, sigma=rated.sigma)
