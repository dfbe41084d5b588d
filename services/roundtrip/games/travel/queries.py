"""Who owns what, and what it earns and is worth."""

from roundtrip.games.game import Money, Seat, Square
from roundtrip.games.travel.board import City, Layout
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.travel_pb2 import TravelPlayer
from roundtrip.v1.travel_state_pb2 import TravelState


class Queries:
    """Reads a game's state against its board."""

    def __init__(self, layout: Layout, state: TravelState) -> None:
        self.layout = layout
        self.state = state
        self.players = state.players
        self.owners = state.owners
        self.levels = state.levels

    def player(self, seat: Seat) -> TravelPlayer:
        return self.players[seat - 1]

    def cities_of(self, seat: Seat) -> list[Square]:
        return [square for square, owner in enumerate(self.owners[:]) if owner == seat]

    def is_monopoly(self, square: Square, owner: Seat) -> bool:
        return self.layout.cities[square].is_monopoly(self.owners, owner)

    def toll(self, square: Square) -> Money:
        owner = self.owners[square]
        return self.toll_at(square, owner, self.levels[square]) if owner else 0

    def toll_at(self, square: Square, owner: Seat, level: int) -> Money:
        """The city's toll if it were this seat's, at this level."""
        return self.layout.cities[square].toll(level, self.is_monopoly(square, owner))

    def sale(self, square: Square) -> Money:
        return self.layout.cities[square].sale(self.levels[square])

    def sale_of_everything(self, seat: Seat) -> Money:
        cities = self.layout.cities
        return sum(
            cities[square].land_sale + cities[square].level_sale * self.levels[square]
            for square in self.cities_of(seat)
        )

    def require_city(self, square: Square) -> City:
        if square not in self.layout.cities:
            raise Refused(codes.REFUSAL_CODE_NOT_A_CITY)
        return self.layout.cities[square]

    def require_own_city(self, seat: Seat, square: Square) -> City:
        city = self.require_city(square)
        if self.owners[square] != seat:
            raise Refused(codes.REFUSAL_CODE_NOT_OWNER, seat=seat, square=square)
        return city

    def require_cash(self, seat: Seat, needed: Money) -> None:
        if (cash := self.player(seat).cash) < needed:
            raise Refused(codes.REFUSAL_CODE_NOT_ENOUGH_CASH, seat=seat, needed=needed, cash=cash)
