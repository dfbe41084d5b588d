"""A replay's review. It is pure: one replay always gives the same review."""

from roundtrip.bots.review.advice import advice_by_seat
from roundtrip.bots.review.boards import is_custom
from roundtrip.bots.review.errors import Cause, Unreviewable
from roundtrip.bots.review.luck import luck_of_step, rolls_and_cards
from roundtrip.bots.review.tallies import Tallies
from roundtrip.bots.review.timeline import Step, Timeline
from roundtrip.bots.review.trades import trade_swing
from roundtrip.bots.review.turning_points import TurningPoints
from roundtrip.bots.review.verdicts import add_verdicts
from roundtrip.bots.review.weights import CASH_FACTOR, Weights
from roundtrip.games.game import Game, Seat
from roundtrip.games.options import STARTING_CASH
from roundtrip.table.timing import has_ended
from roundtrip.v1.replay_pb2 import Replay
from roundtrip.v1.review_pb2 import Review
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import CONTROL_BOT

MOST_TRIALS = 500_000
"""Of outcomes, which is what a review's time goes on."""
_ROLL_TRIALS = 15


def review(replay: Replay) -> Review:
    """Raises Unreviewable."""
    made = luck_and_play(replay)
    for seat, advice in advice_by_seat(replay).items():
        made.seats[seat - 1].advice.extend(advice)
    return made


def luck_and_play(replay: Replay, weights: Weights | None = None) -> Review:
    """All of a review but its advice. `weights` stand in for the fitted ones."""
    timeline = Timeline(replay, weights)
    _check_size(replay)
    game, value, seats = timeline.game, timeline.value, len(timeline.opening.seats)
    tallies, turning_points = Tallies(game.board, seats), TurningPoints()
    opening = chances = value(timeline.opening)
    made = Review(room_id=timeline.opening.id, custom_board=is_custom(game.board))
    made.unusual_cash = _has_unusual_cash(game, timeline.opening)
    made.turns.add(update=1, round=1, chances=opening)
    of_rolls, of_cards = [0.0] * seats, [0.0] * seats
    lost_seats: set[Seat] = set()
    for step in timeline.steps():
        before, after, events = step
        tallies.follow(step)
        lost_seats.update(_lost_seats(step))
        earlier, chances = chances, value(after)
        if came := rolls_and_cards(game, events):
            luck = luck_of_step(game, value, before, after, came)
            for index in range(seats):
                of_rolls[index] += luck.of_rolls[index]
                of_cards[index] += luck.of_cards[index]
            turning_points.add_luck(step, earlier, chances, luck)
        elif _needs_a_roll(step):
            raise Unreviewable(Cause.IMPOSSIBLE_STEP, after.number)
        elif trade := trade_swing(timeline, step):
            turning_points.add_trade(trade)
        else:
            turning_points.add_decision(step, earlier, chances)
        if has_ended(after) or any(event.HasField("turn_began") for event in events):
            made.turns.add(update=after.number, round=after.round, chances=chances)
    for index, result in enumerate(chances):
        all_luck = of_rolls[index] + of_cards[index]
        made.seats.add(
            seat=index + 1,
            opening=opening[index],
            luck=all_luck,
            play=result - opening[index] - all_luck,
            result=result,
            card_luck=of_cards[index],
            play_margin=value.weights.play_margins.get(seats, 0),
            tallies=tallies.of_seat(index + 1),
            lost_seat=index + 1 in lost_seats,
        )
    add_verdicts(made)
    made.turning_points.extend(turning_points.chosen(chances))
    return made


def _has_unusual_cash(game: Game, opening: Room) -> bool:
    cash, usual = game.scores(opening.game)[0].cash, int(game.board_defaults()[STARTING_CASH])
    return not usual / CASH_FACTOR <= cash <= usual * CASH_FACTOR


def _lost_seats(step: Step) -> list[Seat]:
    """Those that passed from a player to a bot while they were in play."""
    return [
        seat
        for seat, (old, new) in enumerate(
            zip(step.before.seats[:], step.after.seats[:], strict=True), 1
        )
        if old.control != new.control == CONTROL_BOT and not old.bankruptcy
    ]


def _needs_a_roll(step: Step) -> bool:
    before, after, _ = step
    return before.prompt.kind == "roll" and (
        after.prompt.id != before.prompt.id or has_ended(after)
    )


def _check_size(replay: Replay) -> None:
    cards = len(getattr(replay.board.data, replay.board.game).cards)
    trials = {"rolled": _ROLL_TRIALS, "drew": cards // 2 + 1}
    events = (event for update in replay.updates for event in update.events[:])
    if sum(trials.get(event.WhichOneof("kind") or "", 0) for event in events) > MOST_TRIALS:
        raise Unreviewable(Cause.TOO_LONG)
