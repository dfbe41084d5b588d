"""Who owns what, and what it earns and is worth."""

from roundtrip.games.game import Money, Score, Seat, Square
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
        self.owners = state.owners
        self.levels = state.levels

    def player(self, seat: Seat) -> TravelPlayer:
        return self.state.players[seat - 1]

    def cities_of(self, seat: Seat) -> list[Square]:
        return [square for square, owner in enumerate(self.owners[:]) if owner == seat]

    def is_monopoly(self, square: Square, owner: Seat) -> bool:
        """Whether the rest of the city's group is this seat's."""
        owners = self.owners
        for at in self.layout.cities[square].group:
            if at != square and owners[at] != owner:
                return False
        return True

    def toll(self, square: Square) -> Money:
        owner = self.owners[square]
        return self.toll_at(square, owner, self.levels[square]) if owner else 0

    def toll_at(self, square: Square, owner: Seat, level: int) -> Money:
        """T9, T10: the city's toll if it were this seat's, at this level."""
        city = self.layout.cities[square]
        if level == 0 and self.is_monopoly(square, owner):
            return city.monopoly_toll
        return city.tolls[level]

    def sale(self, square: Square) -> Money:
        """T11: what selling the city's top level, or else its land, fetches."""
        city = self.layout.cities[square]
        return city.level_sale if self.levels[square] else city.land_sale

    def sale_of_everything(self, seat: Seat) -> Money:
        cities = self.layout.cities
        return sum(
            cities[square].land_sale + cities[square].level_sale * self.levels[square]
            for square in self.cities_of(seat)
        )

    def scores(self) -> list[Score]:
        """T35."""
        players = self.state.players[:]
        values, counts = [0] * len(players), [0] * len(players)
        owners, levels = self.owners[:], self.levels[:]
        for square, city in self.layout.cities.items():
            if owner := owners[square]:
                values[owner - 1] += city.price + city.level_cost * levels[square]
                counts[owner - 1] += 1
        return [
            Score(player.cash + value, player.cash, count)
            for player, value, count in zip(players, values, counts, strict=True)
        ]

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
