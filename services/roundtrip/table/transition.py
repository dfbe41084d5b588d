"""A room during one step, with its turns, rounds and prompts. It is the Table lent to a game."""

from collections.abc import Iterable
from functools import cache

from roundtrip.games.game import Charge, Explainer, Game, Millis, Money, Seat, Square
from roundtrip.table import timing
from roundtrip.table.outcome import note_out
from roundtrip.table.ranking import standings
from roundtrip.table.rng import Rng
from roundtrip.table.seats import LiveSeating
from roundtrip.v1.games_pb2 import GameEvent
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import (
    CONTROL_BOT,
    CONTROL_HUMAN,
    PHASE_CLOSED,
    PHASE_OVER,
    Event,
    Result,
    Update,
)


class Transition(LiveSeating, Explainer):
    """Once the step is done, `room` is the room after it and the events say what happened."""

    def __init__(self, game: Game, before: Room, elapsed_ms: Millis, rng: Rng) -> None:
        room = Room()
        room.CopyFrom(before)
        room.number = number = before.number + 1
        room.wall_ms += elapsed_ms
        super().__init__(room)
        room.time_ms = timing.game_time(game, room, elapsed_ms)
        self.game = game
        self.heading = Update(room_id=room.id, number=number)
        """The step's update, without its view."""
        self.events = self.heading.events
        self.private_events: dict[Seat, list[Event]] = {}
        self.is_aside = False
        """Whether the step is a move that named no prompt."""
        self._rng = rng
        self._allowance_ms = 0
        self._turn_is_new = False

    def roll(self, seat: Seat) -> tuple[int, int]:
        first, second = self._rng.roll(self.room.rng)
        self._allowance_ms += timing.ROLL_ALLOWANCE_MS
        rolled = self.events.add().rolled
        rolled.seat, rolled.first, rolled.second = seat, first, second
        return first, second

    def draw(self, seat: Seat) -> int:
        cards = self.game.board.cards
        card = self._rng.draw(self.room.rng, len(cards))
        kept = card in self.game.kept_cards
        if kept:
            self.room.rng.held.append(card)
        self._allowance_ms += timing.CARD_ALLOWANCE_MS
        self.events.append(Event(drew=Event.Card(seat=seat, card=cards[card], kept=kept)))
        return card

    def return_card(self, seat: Seat) -> None:
        # A script can hand out passes that never left the deck.
        if held := self.room.rng.held:
            card = self.game.board.cards[held.pop(0)]
            self.events.append(Event(returned_card=Event.Card(seat=seat, card=card)))

    def walked(self, seat: Seat, origin: Square, square: Square, steps: int) -> None:
        self._allowance_ms += timing.STEP_ALLOWANCE_MS * abs(steps)
        walked = self.events.add().walked
        walked.seat, walked.origin, walked.square, walked.steps = seat, origin, square, steps

    def jumped(self, seat: Seat, origin: Square, square: Square) -> None:
        self._allowance_ms += timing.JUMP_ALLOWANCE_MS
        self.events.append(Event(jumped=Event.Moved(seat=seat, origin=origin, square=square)))

    def paid(self, payer: Seat, payee: Seat, amount: Money, reason: str) -> None:
        if amount:
            paid = self.events.add().paid
            paid.payer, paid.payee, paid.amount, paid.reason = payer, payee, amount, reason

    def paid_privately(self, payer: Seat, payee: Seat, amount: Money, reason: str) -> None:
        if amount:
            paid = Event.Paid(payer=payer, payee=payee, amount=amount, reason=reason)
            self._tell_privately(Event(paid=paid), (payer, payee))

    def waived(self, payer: Seat, payee: Seat, amount: Money, reason: str) -> None:
        waived = Event.Paid(payer=payer, payee=payee, amount=amount, reason=reason)
        self.events.append(Event(waived=waived))

    def owed(self, charge: Charge, cash: Money) -> None:
        self.events.append(Event(owed=_shortfall(charge, cash)))

    def insolvent(self, charge: Charge, means: Money) -> None:
        self.events.append(Event(insolvent=_shortfall(charge, means)))

    def unaffordable(self, charge: Charge, means: Money) -> None:
        self.events.append(Event(unaffordable=_shortfall(charge, means)))

    def tell(self, event: GameEvent, only: Iterable[Seat] | None = None) -> None:
        if only is None:
            self.events.add().game.CopyFrom(event)
        else:
            self._tell_privately(Event(game=event), only)

    def ask(self, kind: str, *, renew_turn_time: bool = False) -> None:
        """C4."""
        prompt = self.prompt
        shown_ms = self.now_ms + self._allowance_ms
        if self._turn_is_new or renew_turn_time:
            prompt.turn_deadline_ms = shown_ms + timing.scaled(self.room, timing.TURN_MS)
        else:
            prompt.turn_deadline_ms += self._allowance_ms
        limit_ms = timing.scaled(self.room, self.game.prompts[kind].limit_ms)
        limited_ms = min(shown_ms + limit_ms, prompt.turn_deadline_ms)
        prompt.id += 1
        prompt.kind = kind
        prompt.first_of_turn = self._turn_is_new
        prompt.allowance_ends_ms = shown_ms
        prompt.deadline_ms = max(shown_ms + timing.LEAST_PROMPT_MS, limited_ms)
        self._allowance_ms, self._turn_is_new = 0, False

    def end_turn(self) -> None:
        """S1 to S3, T33, T34."""
        setup, in_play = self.room.setup, self.seats_in_play()
        order = _turn_order(setup.first_seat, len(self.seats))
        later = [seat for seat in order[order.index(self.prompt.seat) + 1 :] if seat in in_play]
        if len(in_play) == 1:
            self._finish(Result.REASON_LAST_STANDING)
        elif self.now_ms >= setup.hard_stop_ms:
            self._finish(Result.REASON_HARD_STOP)
        elif later:
            self.begin_turn(later[0])
        elif self.now_ms >= setup.last_round_ms:
            self._finish(Result.REASON_LAST_ROUND)
        else:
            self.room.round += 1
            self.begin_turn(next(seat for seat in order if seat in in_play))

    def begin_turn(self, seat: Seat) -> None:
        self.prompt.seat = seat
        self.room.turn_began_ms = self.now_ms
        self._turn_is_new = True
        self.events.add().turn_began.seat = seat
        state = self.seats[seat - 1]
        if state.resuming:  # A5
            state.control, state.resuming, state.misses = CONTROL_HUMAN, False, 0
            self.events.append(Event(resumed=Event.AtSeat(seat=seat)))
        self.game.open_turn(self, seat)

    def go_bankrupt(self, seat: Seat) -> None:
        state = self.seats[seat - 1]
        state.bankruptcy = len(self.seats) - len(self.seats_in_play()) + 1
        # A seat that its player lost went out then.
        if state.control != CONTROL_BOT or not state.out_number:
            note_out(self.room, state)
        self.events.append(Event(went_bankrupt=Event.AtSeat(seat=seat)))
        self.game.withdraw(self, seat)
        self.end_turn()

    def win(self, seat: Seat) -> None:
        self._finish(Result.REASON_GOAL, seat)

    def close(self) -> None:
        """Ends the game without a result."""
        self._withdraw_everybody()
        self.room.phase = PHASE_CLOSED
        self.events.append(Event(closed=Event.Plain()))

    def _tell_privately(self, event: Event, seats: Iterable[Seat]) -> None:
        for seat in seats:
            self.private_events.setdefault(seat, []).append(event)

    def _finish(self, reason: Result.Reason.ValueType, winner: Seat = 0) -> None:
        self._withdraw_everybody()
        self.room.phase = PHASE_OVER
        self.room.result.reason = reason
        self.room.result.standings.extend(
            standings(self.room, self.game.scores(self.state), winner)
        )
        for standing in self.room.result.standings:
            standing.buildings = self.game.buildings_worth(self.state, standing.seat)
            standing.land = standing.worth - standing.cash - standing.buildings
        self.events.append(Event(ended=Event.Plain()))

    def _withdraw_everybody(self) -> None:
        for seat in self.seats_in_play():
            self.game.withdraw(self, seat)


@cache
def _turn_order(first: Seat, seats: int) -> tuple[Seat, ...]:
    return (*range(first, seats + 1), *range(1, first))


def _shortfall(charge: Charge, means: Money) -> Event.Shortfall:
    payer, payee, amount, reason = charge
    return Event.Shortfall(payer=payer, payee=payee, amount=amount, reason=reason, means=means)
