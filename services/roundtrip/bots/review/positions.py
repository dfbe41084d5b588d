"""A room after each of a game's public updates, on which the real step can play on.

A view shows nearly all of a room, and the events before it give the rest, such as the cards left in
the deck. Private offers, the seed and wall time are left out. The updates came from outside, so
whatever the rules or a review would read is checked here.
"""

from collections.abc import Iterable, Iterator, Sequence

from roundtrip.bots.review.errors import Cause, Unreviewable
from roundtrip.bots.review.ledgers import Ledger
from roundtrip.bots.review.registry import MODELS
from roundtrip.bots.review.state_reader import MOST_CASH, Impossible, require
from roundtrip.games.game import Game, Score
from roundtrip.games.options import describe
from roundtrip.plans import BOARD, DEFAULT_BOARD, check_seats, complete_options
from roundtrip.refusal import Refused
from roundtrip.table.ranking import standings
from roundtrip.table.timing import has_ended
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import PHASE_OVER, Event, Phase, TableView, Update

_MOST_MS = 2**30
_FACES = range(1, 7)
_PHASES = frozenset(Phase.values()[1:])


def rooms(game: Game, updates: Iterable[Update]) -> Iterator[Room]:
    """One for each update, from number 1 on. Raises Unreviewable.

    `game` is `boards.checked_game` of the replay's board.
    """
    follower = None
    for number, update in enumerate(updates, 1):
        if update.number != number or update.snapshot:
            raise Unreviewable(Cause.GAP, number)
        try:
            follower = follower or _Follower(game, update)
            follower.follow(update)
        except Impossible as error:
            raise Unreviewable(Cause.IMPOSSIBLE_POSITION, number, str(error)) from None
        room = Room()
        room.CopyFrom(follower.room)
        yield room


