"""Travel's board: reading and checking its file, and looking things up on it."""

from collections.abc import Sequence
from dataclasses import dataclass

from roundtrip.games.boards import own_name, parse, require, require_money, require_unique, seal
from roundtrip.games.game import Money, Seat, Square
from roundtrip.v1.games_pb2 import Board, GameBoard
from roundtrip.v1.travel_pb2 import TravelBoard

SQUARES = 32
START: Square = 0
TOP_LEVEL = 3


@dataclass(frozen=True, slots=True, eq=False)
class City:
    square: Square
    price: Money
    tolls: tuple[Money, ...]
    monopoly_toll: Money
    level_cost: Money
    land_sale: Money
    level_sale: Money
    group: tuple[Square, ...]
    """The squares of its group, its own among them."""

    def is_monopoly(self, owners: Sequence[Seat], owner: Seat) -> bool:
        """Whether the rest of its group is this seat's."""
        for at in self.group:  # noqa: SIM110
            if owners[at] != owner and at != self.square:
                return False
        return True

    def toll(self, level: int, is_monopoly: bool) -> Money:
        """T9, T10."""
        return self.monopoly_toll if is_monopoly and level == 0 else self.tolls[level]

    def sale(self, level: int) -> Money:
        """T11: what selling its top level, or else its land, fetches."""
        return self.level_sale if level else self.land_sale


class Layout:
    """A board as plain values, which are quicker to read than its message."""

    def __init__(self, data: TravelBoard) -> None:
        self.data = data
        self.kinds = tuple(square.kind for square in data.squares)
        self.cities: dict[Square, City] = {}
        groups = {group.id: group for group in data.groups}
        for number, square in enumerate(data.squares):
            if square.kind == TravelBoard.KIND_CITY:
                group = groups[square.group]
                self.cities[number] = City(
                    number,
                    group.price,
                    tuple(group.tolls),
                    group.monopoly_toll,
                    group.level_cost,
                    group.land_sale,
                    group.level_sale,
                    tuple(at for at, other in enumerate(data.squares) if other.group == group.id),
                )

    def mean_price(self) -> float:
        """The board's scale of money. Where there is no city, the salary gives it."""
        prices = [city.price for city in self.cities.values()] or [self.data.salary]
        return sum(prices) / len(prices)


def read_board(text: str) -> Board:
    data = parse(text, TravelBoard())
    for field in ("starting_cash", "salary", "island_fee", "fare"):
        require_money(field, getattr(data, field))
    _check_groups(data)
    _check_squares(data)
    _check_cards(data)
    return seal(
        Board(game="travel", cards=[card.id for card in data.cards], data=GameBoard(travel=data)),
        [
            *own_name(data.name),
            *((f"square.{number}", square.name) for number, square in enumerate(data.squares)),
            *((f"group.{group.id}", group.name) for group in data.groups),
            *((f"card.{card.id}", card.name) for card in data.cards),
        ],
    )


def _check_groups(data: TravelBoard) -> None:
    require_unique("groups", (group.id for group in data.groups))
    for group in data.groups:
        entry = f"group {group.id}"
        require(len(group.tolls) == TOP_LEVEL + 1, entry, "needs a toll for each of four levels")
        require_money(entry, group.price, group.monopoly_toll, *group.tolls)
        require_money(entry, group.level_cost, group.land_sale, group.level_sale)


def _check_squares(data: TravelBoard) -> None:
    kinds = [square.kind for square in data.squares]
    require(len(kinds) == SQUARES, "squares", f"must number {SQUARES}, not {len(kinds)}")
    require(kinds[START] == TravelBoard.KIND_START, "square 0", "must be Start")
    for kind in (TravelBoard.KIND_START, TravelBoard.KIND_ISLAND, TravelBoard.KIND_TRAVEL):
        require(kinds.count(kind) == 1, "squares", f"must have one {TravelBoard.Kind.Name(kind)}")
    groups = {group.id for group in data.groups}
    for number, square in enumerate(data.squares):
        entry = f"square {number}"
        require(square.kind in TravelBoard.Kind.values()[1:], entry, "needs a kind")
        if square.kind == TravelBoard.KIND_CITY:
            require(square.group in groups, entry, f"is in no known group: {square.group!r}")
        else:
            require(not square.group, entry, "is no city, so it has no group")
        if square.kind in (TravelBoard.KIND_TAX, TravelBoard.KIND_BONUS):
            require_money(entry, square.amount)


def _check_cards(data: TravelBoard) -> None:
    require_unique("cards", (card.id for card in data.cards))
    discarded = any(card.effect != TravelBoard.EFFECT_PASS for card in data.cards)
    require(discarded, "cards", "must include one that is not kept")
    for card in data.cards:
        entry = f"card {card.id}"
        require(card.effect in TravelBoard.Effect.values()[1:], entry, "needs an effect")
        if card.effect == TravelBoard.EFFECT_WALK:
            require(0 < abs(card.value) < SQUARES, entry, "must walk less than one lap")
        elif card.effect == TravelBoard.EFFECT_JUMP:
            require(0 <= card.value < SQUARES, entry, "must jump to a square of the board")
        elif card.effect != TravelBoard.EFFECT_PASS:
            require_money(entry, card.value)
