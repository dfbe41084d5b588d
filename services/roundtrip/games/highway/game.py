"""Highway behind the Game interface: which chapter of the rules takes which move."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from roundtrip.games.game import Game, Millis, Money, PromptRule, Score, Seat, Seating, Table
from roundtrip.games.highway import choices, debt, deeds, squares, turn
from roundtrip.games.highway.board import read_board
from roundtrip.games.highway.choices import plain_move
from roundtrip.games.highway.context import Context
from roundtrip.games.highway.holdings import Holdings, basis
from roundtrip.games.highway.layout import GOAL, SQUARES, Layout
from roundtrip.games.highway.queries import Queries
from roundtrip.games.options import CHOICE_SECONDS, STARTING_CASH, starting_cash
from roundtrip.refusal import Refused
from roundtrip.v1.games_pb2 import Board, GameInfo, GameView, Move
from roundtrip.v1.games_state_pb2 import GameState
from roundtrip.v1.highway_pb2 import HighwayBoard
from roundtrip.v1.highway_state_pb2 import HighwayState
from roundtrip.v1.name_pb2 import Name
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_NOT_AN_ANSWER
from roundtrip.v1.table_pb2 import Own

_UNTIMED_MINUTES = 180
"""H28: so that no room runs for ever."""


class Highway(Game):
    info = GameInfo(
        game="highway",
        name=Name(ko="고속도로 게임", en="Highway"),
        least_seats=2,
        most_seats=4,
        options=[
            GameInfo.Option(
                name="victory",
                default_value="timed",
                choices=["timed", "last-standing", "five-routes"],
            ),
            GameInfo.Option(
                name="minutes", default_value="30", least=10, most=120, only_if={"victory": "timed"}
            ),
            GameInfo.Option(
                name="salary", default_value="automatic", choices=["automatic", "claim"]
            ),
            starting_cash(4000),
            CHOICE_SECONDS,
        ],
    )
    prompts: ClassVar[Mapping[str, PromptRule]] = {
        "roll": PromptRule(plain_move("roll")),
        "rest": PromptRule(plain_move("roll")),
        "buy": PromptRule(plain_move("skip")),
        "build": PromptRule(plain_move("skip")),
        "gift": PromptRule(plain_move("skip")),
        "debt": PromptRule(plain_move("auto_sell"), limit_ms=30_000),
        "salary": PromptRule(plain_move("skip")),
    }
    read_board = staticmethod(read_board)

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self.layout = Layout(board.data.highway)
        self._holdings: Holdings | None = None
        self.kept_cards = frozenset(
            index
            for index, card in enumerate(board.data.highway.cards)
            if card.effect == HighwayBoard.EFFECT_PASS
        )

    def board_defaults(self) -> Mapping[str, str]:
        return {STARTING_CASH: str(self.layout.data.starting_cash)}

    def set_up(self, state: GameState, seats: int, options: Mapping[str, str]) -> Millis:
        cash = int(options.get(STARTING_CASH, self.layout.data.starting_cash))
        highway, sites = state.highway, len(self.layout.sites)
        for _ in range(seats):
            highway.players.add(cash=cash)
        highway.owners, highway.chips = bytes(SQUARES), bytes(sites)
        highway.paid.extend([0] * sites)
        highway.salary_is_claimed = options["salary"] == "claim"
        highway.goal = GOAL if options["victory"] == "five-routes" else 0
        is_timed = options["victory"] == "timed"
        return (int(options["minutes"]) if is_timed else _UNTIMED_MINUTES) * 60_000

    def open_turn(self, table: Table, seat: Seat) -> None:
        highway = table.state.highway
        highway.doubles, highway.rolls_again = 0, False
        table.ask("rest" if highway.players[seat - 1].resting else "roll")

    def answer(self, table: Table, seat: Seat, move: Move) -> None:
        ctx, highway = Context(self.layout, table, seat), move.highway
        match table.prompt_kind, highway.WhichOneof("kind"):
            case "roll", "roll":
                squares.roll(ctx)
            case "rest", "roll":
                squares.roll_to_leave(ctx)
            case "rest", "skip":
                squares.stay(ctx)
            case "buy", "buy":
                deeds.buy(ctx)
            case "build", "build":
                deeds.build(ctx, highway.build.count)
            case "gift", "place":
                deeds.place(ctx, highway.place.site)
            case "buy" | "build" | "gift", "skip":
                turn.carry_on(ctx)
            case "debt", "sell":
                kept = deeds.check_sale(ctx, highway.sell.square, highway.sell.keep)
                debt.sell(ctx, highway.sell.square, kept)
            case "debt", "auto_sell":
                debt.auto_sell(ctx)
            case "salary", "skip":
                turn.forfeit_salary(ctx)
            case _, "claim":
                turn.claim_salary(ctx)
            case prompt, _:
                raise Refused(REFUSAL_CODE_NOT_AN_ANSWER, prompt=prompt)

    def scores(self, state: GameState) -> Sequence[Score]:
        """H29."""
        highway = state.highway
        holdings = self._holdings_in(highway)
        return [
            Score((cash := player.cash) + worth, cash, deeds)
            for player, worth, deeds in zip(
                highway.players[:], holdings.worths, holdings.deed_counts, strict=True
            )
        ]

    def buildings_worth(self, state: GameState, seat: Seat) -> Money:
        sites = Queries(self.layout, state.highway).chips_of(seat)
        return sum(state.highway.paid[site] for site in sites)

    def show(self, state: GameState, view: GameView) -> None:
        highway, shown = state.highway, view.highway
        shown.MergeFromString(self._holdings_in(highway).view)
        shown.players.extend(highway.players[:])
        shown.goal, shown.fund = highway.goal, highway.fund
        shown.unclaimed, shown.doubles = highway.unclaimed, highway.doubles
        if highway.HasField("debt"):
            shown.debt.CopyFrom(highway.debt)

    def show_own(self, table: Seating, seat: Seat, own: Own, *, may_move: bool) -> None:
        if may_move and seat == table.prompt_seat:
            queries = Queries(self.layout, table.state.highway)
            own.choices.extend(choices.answers(queries, seat, table.prompt_kind))

    def involves_others(self, state: GameState) -> bool:
        return False

    def _holdings_in(self, state: HighwayState) -> Holdings:
        if not (self._holdings and self._holdings.basis == basis(state)):
            self._holdings = Holdings(Queries(self.layout, state))
        return self._holdings
