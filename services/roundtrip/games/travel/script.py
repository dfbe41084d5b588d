"""Travel's words in a game script."""

from roundtrip.games.dialect import Comparison, Dialect, Unreadable, Words, seat_name
from roundtrip.games.game import Game, Seat, Seating, Square
from roundtrip.games.travel.board import SQUARES, TOP_LEVEL, Layout
from roundtrip.games.travel.choices import plain_move
from roundtrip.games.travel.island import MOST_FAILED_ROLLS
from roundtrip.games.travel.queries import Queries
from roundtrip.games.travel.trade import open_offer
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.games_state_pb2 import GameState
from roundtrip.v1.travel_pb2 import TravelBoard, TravelMove, TravelPlayer, TravelTerms

_PLAIN = ("roll", "skip", "buy", "auto-sell", "pay", "use-pass")
_REPLIES = ("accept", "decline", "cancel")


class TravelDialect(Dialect):
    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._layout = Layout(game.board.data.travel)

    def place(self, state: GameState, seat: Seat, words: Words) -> None:
        if seat:
            self._place_player(state.travel.players[seat - 1], words)
            return
        words.one_of(("city",))
        square = self._city(words)
        state.travel.owners[square] = words.seat()
        state.travel.levels[square] = words.within(0, TOP_LEVEL)

    def move(self, table: Seating, seat: Seat, words: Words) -> Move:
        move = Move()
        match word := words.one_of((*_PLAIN, "build", "sell", "fly", "offer", *_REPLIES)):
            case "build":
                move.travel.build.square = words.number()
                move.travel.build.level = words.number()
            case "sell" | "fly":
                getattr(move.travel, word).square = words.number()
            case "offer":
                move.travel.offer.CopyFrom(_offer(words))
            case _ if word in _REPLIES:
                offer = open_offer(table.state.travel, seat)
                getattr(move.travel, word).offer = offer.id if offer else 0
            case _:
                return plain_move(word.replace("-", "_"))
        return move

    def compare(self, state: GameState, seat: Seat, words: Words) -> Comparison:
        queries = Queries(self._layout, state.travel)
        if seat:
            player = queries.player(seat)
            figures = {"cash": player.cash, "at": player.square, "passes": player.passes}
            found = figures[words.one_of(figures)]
            return words.within(), found
        match words.one_of(("city", "toll", "trade")):
            case "city":
                square = self._city(words)
                owner = words.owner()
                expected = _holding(owner, words.within(0, TOP_LEVEL) if owner else 0)
                return expected, _holding(queries.owners[square], queries.levels[square])
            case "toll":
                square = words.within(0, SQUARES - 1)
                return words.within(), queries.toll(square)
            case _:
                proposer, receiver = words.seat(), words.owner()
                offer = open_offer(state.travel, proposer)
                actual = _trade(offer.proposer, offer.receiver) if offer else _trade(0, 0)
                return _trade(proposer, receiver), actual

    def _place_player(self, player: TravelPlayer, words: Words) -> None:
        word = words.one_of(("cash", "passes", "at", "stranded", "may-fly"))
        if word == "cash":
            player.cash = words.cash()
        elif word == "passes":
            player.passes = words.passes()
        else:
            player.stranded, player.may_fly = word == "stranded", word == "may-fly"
            player.failed_rolls = words.within(0, MOST_FAILED_ROLLS) if player.stranded else 0
            if word == "at":
                player.square = words.within(0, SQUARES - 1)
            else:
                corner = TravelBoard.KIND_ISLAND if player.stranded else TravelBoard.KIND_TRAVEL
                player.square = self._layout.kinds.index(corner)

    def _city(self, words: Words) -> Square:
        if (square := words.number()) not in self._layout.cities:
            raise Unreadable(f"square {square} is not a city")
        return square


def _offer(words: Words) -> TravelMove.Offer:
    receiver, give_cash, give, take_cash, take = words.offer()
    terms = TravelTerms(give_cash=give_cash, give=give, take_cash=take_cash, take=take)
    return TravelMove.Offer(receiver=receiver, terms=terms)


def _holding(owner: Seat, level: int) -> str:
    return f"{seat_name(owner)} at level {level}" if owner else "none"


def _trade(proposer: Seat, receiver: Seat) -> str:
    return f"an offer from P{proposer} to P{receiver}" if receiver else "none"
