"""The decisions at which the hard bot would have done clearly better, in its own opinion."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

from roundtrip.bots.adviser import Adviser
from roundtrip.bots.registry import ADVISERS
from roundtrip.bots.review.decisions import decisions
from roundtrip.bots.review.mistakes import Judge, Mistake
from roundtrip.bots.review.timeline import Timeline
from roundtrip.games.game import Seat
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.replay_pb2 import Replay
from roundtrip.v1.review_pb2 import Review
from roundtrip.v1.table_pb2 import Update

MOST_A_SEAT = 3
DECIDED = 0.05
"""A game is decided for a seat whose chance is this close to a loss or a win."""

_MOST_GAIN = 2**31 - 1
_MOST_LATER = 100
"""The updates that are searched for a move that makes up for a mistake."""


def advice_by_seat(replay: Replay) -> dict[Seat, list[Review.Advice]]:
    """The costliest first, for the seats that get any. Raises Unreviewable."""
    timeline = Timeline(replay)
    board = timeline.game.board
    if board.game not in ADVISERS:
        return {}
    adviser = ADVISERS[board.game](board)
    by_seat = criticised(timeline, adviser, replay.updates[:])
    return {seat: [_advice(adviser, each) for each in found] for seat, found in by_seat.items()}


def criticised(
    timeline: Timeline, adviser: Adviser, updates: Sequence[Update]
) -> dict[Seat, list[Mistake]]:
    """The mistakes behind `advice_by_seat`."""
    judge = Judge(timeline.game, adviser)
    clear: defaultdict[Seat, list[Mistake]] = defaultdict(list)
    for decision in decisions(timeline.steps(), adviser):
        if (mistake := judge.mistake(decision)) and _is_clear(timeline, adviser, mistake):
            later = updates[decision.room.number : decision.room.number + _MOST_LATER]
            if not adviser.is_made_up_for(mistake.update, mistake.better.move, later):
                clear[mistake.seat].append(mistake)
    return {seat: _chosen(clear[seat]) for seat in sorted(clear)}


def kind_of(mistake: Mistake) -> tuple[str, str, str]:
    """The prompt, and the names of the move that was made and of the better one."""
    return mistake.decision.room.prompt.kind, _name(mistake.made.move), _name(mistake.better.move)


def _is_clear(timeline: Timeline, adviser: Adviser, mistake: Mistake) -> bool:
    made, better = mistake.made, mistake.better
    if adviser.decides_game(made) or adviser.decides_game(better):
        return True
    if mistake.gain < adviser.least_gain(mistake.decision.room.prompt.kind, made, better):
        return False
    return DECIDED < timeline.value(mistake.decision.room)[mistake.seat - 1] < 1 - DECIDED


def _chosen(mistakes: Sequence[Mistake]) -> list[Mistake]:
    """The worst of each kind goes before the second worst of any."""
    seen: Counter[Hashable] = Counter()
    ranked = []
    for mistake in _costliest_first(mistakes):
        kind = *kind_of(mistake), mistake.made.cost > mistake.better.cost
        ranked.append((seen[kind], mistake))
        seen[kind] += 1
    ranked.sort(key=lambda each: each[0])
    return _costliest_first(mistake for _, mistake in ranked[:MOST_A_SEAT])


def _costliest_first(mistakes: Iterable[Mistake]) -> list[Mistake]:
    return sorted(mistakes, key=lambda each: (-each.gain, each.update.number))


def _name(move: Move) -> str:
    name: str = getattr(move, move.WhichOneof("game") or "").WhichOneof("kind")
    return name


def _advice(adviser: Adviser, mistake: Mistake) -> Review.Advice:
    update = mistake.update
    square, cash = adviser.square_and_cash(update)
    return Review.Advice(
        update=update.number,
        round=update.table.round,
        prompt=update.table.prompt.kind,
        square=square,
        made=mistake.made,
        better=mistake.better,
        gain=min(mistake.gain, _MOST_GAIN),
        cash=cash,
    )
