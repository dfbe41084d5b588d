"""What is shown of the deeds and chips. It outlasts most steps, which change none of them."""

from roundtrip.games.game import BANK
from roundtrip.games.highway.layout import SQUARES
from roundtrip.games.highway.queries import Queries
from roundtrip.v1.highway_pb2 import HighwayView
from roundtrip.v1.highway_state_pb2 import HighwayState


def basis(state: HighwayState) -> tuple[object, ...]:
    """All that Holdings depend on."""
    return state.owners, state.chips, state.paid[:], len(state.players)


class Holdings:
    __slots__ = ("basis", "deed_counts", "view", "worths")

    def __init__(self, queries: Queries) -> None:
        layout, owners, chips = queries.layout, queries.owners, queries.chips
        seats = len(queries.state.players)
        tolls, counts, worths = [0] * SQUARES, [0] * SQUARES, [0] * (seats + 1)
        for square, deed in layout.deeds.items():
            if owner := owners[square]:
                counts[square] = count = queries.chip_count(square)
                tolls[square] = deed.tolls[count]
                worths[owner] += deed.price
        for seat, paid in zip(chips, queries.state.paid[:], strict=True):
            if seat:
                worths[seat] += paid
        self.basis = basis(queries.state)
        self.worths = worths[1:]
        self.deed_counts = [owners.count(seat) for seat in range(1, seats + 1)]
        self.view = HighwayView(
            owners=list(owners),
            tolls=tolls,
            chip_counts=counts,
            chips=list(chips),
            route_holders=[queries.holder(route) for route in layout.routes],
            empty_sites=[route.chips_on(chips).count(BANK) for route in layout.routes],
            complete_routes=queries.complete_routes(),
        ).SerializeToString()
