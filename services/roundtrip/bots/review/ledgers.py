"""Money, tokens and property as the public events move them, to hold each view against."""

from abc import ABC, abstractmethod

from roundtrip.bots.review.state_reader import require
from roundtrip.games.game import BANK, Money, Seat, Square
from roundtrip.games.highway.debt import DONATION
from roundtrip.v1.games_pb2 import Board
from roundtrip.v1.games_state_pb2 import GameState
from roundtrip.v1.highway_pb2 import HighwayEvent, HighwayPlayer
from roundtrip.v1.table_pb2 import Event
from roundtrip.v1.travel_pb2 import TravelEvent, TravelPlayer

_Players = list[TravelPlayer] | list[HighwayPlayer]


class Ledger(ABC):
    """Starts from a game's opening. Its methods raise Impossible.

    The seats in an event that all games have must have been checked.
    """

    def __init__(self, players: _Players, owners: list[Seat]) -> None:
        self._cash: list[Money] = [player.cash for player in players]
        self._squares: list[Square] = [player.square for player in players]
        self._owners = owners

    def follow(self, event: Event) -> None:
        match event.WhichOneof("kind"):
            case "paid":
                self._pay(event.paid)
            case "walked" | "jumped" as kind:
                moved = getattr(event, kind)
                self._squares[moved.seat - 1] = moved.square
            case "went_bankrupt":
                self._clear(event.went_bankrupt.seat)
            case "game":
                self._follow_own(event)

    @abstractmethod
    def check(self, state: GameState, is_aside: bool) -> None:
        """After an update's events. `is_aside` says that it left the prompt open."""

    @abstractmethod
    def _follow_own(self, event: Event) -> None: ...

    @abstractmethod
    def _clear(self, bankrupt: Seat) -> None: ...

    def _pay(self, paid: Event.Paid) -> None:
        if paid.payer != BANK:
            self._cash[paid.payer - 1] -= paid.amount
        if paid.payee != BANK:
            self._cash[paid.payee - 1] += paid.amount

    def _hand_over(self, square: Square, giver: Seat, taker: Seat) -> None:
        self._require_owner(square, giver)
        self._owners[square] = taker

    def _require_owner(self, square: Square, seat: Seat) -> None:
        require(0 <= square < len(self._owners) and self._owners[square] == seat, "owners")

    def _check_shared(self, players: _Players, owners: list[Seat]) -> None:
        require([player.cash for player in players] == self._cash, "cash")
        require([player.square for player in players] == self._squares, "square")
        require(owners == self._owners, "owners")


class TravelLedger(Ledger):
    def __init__(self, _board: Board, opening: GameState) -> None:
        super().__init__(opening.travel.players[:], opening.travel.owners[:])
        self._levels = opening.travel.levels[:]
        self._parties: set[Seat] = set()
        """Of the update's trade. The first release does not name those of one in cash alone."""

    def check(self, state: GameState, is_aside: bool) -> None:
        players = state.travel.players[:]
        if is_aside:
            self._take_traded_cash([player.cash for player in players])
        self._parties = set()
        self._check_shared(players, state.travel.owners[:])
        require(state.travel.levels[:] == self._levels, "levels")

    def _take_traded_cash(self, cash: list[Money]) -> None:
        """No public event has a trade's cash. What one party gives, the other must get."""
        pairs = enumerate(zip(self._cash, cash, strict=True), 1)
        changed = {seat for seat, (old, new) in pairs if old != new}
        if len(changed | self._parties) == 2 and sum(cash) == sum(self._cash):
            self._cash = cash

    def _follow_own(self, event: Event) -> None:
        own = event.game.travel
        match own.WhichOneof("kind"):
            case "bought":
                self._hand_over(own.bought.square, BANK, own.bought.seat)
            case "sold_land":
                self._hand_over(own.sold_land.square, own.sold_land.seat, BANK)
            case "built" | "sold_level" as kind:
                city: TravelEvent.City = getattr(own, kind)
                self._require_owner(city.square, city.seat)
                self._levels[city.square] = city.level
            case "traded":
                self._hand_over(own.traded.square, own.traded.giver, own.traded.taker)
                self._parties |= {own.traded.giver, own.traded.taker}
            case "dealt":
                self._parties |= {own.dealt.proposer, own.dealt.receiver}

    def _clear(self, bankrupt: Seat) -> None:
        for square, owner in enumerate(self._owners):
            if owner == bankrupt:
                self._owners[square], self._levels[square] = BANK, 0


class HighwayLedger(Ledger):
    def __init__(self, board: Board, opening: GameState) -> None:
        highway = opening.highway
        super().__init__(highway.players[:], list(highway.owners))
        self._sites = {site.id: index for index, site in enumerate(board.data.highway.sites)}
        self._chips = list(highway.chips)
        self._fund, self._unclaimed = highway.fund, highway.unclaimed

    def follow(self, event: Event) -> None:
        super().follow(event)
        if event.HasField("ended"):  # Five routes win before the salary is claimed.
            self._unclaimed = 0

    def check(self, state: GameState, is_aside: bool) -> None:
        highway = state.highway
        self._check_shared(highway.players[:], list(highway.owners))
        require(list(highway.chips) == self._chips, "chips")
        require(highway.fund == self._fund, "fund")
        require(highway.unclaimed == self._unclaimed, "unclaimed")

    def _pay(self, paid: Event.Paid) -> None:
        super()._pay(paid)
        if paid.reason in (DONATION, "last_donation"):
            self._fund += paid.amount
        elif paid.reason == "scholarship":
            self._fund -= paid.amount
        elif paid.reason == "salary" and self._unclaimed:
            self._unclaimed -= paid.amount

    def _follow_own(self, event: Event) -> None:
        own = event.game.highway
        match own.WhichOneof("kind"):
            case "bought":
                self._hand_over(own.bought.square, BANK, own.bought.seat)
            case "sold":
                self._hand_over(own.sold.square, own.sold.seat, BANK)
                self._move_chips(own.sold, own.sold.seat, BANK)
            case "built" | "placed" as kind:
                chips = getattr(own, kind)
                self._move_chips(chips, BANK, chips.seat)
            case "earned":
                self._unclaimed += own.earned.amount
            case "forfeited":
                self._unclaimed -= own.forfeited.amount

    def _move_chips(
        self, chips: HighwayEvent.Deed | HighwayEvent.Chips, giver: Seat, taker: Seat
    ) -> None:
        for name in chips.sites:
            require(name in self._sites and self._chips[self._sites[name]] == giver, "chips")
            self._chips[self._sites[name]] = taker

    def _clear(self, bankrupt: Seat) -> None:
        self._chips = [BANK if seat == bankrupt else seat for seat in self._chips]
