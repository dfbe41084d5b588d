"""Rated games on the real rules, whose human seats are played by bots, honestly or not."""

from collections.abc import Callable, Sequence
from random import Random

from roundtrip.bots.bot import Bot
from roundtrip.games.game import Game, Seat
from roundtrip.games.travel.game import Travel
from roundtrip.games.travel.queries import Queries
from roundtrip.refusal import Refused
from roundtrip.table import step, views
from roundtrip.table.outcome import outcome
from roundtrip.table.rng import SEED_BYTES
from roundtrip.table.setup import begin, new_room
from roundtrip.table.timing import has_ended
from roundtrip.table.transition import Transition
from roundtrip.tools.arena.grounds import GROUNDS, bot_makers
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import (
    CONTROL_HUMAN,
    PHASE_RUNNING,
    Command,
    Occupant,
    Plan,
    Player,
    Update,
)
from roundtrip.v1.travel_pb2 import TravelMove, TravelTerms

LEVELS = ("easy", "normal", "hard")
_OFFERS_A_TURN = 0.25
_PRICE_FACTORS = (0.5, 2.0)
"""The range of what is asked or bid for a city, as a multiple of its price."""


class RatedGame:
    def __init__(
        self, game: Game, levels: Sequence[str], random: Random, *, keep_updates: bool = False
    ) -> None:
        self.trades = 0
        self.updates: list[Update] = []
        self._keep_updates = keep_updates
        self._game, self._random = game, random
        makers = bot_makers(game.info.game)
        self._bots: list[Bot] = [makers[level](game.board) for level in levels]
        occupants = [Occupant(player=Player(id=f"player-{n}")) for n in range(len(levels))]
        plan = Plan(occupants=occupants, rated=True)
        room = new_room(game, "rated-room", plan, random.randbytes(SEED_BYTES))
        room.phase = PHASE_RUNNING
        for seat in room.seats:
            seat.connected = True
        self._advance(begin(game, room))

    def play(self, until_round: int = 0, each_turn: Callable[[], None] = lambda: None) -> Outcome:
        """To the end, or to the start of a round. `each_turn` runs before a turn's first move."""
        ground = GROUNDS[self._game.info.game]
        while not has_ended(self.room) and self.room.round != until_round:
            if self.room.prompt.first_of_turn:
                each_turn()
            seat, kind = self.room.prompt.seat, self.room.prompt.kind
            move = self._bots[seat - 1].routine.get(kind) or self._choose(seat)
            move = move or self._game.prompts[kind].default
            self.command(seat, Command(move=move), ground.duration_ms(self.room, move))
        return outcome(self.room)

    def command(self, seat: Seat, command: Command, elapsed_ms: int = 0) -> None:
        command.prompt = self.room.prompt.id
        by_bot = self.room.seats[seat - 1].control != CONTROL_HUMAN
        self._advance(
            step.apply_command(self._game, self.room, elapsed_ms, seat, command, by_bot=by_bot)
        )

    def leave(self, seat: Seat) -> None:
        self.command(seat, Command(leave=Command.Plain()))

    def give(self, giver: Seat, taker: Seat, cash: int = 0, cities: Sequence[int] = ()) -> None:
        self._offer(giver, taker, TravelTerms(give_cash=cash, give=cities))
        accept = TravelMove(accept=TravelMove.Reply(offer=self.room.game.travel.offers_made))
        self.command(taker, Command(move=Move(travel=accept)))
        self.trades += 1

    def haggle(self, price_factors: tuple[float, float] = _PRICE_FACTORS) -> None:
        """Bots make no offers, so some are made for them. The receiver's bot answers."""
        game, random, seat = self._game, self._random, self.room.prompt.seat
        if not isinstance(game, Travel) or random.random() > _OFFERS_A_TURN:
            return
        at = Queries(game.layout, self.room.game.travel)
        bare = [city for city in game.layout.cities if at.owners[city] and not at.levels[city]]
        if not bare:
            return
        city = random.choice(bare)
        cash = round(game.layout.cities[city].price * random.uniform(*price_factors))
        if (other := at.owners[city]) == seat:
            other = random.randint(1, len(self._bots))
            terms = TravelTerms(give=[city], take_cash=cash)
        elif (own := [it for it in bare if at.owners[it] == seat]) and random.random() < 0.3:
            terms = TravelTerms(take=[city], give=[random.choice(own)])
        else:
            terms = TravelTerms(take=[city], give_cash=cash)
        try:
            self._offer(seat, other, terms)
        except Refused:
            return  # Somebody lacks their part, or is out.
        if reply := self._choose(other):
            self.trades += reply.travel.HasField("accept")
            self.command(other, Command(move=reply))

    def _advance(self, transition: Transition) -> None:
        self.room = transition.room
        if self._keep_updates:
            self.updates.append(views.public_update(self._game, self.room, transition.events))

    def _offer(self, seat: Seat, receiver: Seat, terms: TravelTerms) -> None:
        offer = TravelMove(offer=TravelMove.Offer(receiver=receiver, terms=terms))
        self.command(seat, Command(move=Move(travel=offer)))

    def _choose(self, seat: Seat) -> Move | None:
        update = views.public_update(self._game, self.room)
        by_bot = self.room.seats[seat - 1].control != CONTROL_HUMAN
        update.own.CopyFrom(views.own_part(self._game, self.room, seat, for_bot=by_bot))
        return self._bots[seat - 1].choose(update, self._random)


def honest_game(game: Game, random: Random) -> tuple[Outcome, int]:
    """Its outcome, and how many trades were made."""
    seats = random.choice((2, 2, 3, 4))
    played = RatedGame(game, random.choices(LEVELS, k=seats), random)
    return played.play(each_turn=played.haggle), played.trades


def given_game(travel: Game, random: Random) -> Outcome:
    """The second seat hands over its cash at every turn."""
    played = RatedGame(travel, ("hard", "easy"), random)

    def give_cash() -> None:
        if cash := played.room.game.travel.players[1].cash:
            played.give(2, 1, cash)

    return played.play(each_turn=give_cash)


def left_game(game: Game, in_round: int, random: Random) -> Outcome:
    """The second seat leaves, and the first plays on against its bot."""
    played = RatedGame(game, ("normal", "normal"), random)
    if played.play(until_round=in_round).HasField("result"):
        return left_game(game, in_round, random)
    played.leave(2)
    return played.play()
