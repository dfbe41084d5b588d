"""Reads an outcome: who played, how they rank, and who threw or abandoned the game."""

from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import Player

FIRST_ROUNDS = 5
MOST_GIVEN_PERCENT = 50


def players(outcome: Outcome) -> dict[int, Player]:
    """By seat."""
    occupants = enumerate(outcome.plan.occupants, 1)
    return {seat: each.player for seat, each in occupants if each.HasField("player")}


def facts(outcome: Outcome, seat: int) -> Outcome.Seat:
    return outcome.seats[seat - 1] if outcome.seats else Outcome.Seat()


def is_rated(outcome: Outcome) -> bool:
    return outcome.plan.rated and len(players(outcome)) > 1


def is_decided(outcome: Outcome) -> bool:
    """Whether its players can be ranked."""
    return outcome.HasField("result") or outcome.everybody_left


def is_recorded(outcome: Outcome) -> bool:
    """Not a game that one player began against bots and dropped, nor an unrated one closed."""
    is_shared = outcome.everybody_left and len(players(outcome)) > 1
    return outcome.HasField("result") or is_shared or is_rated(outcome)


def ranks(outcome: Outcome) -> dict[int, int]:
    """Each seat's rank. A lost seat is behind all that played on, whatever its bot did."""
    standings = {standing.seat: standing.rank for standing in outcome.result.standings}

    def sort_key(seat: int) -> tuple[bool, int]:
        out_number = facts(outcome, seat).out_number
        is_out = out_number > 0 or seat in outcome.lost_seats
        return is_out, -out_number if is_out else standings.get(seat, 0)

    keys = {seat: sort_key(seat) for seat in standings or range(1, len(outcome.seats) + 1)}
    return {seat: 1 + sum(other < own for other in keys.values()) for seat, own in keys.items()}


def was_out_early(outcome: Outcome, seat: int) -> bool:
    """Whether the game was over for this seat within its first rounds."""
    return 0 < (facts(outcome, seat).out_round or outcome.round) <= FIRST_ROUNDS


def givers(outcome: Outcome) -> list[int]:
    """The players who gave most of their worth away, and finished behind another."""
    ranked, seats = ranks(outcome), players(outcome)
    best = min(ranked[seat] for seat in seats)
    return [
        seat
        for seat in seats
        if facts(outcome, seat).most_given_percent > MOST_GIVEN_PERCENT and ranked[seat] > best
    ]


def has_abandoned(outcome: Outcome, seat: int) -> bool:
    """Whether a player walked out of a quick match that somebody else was still playing."""
    if not (outcome.seats and is_rated(outcome) and seat in outcome.lost_seats):
        return False
    ranked = ranks(outcome)
    was_first = any(ranked[other] < ranked[seat] for other in players(outcome))
    return was_first and not facts(outcome, seat).excused


def if_left_now(outcome: Outcome, seat: int) -> Outcome:
    """What a running game's outcome would be, if the others played on to the end."""
    left = Outcome()
    left.CopyFrom(outcome)
    left.result.SetInParent()
    own = left.seats[seat - 1]
    if not own.out_number:
        left.lost_seats.append(seat)
        own.out_number = 1 + max(each.out_number for each in left.seats)
        own.out_round = left.round
    return left
