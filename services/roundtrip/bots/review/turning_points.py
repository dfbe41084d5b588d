"""The moments that turned a game: the largest swings that a player could point to."""

from typing import NamedTuple

from roundtrip.bots.review.chance import Chances
from roundtrip.bots.review.luck import Luck
from roundtrip.bots.review.timeline import Step
from roundtrip.table.timing import has_ended
from roundtrip.v1.review_pb2 import Review
from roundtrip.v1.table_pb2 import Event, Result

MOST_POINTS = 3
_LEAST_SWING = 0.005
_UNEVENTFUL = 0.5
"""What a swing counts for if it came from what did not happen, such as a toll that was missed."""
_SAME_ROUND = 0.5
"""What it counts for in a round that already has a turning point."""
_UNDONE = 0.5
"""And if it went against the winner, so that the game turned back later."""
_EVENTFUL = frozenset({"drew", "owed", "waived", "went_bankrupt", "game"})


class _Candidate(NamedTuple):
    size: float
    point: Review.TurningPoint


class TurningPoints:
    def __init__(self) -> None:
        self._candidates: list[_Candidate] = []

    def add_luck(self, step: Step, before: Chances, after: Chances, luck: Luck) -> None:
        """Whatever else moved the chances in the step, such as time running out, does not count."""
        total = [roll + card for roll, card in zip(*luck, strict=True)]
        size = max(min(new - old, its) for old, new, its in zip(before, after, total, strict=True))
        is_offer = step.after.prompt.kind == "buy" and not has_ended(step.after)
        if not (is_offer or any(map(_is_eventful, step.events))):
            size *= _UNEVENTFUL
        by_card = max(luck.of_cards) > max(luck.of_rolls)
        cause = Review.TurningPoint.CAUSE_CARD if by_card else Review.TurningPoint.CAUSE_ROLL
        self._add(size, step, before, after, cause)

    def add_decision(self, step: Step, before: Chances, after: Chances) -> None:
        """A move that only let the last round end decided nothing."""
        ran_out = has_ended(step.after) and step.after.result.reason != Result.REASON_GOAL
        if not ran_out and any(event.HasField("game") for event in step.events):
            size = _swing(before, after) * _UNEVENTFUL
            self._add(size, step, before, after, Review.TurningPoint.CAUSE_DECISION)

    def add_trade(self, point: Review.TurningPoint) -> None:
        self._candidates.append(_Candidate(_swing(point.before[:], point.after[:]), point))

    def chosen(self, result: Chances) -> list[Review.TurningPoint]:
        """In the order of the game, and no two of one seat in one round."""
        points: list[Review.TurningPoint] = []

        def size(candidate: _Candidate) -> float:
            point = candidate.point
            seats = [each.seat for each in points if each.round == point.round]
            if point.seat in seats:
                return 0
            changes = zip(result, point.before, point.after, strict=True)
            is_undone = sum(share * (after - before) for share, before, after in changes) < 0
            return candidate.size * (_SAME_ROUND if seats else 1) * (_UNDONE if is_undone else 1)

        while self._candidates and len(points) < MOST_POINTS:
            if size(best := max(self._candidates, key=size)) < _LEAST_SWING:
                break
            points.append(best.point)
        return sorted(points, key=lambda point: point.update)

    def _add(
        self,
        size: float,
        step: Step,
        before: Chances,
        after: Chances,
        cause: Review.TurningPoint.Cause.ValueType,
    ) -> None:
        if size >= _LEAST_SWING:
            point = Review.TurningPoint(
                update=step.after.number,
                round=step.before.round,
                seat=step.before.prompt.seat,
                cause=cause,
                before=before,
                after=after,
                events=step.events,
            )
            if step.after.prompt.seat == point.seat and not has_ended(step.after):
                point.next_prompt = step.after.prompt.kind
            self._candidates.append(_Candidate(size, point))


def _swing(before: Chances, after: Chances) -> float:
    return max(abs(new - old) for old, new in zip(before, after, strict=True))


def _is_eventful(event: Event) -> bool:
    kind = event.WhichOneof("kind")
    return kind in _EVENTFUL or (kind == "paid" and event.paid.reason != "salary")
