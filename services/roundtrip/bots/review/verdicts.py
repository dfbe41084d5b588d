"""Why a seat won or lost. It is judged in whole percents, so that it fits the figures shown."""

import math

from roundtrip.v1.review_pb2 import Review

EVEN_LUCK = 10
"""Luck of less than this, either way, is about even."""
MOSTLY = 0.6
"""From this share of the way from the opening chance to the result, luck did most of it."""


def percent(fraction: float) -> int:
    """A half is rounded up, as in the page."""
    return math.floor(100 * fraction + 0.5)


def luck_and_play_percent(seat: Review.Seat) -> tuple[int, int]:
    """Play takes up the rounding, so that the figures add up as they are shown."""
    luck = percent(seat.luck)
    return luck, percent(seat.result) - percent(seat.opening) - luck


def add_verdicts(review: Review) -> None:
    for seat in review.seats:
        seat.certainty = _certainty(review, seat)
        seat.verdict = Review.Verdict.Value(f"VERDICT_{_verdict(seat)}")


def _certainty(review: Review, seat: Review.Seat) -> Review.Certainty.ValueType:
    if seat.lost_seat:
        return Review.CERTAINTY_PARTLY_BOT
    if review.custom_board or review.unusual_cash:
        return Review.CERTAINTY_LESS_EXACT
    _, play = luck_and_play_percent(seat)
    is_clear = abs(play) > percent(seat.play_margin)
    return Review.CERTAINTY_CLEAR if is_clear else Review.CERTAINTY_WITHIN_MARGIN


def _verdict(seat: Review.Seat) -> str:
    ending, sign = {0.0: ("LOST", -1), 1.0: ("WON", 1)}.get(seat.result, ("TIED", 0))
    if seat.lost_seat:
        return f"{ending}_BY_BOT"
    luck, play = luck_and_play_percent(seat)
    fortune = "EVEN" if abs(luck) < EVEN_LUCK else "KIND" if luck > 0 else "UNKIND"
    if not sign:
        return f"{ending}_{fortune}"
    by_luck, by_play = sign * luck, sign * play
    is_clear = seat.certainty == Review.CERTAINTY_CLEAR
    if by_luck >= MOSTLY * (by_luck + by_play):
        return f"{ending}_LUCK{'_DESPITE_PLAY' if is_clear and by_play < 0 else ''}"
    return f"{ending}_PLAY_{fortune}{'' if is_clear and by_play > by_luck else '_MAYBE'}"
