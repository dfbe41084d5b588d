"""One step of Travel in progress: the context (`ctx`) that every rule works on."""

from collections.abc import Iterable

from roundtrip.games.game import BANK, Money, Seat, Table
from roundtrip.games.travel.board import Layout
from roundtrip.games.travel.queries import Queries
from roundtrip.v1.games_pb2 import GameEvent
from roundtrip.v1.travel_pb2 import TravelEvent

TRADING_PROMPTS = frozenset({"roll", "island", "travel", "build"})
"""T12, T29: those at which a player may sell freely, and a trade may be accepted."""


class Context(Queries):
    def __init__(self, layout: Layout, table: Table) -> None:
        super().__init__(layout, table.state.travel)
        self.table = table

    def tell(self, event: TravelEvent, only: Iterable[Seat] | None = None) -> None:
        self.table.tell(GameEvent(travel=event), only)

    def pay(self, payer: Seat, payee: Seat, amount: Money, reason: str) -> None:
        """Refuses if the payer lacks the cash."""
        if payer != BANK:
            self.require_cash(payer, amount)
            self.player(payer).cash -= amount
        if payee != BANK:
            self.player(payee).cash += amount
        self.table.paid(payer, payee, amount, reason)
