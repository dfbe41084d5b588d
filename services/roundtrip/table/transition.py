"""A room during one step, with its turns, rounds and prompts. It is the Table lent to a game."""

from collections.abc import Iterable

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
)


class Transition(LiveSeating, Explainer):
    """Once the step is done, `room` is the room after it and the events say what happened."""

    def __init__(self, game: Game, before: Room, elapsed_ms: Millis, rng: Rng) -> None:
        room = Room()
        room.CopyFrom(before)
        room.number += 1
        room.time_ms = timing.game_time(game, before, elapsed_ms)
        room.wall_ms += elapsed_ms
        super().__init__(room)
        self.game = game
        self.events: list[Event] = []
        self.private_events: dict[Seat, list[Event]] = {}
        self._rng = rng
        self._allowance_ms = 0
        self._turn_is_new = False

    def roll(self, seat: Seat) -> tuple[int, int]:
        first, second = self._rng.roll(self.room.rng)
        self._allowance_ms += timing.ROLL_ALLOWANCE_MS
        self.events.append(Event(rolled=Event.Rolled(seat=seat, first=first, second=second)))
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
        moved = Event.Moved(seat=seat, origin=origin, square=square, steps=steps)
        self.events.append(Event(walked=moved))

    def jumped(self, seat: Seat, origin: Square, square: Square) -> None:
        self._allowance_ms += timing.JUMP_ALLOWANCE_MS
        self.events.append(Event(jumped=Event.Moved(seat=seat, origin=origin, square=square)))

    def paid(
        self, payer: Seat, payee: Seat, amount: Money, reason: str, *, private: bool = False
    ) -> None:
        if amount:
            paid = Event.Paid(payer=payer, payee=payee, amount=amount, reason=reason)
            self._emit(Event(paid=paid), (payer, payee) if private else None)

    def paid_privately(self, payer: Seat, payee: Seat, amount: Money, reason: str) -> None:
        self.paid(payer, payee, amount, reason, private=True)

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
        self._emit(Event(game=event), only)

    def ask(self, kind: str, *, renew_turn_time: bool = False) -> None:
        """C4."""
        prompt = self.room.prompt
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

        def place(seat: Seat) -> int:
            return (seat - setup.first_seat) % len(self.room.seats)

        later = [seat for seat in in_play if place(seat) > place(self.prompt_seat)]
        if len(in_play) == 1:
            self._finish(Result.REASON_LAST_STANDING)
        elif self.now_ms >= setup.hard_stop_ms:
            self._finish(Result.REASON_HARD_STOP)
        elif later:
            self.begin_turn(min(later, key=place))
        elif self.now_ms >= setup.last_round_ms:
            self._finish(Result.REASON_LAST_ROUND)
        else:
            self.room.round += 1
            self.begin_turn(min(in_play, key=place))

    def begin_turn(self, seat: Seat) -> None:
        self.room.prompt.seat = seat
        self.room.turn_began_ms = self.now_ms
        self._turn_is_new = True
        self.events.append(Event(turn_began=Event.AtSeat(seat=seat)))
        state = self.room.seats[seat - 1]
        if state.resuming:  # A5
            state.control, state.resuming, state.misses = CONTROL_HUMAN, False, 0
            self.events.append(Event(resumed=Event.AtSeat(seat=seat)))
        self.game.open_turn(self, seat)

    def go_bankrupt(self, seat: Seat) -> None:
        state = self.room.seats[seat - 1]
        state.bankruptcy = len(self.room.seats) - len(self.seats_in_play()) + 1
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

    def _emit(self, event: Event, only: Iterable[Seat] | None) -> None:
        if only is None:
            self.events.append(event)
        for seat in only or ():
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


def _shortfall(charge: Charge, means: Money) -> Event.Shortfall:
    payer, payee, amount, reason = charge
    return Event.Shortfall(payer=payer, payee=payee, amount=amount, reason=reason, means=means)
