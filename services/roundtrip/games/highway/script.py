"""Highway's words in a game script."""

from roundtrip.games.dialect import Comparison, Dialect, Unreadable, Words, seat_name
from roundtrip.games.game import Game, Seat, Seating, Square
from roundtrip.games.highway.choices import plain_move
from roundtrip.games.highway.layout import SQUARES, Layout, Site
from roundtrip.games.highway.queries import Queries, marked
from roundtrip.games.highway.squares import RESTING_TURNS
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.games_state_pb2 import GameState
from roundtrip.v1.highway_pb2 import HighwayMove, HighwayPlayer

_PLAIN = ("roll", "skip", "buy", "auto-sell", "claim")
_TRADING = ("offer", "accept", "decline", "cancel")
"""Every script has these words. Highway has no trading (H10), so it refuses them."""


class HighwayDialect(Dialect):
    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._layout = Layout(game.board.data.highway)

    def place(self, state: GameState, seat: Seat, words: Words) -> None:
        highway = state.highway
        if seat:
            self._place_player(highway.players[seat - 1], words)
            return
        match words.one_of(("deed", "chip", "fund")):
            case "deed":
                highway.owners = marked(highway.owners, [self._deed(words)], words.seat())
            case "chip":
                site = self._site(words)
                highway.chips = marked(highway.chips, [site], words.seat())
                highway.paid[site] = words.within(0, 1_000_000)
            case _:
                highway.fund = words.cash()

    def move(self, table: Seating, seat: Seat, words: Words) -> Move:
        move = HighwayMove()
        match word := words.one_of((*_PLAIN, "build", "place", "sell", *_TRADING)):
            case "build":
                move.build.count = words.number()
            case "place":
                move.place.site = _site_name(words.word("a site"))
            case "sell":
                move.sell.square = words.number()
                if keep := words.terms(("keep",)).get("keep"):
                    move.sell.keep.extend(_site_name(name) for name in keep.split(","))
            case "offer":
                words.offer()
            case _ if word in _PLAIN:
                return plain_move(word.replace("-", "_"))
        return Move(highway=move)

    def compare(self, state: GameState, seat: Seat, words: Words) -> Comparison:
        queries = Queries(self._layout, state.highway)
        if seat:
            player = queries.player(seat)
            figures = {"cash": player.cash, "at": player.square, "passes": player.passes}
            found = figures[words.one_of(figures)]
            return words.within(), found
        match words.one_of(("deed", "chip", "toll", "fund", "trade")):
            case "deed":
                owner = queries.owners[self._deed(words)]
                return seat_name(words.owner()), seat_name(owner)
            case "chip":
                owner = queries.chips[self._site(words)]
                return seat_name(words.owner()), seat_name(owner)
            case "toll":
                toll = queries.toll(words.within(0, SQUARES - 1))
                return words.within(), toll
            case "fund":
                return words.within(), state.highway.fund
            case _:
                words.seat()
                return seat_name(words.owner()), seat_name(0)

    def _place_player(self, player: HighwayPlayer, words: Words) -> None:
        match words.one_of(("cash", "passes", "at", "resting")):
            case "cash":
                player.cash = words.cash()
            case "passes":
                player.passes = words.passes()
            case "at":
                player.square, player.resting = words.within(0, SQUARES - 1), 0
            case _:
                player.square = self._layout.rest_area
                player.resting = words.within(1, RESTING_TURNS)

    def _deed(self, words: Words) -> Square:
        if (square := words.number()) not in self._layout.deeds:
            raise Unreadable(f"square {square} is not a deed")
        return square

    def _site(self, words: Words) -> Site:
        if (name := words.word("a site")) not in self._layout.sites:
            raise Unreadable(f"{name!r} is not a site")
        return self._layout.sites[name]


def _site_name(word: str) -> str:
    """A command's argument: anything shaped like a site's id, for the rules to judge."""
    if not word.replace("-", "").replace("_", "").isalnum():
        raise Unreadable(f"{word!r} is not the name of a site")
    return word
