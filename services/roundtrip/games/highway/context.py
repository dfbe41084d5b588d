"""One step of Highway in progress: the context (`ctx`) that every rule works on."""

from collections.abc import Sequence

from roundtrip.games.game import BANK, Money, Seat, Square, Table
from roundtrip.games.highway.layout import Layout, Site
from roundtrip.games.highway.queries import Queries, marked
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.games_pb2 import GameEvent
from roundtrip.v1.highway_pb2 import HighwayEvent


class Context(Queries):
    """Only the seat whose turn it is ever acts in Highway, so that seat is the `mover`."""

    def __init__(self, layout: Layout, table: Table, seat: Seat) -> None:
        super().__init__(layout, table.state.highway)
        self.table = table
        self.seat = seat
        self.mover = self.player(seat)

    def tell(self, event: HighwayEvent) -> None:
        self.table.tell(GameEvent(highway=event))

    def set_deeds(self, squares: Sequence[Square], seat: Seat) -> None:
        self.owners = self.state.owners = marked(self.owners, squares, seat)

    def set_chips(self, sites: Sequence[Site], seat: Seat, paid: Money = 0) -> None:
        self.chips = self.state.chips = marked(self.chips, sites, seat)
        for site in sites:
            self.state.paid[site] = paid

    def require_site(self, name: str) -> Site:
        if name not in self.layout.sites:
            raise Refused(codes.REFUSAL_CODE_NO_SUCH_SITE)
        return self.layout.sites[name]

    def receive(self, amount: Money, reason: str) -> None:
        self.mover.cash += amount
        self.table.paid(BANK, self.seat, amount, reason)

    def pay(self, payee: Seat, amount: Money, reason: str) -> None:
        """Refuses if the mover lacks the means."""
        self.claim_if_short(amount)
        if (cash := self.mover.cash) < amount:
            code = codes.REFUSAL_CODE_NOT_ENOUGH_CASH
            raise Refused(code, seat=self.seat, needed=amount, cash=cash)
        self.mover.cash -= amount
        if payee != BANK:
            self.player(payee).cash += amount
        self.table.paid(self.seat, payee, amount, reason)

    def claim(self) -> None:
        self.receive(self.state.unclaimed, "salary")
        self.state.unclaimed = 0

    def claim_if_short(self, amount: Money) -> None:
        """H9."""
        if self.mover.cash < amount:
            self.claim()
