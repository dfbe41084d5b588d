"""Decides what a game does to each of its players' ratings. No I/O.

Each player is rated against those opponents who count for them, which may be none.
docs/ratings.md has the rules as players read them.
"""

from collections.abc import Mapping
from typing import TypeAlias

from roundtrip import outcomes
from roundtrip.matchmaking import ratings
from roundtrip.v1 import matchmaking_pb2 as api
from roundtrip.v1.matchmaking_state_pb2 import Profile, RecordedGame, Skill
from roundtrip.v1.room_pb2 import Outcome

DAY_S = 86_400
MEETINGS_A_DAY = 3
MOST_LEAD = 4
"""Wins over one opponent, less losses to them, that count within LEAD_S."""
LEAD_S = 30 * DAY_S
MEETINGS_A_FORFEIT = 2
"""Each win by forfeit within LEAD_S, after the first, needs this many that were played out."""

Reason: TypeAlias = api.NoChange.ValueType


def decide(outcome: Outcome, profiles: Mapping[int, Profile], now_s: int) -> RecordedGame:
    """`profiles` are the players', by seat."""
    game, players = RecordedGame(ended_at=now_s), outcomes.players(outcome)
    is_decided = outcomes.is_decided(outcome)
    ranks = outcomes.ranks(outcome) if is_decided else {}
    for seat, player in players.items():
        game.lines.add(player_id=player.id, seat=seat, rank=ranks.get(seat, 0))
    if outcomes.is_rated(outcome):
        rater = _Rater(outcome, profiles, now_s) if is_decided else None
        for line in game.lines:
            line.abandoned = outcomes.has_abandoned(outcome, line.seat)
            if rater:
                rater.fill(line)
            else:
                line.no_change = api.NO_CHANGE_CLOSED
    return game


