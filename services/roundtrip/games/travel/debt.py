"""What must be paid, and what happens when it cannot be (T24 to T26)."""

from roundtrip.games.game import BANK, Money, Seat, Square
from roundtrip.games.travel import cities
from roundtrip.games.travel.play import Play
from roundtrip.v1.travel_pb2 import TravelDebt, TravelEvent, TravelPlayer


def charge(play: Play, seat: Seat, creditor: Seat, amount: Money, reason: str) -> None:
    cash = play.player(seat).cash
    if cash >= amount:
        play.pay(seat, creditor, amount, reason)
        cities.offer_build(play, seat)
    elif cash + play.sale_of_everything(seat) >= amount:
        play.state.debt.CopyFrom(TravelDebt(amount=amount, creditor=creditor, reason=reason))
        play.tell(TravelEvent(indebted=TravelEvent.Indebted(seat=seat, amount=amount)))
        play.table.ask("debt")
    else:
        _go_bankrupt(play, seat, creditor)


def sell(play: Play, seat: Seat, square: Square) -> None:
    cities.sell(play, seat, square)
    debt = play.state.debt
    if play.player(seat).cash >= debt.amount:
        play.pay(seat, debt.creditor, debt.amount, debt.reason)
        play.state.ClearField("debt")
        cities.offer_build(play, seat)


def auto_sell(play: Play, seat: Seat) -> None:
    def order(square: Square) -> tuple[bool, Money, Square]:
        return play.levels[square] == 0, play.toll(square), square

    while play.state.HasField("debt"):
        sell(play, seat, min(play.cities_of(seat), key=order))


def _go_bankrupt(play: Play, seat: Seat, creditor: Seat) -> None:
    player = play.player(seat)
    play.pay(seat, creditor, player.cash, "bankruptcy")
    for square in play.cities_of(seat):
        play.owners[square] = BANK
        play.levels[square] = 0
    for _ in range(player.passes):
        play.table.return_card(seat)
    player.CopyFrom(TravelPlayer(square=player.square))
    play.table.go_bankrupt(seat)
