"""Travel's state from its views, which lack only the private offers."""

from roundtrip.bots.review.state_reader import MOST_CASH, StateReader, require
from roundtrip.games.game import BANK, Seat
from roundtrip.games.travel.board import SQUARES, TOP_LEVEL, Layout
from roundtrip.games.travel.island import MOST_FAILED_ROLLS
from roundtrip.games.travel.queries import Queries
from roundtrip.v1.games_pb2 import Board, GameView
from roundtrip.v1.games_state_pb2 import GameState
from roundtrip.v1.table_pb2 import Event
from roundtrip.v1.travel_pb2 import TravelView


class TravelReader(StateReader):
    def __init__(self, board: Board, state: GameState) -> None:
        super().__init__(state)
        self._layout = Layout(board.data.travel)
        self._cards = len(board.cards)
        self._cities: list[TravelView.City] = []

    def follow(self, event: Event) -> None:
        own, seats = event.game.travel, range(1, len(self.state.travel.players) + 1)
        match own.WhichOneof("kind"):
            case "dealt":
                require(own.dealt.proposer in seats and own.dealt.receiver in seats, "seat")
            case "traded":
                require(own.traded.giver in seats and own.traded.taker in seats, "seat")

    def read(self, view: GameView, prompt_seat: Seat, prompt_kind: str) -> None:
        shown, state = view.travel, self.state.travel
        seats = len(state.players)
        require(len(shown.players) == seats, "players")
        for player, seen in zip(state.players[:], shown.players[:], strict=True):
            require(0 <= seen.square < SQUARES, "square")
            require(0 <= seen.cash <= MOST_CASH, "cash")
            require(seen.passes <= self._cards, "passes")
            require(seen.failed_rolls <= MOST_FAILED_ROLLS, "failed_rolls")
            player.CopyFrom(seen)
        if (cities := shown.cities[:]) != self._cities:
            self._cities = cities
            owners, levels = [BANK] * SQUARES, [0] * SQUARES
            for city in cities:
                require(city.square in self._layout.cities and not owners[city.square], "cities")
                require(1 <= city.owner <= seats and 0 <= city.level <= TOP_LEVEL, "cities")
                owners[city.square], levels[city.square] = city.owner, city.level
            state.owners[:], state.levels[:] = owners, levels
        state.ClearField("debt")
        if prompt_kind == "debt":
            debt, cash = shown.debt, state.players[prompt_seat - 1].cash
            means = cash + Queries(self._layout, state).sale_of_everything(prompt_seat)
            require(cash < debt.amount <= means and debt.creditor <= seats, "debt")
            state.debt.CopyFrom(debt)
        elif prompt_kind == "buy":
            require(state.players[prompt_seat - 1].square in self._layout.cities, "prompt")