class _Rater:
    def __init__(self, outcome: Outcome, profiles: Mapping[int, Profile], now_s: int) -> None:
        self._outcome = outcome
        self._profiles = profiles
        self._now_s = now_s
        # Each player's present id, and those from before a link to an account.
        self._ids = {
            seat: {player.id, profiles[seat].player.id, *profiles[seat].linked_from} - {""}
            for seat, player in outcomes.players(outcome).items()
        }
        self._ranks = outcomes.ranks(outcome)
        self._givers = outcomes.givers(outcome)
        self._skills = {seat: _skill_before(each, outcome) for seat, each in profiles.items()}
        game = outcome.plan.game
        self._bases = {seat: ratings.basis_of(each, game) for seat, each in profiles.items()}

    def fill(self, line: RecordedGame.Line) -> None:
        seat = line.seat
        reasons = {other: self._why_not(seat, other) for other in self._ids if other != seat}
        against = [other for other, reason in reasons.items() if not reason]
        line.adds_to_basis = any(self._adds_to_basis(seat, *each) for each in reasons.items())
        before = self._skills[seat]
        after = self._rate(seat, against) if against else before
        if (bar := self._why_no_gain(seat)) and after.mu >= before.mu and against:
            line.no_change = bar
        elif against:
            line.against.extend(against)
            line.mu_change, line.sigma_change = after.mu - before.mu, after.sigma - before.sigma
            line.points_gained = ratings.points(after) - ratings.points(before)
        else:
            line.no_change = min(reasons.values())

    def _why_not(self, seat: int, other: int) -> Reason:
        """Why an opponent does not count for a player, if they do not."""
        outcome, is_ahead = self._outcome, self._ranks[seat] < self._ranks[other]
        if outcomes.facts(outcome, seat).excused or outcomes.facts(outcome, other).excused:
            return api.NO_CHANGE_OUTAGE
        # Nor does a bystander lose to whoever was given the means to win.
        is_party = other in self._givers or outcomes.facts(outcome, other).given < 0
        if self._givers and is_party and not self._left_or_gave(seat):
            return api.NO_CHANGE_GIVEN_AWAY
        if is_ahead and outcomes.was_out_early(outcome, other):
            return api.NO_CHANGE_ENDED_EARLY
        if max(self._met_today(seat, other), self._met_today(other, seat)) >= MEETINGS_A_DAY:
            return api.NO_CHANGE_SAME_OPPONENTS
        winner, loser = (seat, other) if is_ahead else (other, seat)
        lead = sum(each.lead for each in self._meetings(winner, loser, LEAD_S))
        if lead >= MOST_LEAD and not self._left_or_gave(seat):
            return api.NO_CHANGE_SAME_OPPONENTS
        # Guests cost nothing, so beating them must soon stop paying. Walking out on them costs.
        has_moved_enough = len(self._bases[seat].history) > ratings.NEWCOMER_GAMES
        if self._is_newcomer(other) and has_moved_enough and not self._left_or_gave(seat):
            return api.NO_CHANGE_NEW_OPPONENTS
        if self._wins_by_forfeit(seat, other) and not self._may_gain_by_forfeit(seat, other):
            return api.NO_CHANGE_FORFEITS
        return api.NO_CHANGE_UNSPECIFIED

    def _why_no_gain(self, seat: int) -> Reason:
        if seat in self._outcome.lost_seats:
            return api.NO_CHANGE_LOST_SEAT
        return api.NO_CHANGE_GIVEN_AWAY if self._givers else api.NO_CHANGE_UNSPECIFIED

    def _adds_to_basis(self, seat: int, other: int, reason: Reason) -> bool:
        """Whether the two played a proper game, and this opponent is one to be measured by."""
        is_proper = not (
            reason not in (api.NO_CHANGE_UNSPECIFIED, api.NO_CHANGE_NEW_OPPONENTS)
            or self._why_no_gain(seat)
            or other in self._outcome.lost_seats
            or outcomes.was_out_early(self._outcome, seat)
        )
        is_new = self._ids[other].isdisjoint(self._bases[seat].opponent_ids)
        return is_proper and is_new and (self._is_newcomer(seat) or not self._is_newcomer(other))

    def _rate(self, seat: int, against: list[int]) -> Skill:
        seats, ranks = [seat, *against], dict(self._ranks)
        if seat in self._outcome.lost_seats:
            # The cost of leaving is known beforehand: it takes the rest to finish by rating.
            ahead = [other for other in against if ranks[other] < ranks[seat]]
            ahead.sort(key=lambda other: -self._skills[other].mu)
            ranks |= {other: place for place, other in enumerate(ahead, 1)}
        return ratings.rate([self._skills[it] for it in seats], [ranks[it] for it in seats])

    def _wins_by_forfeit(self, seat: int, other: int) -> bool:
        return other in self._outcome.lost_seats and self._ranks[seat] < self._ranks[other]

    def _may_gain_by_forfeit(self, seat: int, other: int) -> bool:
        """A forfeit takes minutes to arrange, so it pays only beside games that were played out."""
        recent = [it for it in self._profiles[seat].meetings if it.at > self._now_s - LEAD_S]
        leavers = [it.opponent_id for it in recent if it.forfeit and it.lead > 0]
        earned = sum(not it.forfeit for it in recent) // MEETINGS_A_FORFEIT
        return self._ids[other].isdisjoint(leavers) and len(leavers) <= earned

    def _left_or_gave(self, seat: int) -> bool:
        return seat in self._outcome.lost_seats or seat in self._givers

    def _is_newcomer(self, seat: int) -> bool:
        return self._bases[seat].games < ratings.NEWCOMER_GAMES

    def _met_today(self, seat: int, other: int) -> int:
        return len(self._meetings(seat, other, DAY_S))

    def _meetings(self, seat: int, other: int, within_s: int) -> list[Profile.Meeting]:
        since, ids = self._now_s - within_s, self._ids[other]
        meetings = self._profiles[seat].meetings
        return [each for each in meetings if each.opponent_id in ids and each.at > since]


def _skill_before(profile: Profile, outcome: Outcome) -> Skill:
    """A replica of an earlier release may have counted the game for some of its players."""
    for counted in profile.counted:
        if counted.room_id == outcome.room_id:
            return counted.before
    return ratings.skill_of(profile, outcome.plan.game)