class _Follower:
    def __init__(self, game: Game, first: Update) -> None:
        self._game = game
        self.room = _opening(game, first)
        self._reader = MODELS[game.info.game].reader(game.board, self.room.game)
        self._ledger: Ledger | None = None
        self._cards = {card: index for index, card in enumerate(game.board.cards)}
        self._seats = self.room.seats[:]
        self._turn_is_new = False

    def follow(self, update: Update) -> None:
        room, table = self.room, update.table
        turn, prompt_id, events = (room.round, room.prompt.seat), room.prompt.id, update.events[:]
        require(not has_ended(room), "phase")
        require(room.time_ms <= table.time_ms <= _MOST_MS, "time")
        require(room.round <= table.round <= room.round + 1, "round")
        require(table.phase in _PHASES, "phase")
        room.number, room.phase, room.round = update.number, table.phase, table.round
        room.time_ms = table.time_ms
        for event in events:
            self._follow_event(event)
            self._reader.follow(event)
        if has_ended(room):
            room.result.CopyFrom(table.result)
            self._reader.read(update.game, 0, "")
        else:
            self._read_prompt(table)
            self._reader.read(update.game, table.prompt.seat, table.prompt.kind)
        require(len(table.seats) == len(self._seats), "seats")
        scores = self._game.scores(room.game)
        for seat, shown, score in zip(self._seats, table.seats[:], scores, strict=True):
            require(shown.bankrupt == bool(seat.bankruptcy), "bankrupt")
            require(shown.worth == score.worth and not (shown.bankrupt and shown.worth), "worth")
            seat.control, seat.connected = shown.control, shown.connected
        if self._ledger:
            try:
                _check_events(self._ledger, room, events, turn, prompt_id)
            except Impossible as error:
                raise Unreviewable(Cause.IMPOSSIBLE_STEP, room.number, str(error)) from None
        else:
            self._ledger = MODELS[self._game.info.game].ledger(self._game.board, room.game)
        if room.phase == PHASE_OVER:
            self._check_result(scores)

    def _check_result(self, scores: Sequence[Score]) -> None:
        room = self.room
        require(room.prompt.seat, "phase")
        winner = self._reader.winner(room.prompt.seat)
        is_alone = sum(not seat.bankruptcy for seat in self._seats) == 1
        ranks = [(each.seat, each.rank) for each in standings(room, scores, winner)]
        is_right = ranks == [(each.seat, each.rank) for each in room.result.standings]
        if not (is_right and (winner or is_alone or room.time_ms >= room.setup.last_round_ms)):
            raise Unreviewable(Cause.WRONG_RESULT, room.number)

    def _follow_event(self, event: Event) -> None:
        rng, seats = self.room.rng, len(self._seats)
        match event.WhichOneof("kind"):
            case "turn_began":
                require(1 <= event.turn_began.seat <= seats, "seat")
                self.room.turn_began_ms, self._turn_is_new = self.room.time_ms, True
            case "rolled":
                rolled = event.rolled
                require(rolled.seat == self.room.prompt.seat and rolled.seat, "seat")
                require(rolled.first in _FACES and rolled.second in _FACES, "dice")
            case "drew":
                require(event.drew.seat == self.room.prompt.seat and event.drew.seat, "seat")
                if not rng.deck:
                    rng.deck.extend(sorted(set(self._cards.values()) - set(rng.held)))
                card = self._cards.get(event.drew.card, len(self._cards))
                require(card in rng.deck[:], "card")
                rng.deck.remove(card)
                if card in self._game.kept_cards:
                    rng.held.append(card)
            case "returned_card":
                require(rng.held, "card")
                rng.held.pop(0)
            case "walked" | "jumped" as kind:
                moved = getattr(event, kind)
                require(1 <= moved.seat <= seats, "seat")
                require(f"square.{moved.square}" in self._game.board.names, "square")
            case "paid":
                paid = event.paid
                require(paid.payer <= seats and paid.payee <= seats, "seat")
                require(0 <= paid.amount <= MOST_CASH, "payment")
            case "went_bankrupt":
                seat, out = event.went_bankrupt.seat, sum(it.bankruptcy > 0 for it in self._seats)
                require(1 <= seat <= seats and out < seats - 1, "bankrupt")
                require(not self._seats[seat - 1].bankruptcy, "bankrupt")
                self._seats[seat - 1].bankruptcy = out + 1

    def _read_prompt(self, table: TableView) -> None:
        prompt, shown, now_ms = self.room.prompt, table.prompt, table.time_ms
        in_play = [at for at, seat in enumerate(self._seats, 1) if not seat.bankruptcy]
        require(shown.seat in in_play and len(in_play) > 1, "seat")
        require(shown.kind in self._game.prompts, "prompt")
        require(max(shown.left_ms, shown.turn_left_ms, shown.allowance_left_ms) <= _MOST_MS, "time")
        if shown.id != prompt.id:
            prompt.first_of_turn, self._turn_is_new = self._turn_is_new, False
            prompt.allowance_ends_ms = now_ms + shown.allowance_left_ms
        prompt.id, prompt.seat, prompt.kind = shown.id, shown.seat, shown.kind
        prompt.deadline_ms = now_ms + shown.left_ms
        prompt.turn_deadline_ms = now_ms + shown.turn_left_ms


def _check_events(
    ledger: Ledger, room: Room, events: Sequence[Event], turn: tuple[int, int], prompt_id: int
) -> None:
    """They must account for what changed. `turn` and `prompt_id` are from before them."""
    goes_on = not has_ended(room)
    for event in events:
        ledger.follow(event)
    ledger.check(room.game, goes_on and room.prompt.id == prompt_id)
    if goes_on:
        began = [event.turn_began.seat for event in events if event.HasField("turn_began")]
        has_passed = turn != (room.round, room.prompt.seat)
        require(began[-1:] == [room.prompt.seat] * has_passed, "turn")


def _opening(game: Game, first: Update) -> Room:
    setup = first.table.setup
    plan, seats = setup.plan, len(setup.plan.occupants)
    info = describe({DEFAULT_BOARD: game})
    given = {name: value for name, value in plan.options.items() if name != BOARD}
    try:
        check_seats(info, seats)
        options = complete_options(info, given)
    except Refused:
        raise Impossible("plan") from None
    require(plan.game == info.game and setup.ByteSize() <= 16_384, "plan")
    require(1 <= setup.first_seat <= seats, "first_seat")
    room = Room(id=first.room_id[:100], setup=setup, round=1, seats=[Room.Seat()] * seats)
    room.setup.plan.options.update(options)
    game.set_up(room.game, seats, options)
    require(0 < setup.last_round_ms <= setup.hard_stop_ms <= _MOST_MS, "time")
    return room
