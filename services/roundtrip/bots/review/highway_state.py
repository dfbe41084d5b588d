"""Highway's state from its views, and from the events that say what each chip cost."""

from collections.abc import Iterable

from roundtrip.bots.review.state_reader import MOST_CASH, StateReader, require
from roundtrip.games.game import Money, Seat
from roundtrip.games.highway.layout import SQUARES, Layout
from roundtrip.games.highway.queries import Queries
from roundtrip.games.highway.squares import RESTING_TURNS
from roundtrip.v1.games_pb2 import Board, GameView
from roundtrip.v1.games_state_pb2 import GameState
from roundtrip.v1.table_pb2 import Event

_MOST_DOUBLES = 3


class HighwayReader(StateReader):
    def __init__(self, board: Board, state: GameState) -> None:
        super().__init__(state)
        self._layout = Layout(board.data.highway)
        self._cards = len(board.cards)
        self._map: tuple[list[int], list[int]] | None = None

    def follow(self, event: Event) -> None:
        state = self.state.highway
        match event.WhichOneof("kind"):
            case "turn_began":
                state.rolls_again = False
            case "rolled":
                state.rolls_again = event.rolled.first == event.rolled.second
            case "game":
                own = event.game.highway
                match own.WhichOneof("kind"):
                    case "rested":
                        state.rolls_again = False
                    case "built":
                        require(own.built.square in self._layout.deeds, "built")
                        self._pay(own.built.sites, self._layout.deeds[own.built.square].site_cost)

    def winner(self, mover: Seat) -> Seat:
        return Queries(self._layout, self.state.highway).winner(mover)

    def read(self, view: GameView, prompt_seat: Seat, prompt_kind: str) -> None:
        shown, state = view.highway, self.state.highway
        seats = len(state.players)
        require(len(shown.players) == seats, "players")
        for player, seen in zip(state.players[:], shown.players[:], strict=True):
            require(0 <= seen.square < SQUARES, "square")
            require(0 <= seen.cash <= MOST_CASH, "cash")
            require(seen.passes <= self._cards, "passes")
            require(seen.resting <= RESTING_TURNS, "resting")
            player.CopyFrom(seen)
        if (seen_map := (shown.owners[:], shown.chips[:])) != self._map:
            self._map = seen_map
            self._read_map(*seen_map)
        require(0 <= shown.fund <= MOST_CASH and 0 <= shown.unclaimed <= MOST_CASH, "cash")
        require(shown.doubles <= _MOST_DOUBLES, "doubles")
        require(shown.goal == state.goal, "goal")
        state.fund, state.unclaimed, state.doubles = shown.fund, shown.unclaimed, shown.doubles
        state.ClearField("debt")
        if prompt_kind == "debt":
            debt, cash = shown.debt, state.players[prompt_seat - 1].cash
            means = cash + Queries(self._layout, state).sale_of_everything(prompt_seat)
            require(cash < debt.amount <= means and debt.creditor <= seats, "debt")
            state.debt.CopyFrom(debt)
        elif prompt_kind in ("buy", "build"):
            deed = self._layout.deeds.get(state.players[prompt_seat - 1].square)
            require(deed and (deed.route or prompt_kind == "buy"), "prompt")

    def _read_map(self, owners: list[int], chips: list[int]) -> None:
        state, deeds = self.state.highway, self._layout.deeds
        seats = len(state.players)
        require(len(owners) == SQUARES and max(owners) <= seats, "owners")
        require(all(square in deeds for square, owner in enumerate(owners) if owner), "owners")
        require(len(chips) == len(state.chips) and max(chips) <= seats, "chips")
        state.owners, state.chips = bytes(owners), bytes(chips)
        state.paid[:] = [chip and paid for chip, paid in zip(chips, state.paid[:], strict=True)]

    def _pay(self, sites: Iterable[str], cost: Money) -> None:
        for name in sites:
            require(name in self._layout.sites, "built")
            self.state.highway.paid[self._layout.sites[name]] = cost
