"""Travel behind the Game interface: which chapter of the rules takes which move."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from roundtrip.games.game import (
    BANK,
    Charge,
    Game,
    Millis,
    Money,
    PromptRule,
    Score,
    Seat,
    Seating,
    Table,
    explain,
)
from roundtrip.games.options import CHOICE_SECONDS, STARTING_CASH, starting_cash
from roundtrip.games.travel import choices, cities, debt, island, squares, trade
from roundtrip.games.travel.board import SQUARES, Layout, read_board
from roundtrip.games.travel.choices import plain_move
from roundtrip.games.travel.context import TRADING_PROMPTS, Context
from roundtrip.games.travel.holdings import Holdings
from roundtrip.games.travel.queries import Queries
from roundtrip.refusal import Refused
from roundtrip.v1.games_pb2 import Board, GameInfo, GameView, Move
from roundtrip.v1.games_state_pb2 import GameState
from roundtrip.v1.name_pb2 import Name
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_NOT_AN_ANSWER
from roundtrip.v1.table_pb2 import Own
from roundtrip.v1.travel_pb2 import TravelBoard
from roundtrip.v1.travel_state_pb2 import TravelState

_MINUTES = GameInfo.Option(
    name="minutes", default_value="20", least=5, most=120, implicit_default=True
)
_ASIDES = frozenset({"offer", "accept", "decline", "cancel"})


class Travel(Game):
    info = GameInfo(
        game="travel",
        name=Name(ko="여행게임", en="Travel"),
        least_seats=2,
        most_seats=4,
        options=[_MINUTES, starting_cash(1000), CHOICE_SECONDS],
    )
    prompts: ClassVar[Mapping[str, PromptRule]] = {
        "roll": PromptRule(plain_move("roll")),
        "island": PromptRule(plain_move("roll")),
        "travel": PromptRule(plain_move("skip")),
        "buy": PromptRule(plain_move("skip")),
        "debt": PromptRule(plain_move("auto_sell"), limit_ms=30_000),
        "build": PromptRule(plain_move("skip")),
    }
    read_board = staticmethod(read_board)

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self.layout = Layout(board.data.travel)
        self._holdings: Holdings | None = None
        self.kept_cards = frozenset(
            index
            for index, card in enumerate(board.data.travel.cards)
            if card.effect == TravelBoard.EFFECT_PASS
        )

    def board_defaults(self) -> Mapping[str, str]:
        return {STARTING_CASH: str(self.layout.data.starting_cash)}

    def set_up(self, state: GameState, seats: int, options: Mapping[str, str]) -> Millis:
        cash = int(options.get(STARTING_CASH, self.layout.data.starting_cash))
        for _ in range(seats):
            state.travel.players.add(cash=cash)
        state.travel.owners.extend([BANK] * SQUARES)
        state.travel.levels.extend([0] * SQUARES)
        return int(options.get(_MINUTES.name, _MINUTES.default_value)) * 60_000

    def open_turn(self, table: Table, seat: Seat) -> None:
        player = table.state.travel.players[seat - 1]
        if player.stranded:
            island.open_turn(Context(self.layout, table), seat)
            return
        flies = player.may_fly and player.cash >= self.layout.data.fare
        if player.may_fly and not flies:
            explain(table).unaffordable(
                Charge(seat, BANK, self.layout.data.fare, "fare"), player.cash
            )
        player.may_fly = False
        table.ask("travel" if flies else "roll")

    def answer(self, table: Table, seat: Seat, move: Move) -> None:
        ctx, travel = Context(self.layout, table), move.travel
        match table.prompt_kind, travel.WhichOneof("kind"):
            case "roll", "roll":
                squares.walk(ctx, seat, sum(table.roll(seat)))
            case "island", "roll":
                island.roll(ctx, seat)
            case "island", "pay":
                island.pay(ctx, seat)
            case "island", "use_pass":
                island.use_pass(ctx, seat)
            case "travel", "fly":
                squares.fly(ctx, seat, travel.fly.square)
            case "travel", "skip":
                table.ask("roll")
            case "buy", "buy":
                cities.buy(ctx, seat)
            case "buy", "skip":
                cities.offer_build(ctx, seat)
            case "build", "build":
                cities.build(ctx, seat, travel.build.square, travel.build.level)
            case "build", "skip":
                table.end_turn()
            case "debt", "sell":
                debt.sell(ctx, seat, travel.sell.square)
            case "debt", "auto_sell":
                debt.auto_sell(ctx, seat)
            case prompt, "sell" if prompt in TRADING_PROMPTS:
                cities.sell(ctx, seat, travel.sell.square)
            case prompt, _:
                raise Refused(REFUSAL_CODE_NOT_AN_ANSWER, prompt=prompt)

    def is_aside(self, move: Move) -> bool:
        return move.travel.WhichOneof("kind") in _ASIDES

    def take_aside(self, table: Table, seat: Seat, move: Move) -> None:
        ctx, travel = Context(self.layout, table), move.travel
        match travel.WhichOneof("kind"):
            case "offer":
                trade.propose(ctx, seat, travel.offer.receiver, travel.offer.terms)
            case "accept":
                trade.accept(ctx, seat, travel.accept.offer)
            case "decline":
                trade.decline(ctx, seat, travel.decline.offer)
            case "cancel":
                trade.cancel(ctx, seat, travel.cancel.offer)

    def receiver_of(self, move: Move) -> Seat | None:
        return move.travel.offer.receiver or None

    def proposer_accepted(self, state: GameState, seat: Seat, move: Move) -> Seat | None:
        offer = trade.open_offer(state.travel, seat)
        return offer.proposer if offer and move.travel.HasField("accept") else None

    def hide_offer(self, state: GameState, seat: Seat) -> None:
        state.travel.hidden_offers.append(state.travel.offers_made)

    def next_alarm_ms(self, state: GameState) -> Millis | None:
        offers = state.travel.offers
        return min(offer.expires_ms for offer in offers) if offers else None

    def ring(self, table: Table) -> None:
        trade.expire(Context(self.layout, table))

    def withdraw(self, table: Table, seat: Seat) -> None:
        trade.withdraw(Context(self.layout, table), seat)

    def scores(self, state: GameState) -> Sequence[Score]:
        """T35."""
        travel = state.travel
        holdings = self._holdings_in(travel)
        return [
            Score((cash := player.cash) + worth, cash, len(held))
            for player, worth, held in zip(
                travel.players[:], holdings.worths, holdings.by_seat, strict=True
            )
        ]

    def buildings_worth(self, state: GameState, seat: Seat) -> Money:
        queries, cities = Queries(self.layout, state.travel), self.layout.cities
        return sum(cities[at].level_cost * queries.levels[at] for at in queries.cities_of(seat))

    def show(self, state: GameState, view: GameView) -> None:
        travel, shown = state.travel, view.travel
        shown.players.extend(travel.players[:])
        if travel.HasField("debt"):
            shown.debt.CopyFrom(travel.debt)
        shown.MergeFromString(self._holdings_in(travel).view)

    def show_own(self, table: Seating, seat: Seat, own: Own, *, may_move: bool) -> None:
        state = table.state.travel
        offer = trade.open_offer(state, seat)
        if offer:
            own.game.travel.offer.CopyFrom(offer)
        if not may_move:
            return
        if seat == table.prompt_seat:
            queries, held = Queries(self.layout, state), self._holdings_in(state).by_seat[seat - 1]
            own.MergeFromString(b"".join(choices.answers(queries, seat, held, table.prompt_kind)))
        if offer:
            own.choices.extend(choices.replies(offer, seat, table.prompt_kind))
        elif table.is_human(seat):
            own.MergeFromString(choices.partners(seat, *table.seats_in_play()))

    def involves_others(self, state: GameState) -> bool:
        return bool(state.travel.offers)

    def _holdings_in(self, state: TravelState) -> Holdings:
        last, seats = self._holdings, len(state.players)
        owners, levels = state.owners[:], state.levels[:]
        if not (last and (last.owners, last.levels, len(last.worths)) == (owners, levels, seats)):
            last = self._holdings = Holdings(self.layout, seats, owners, levels)
        return last
