"""The ways off the Island (T20, T21)."""

from roundtrip.games.game import BANK, Seat
from roundtrip.games.travel.play import Play
from roundtrip.games.travel.squares import walk
from roundtrip.refusal import Refused
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_NO_PASS
from roundtrip.v1.travel_pb2 import TravelEvent

MOST_FAILED_ROLLS = 2


def open_turn(play: Play, seat: Seat) -> None:
    if play.player(seat).failed_rolls < MOST_FAILED_ROLLS:
        play.table.ask("island")
    else:
        _free(play, seat)
        play.table.ask("roll")


def pay(play: Play, seat: Seat) -> None:
    play.pay(seat, BANK, play.layout.data.island_fee, "island")
    _free(play, seat)
    play.table.ask("roll")


def use_pass(play: Play, seat: Seat) -> None:
    if not play.player(seat).passes:
        raise Refused(REFUSAL_CODE_NO_PASS)
    play.player(seat).passes -= 1
    play.table.return_card(seat)
    _free(play, seat)
    play.table.ask("roll")


def roll(play: Play, seat: Seat) -> None:
    first, second = play.table.roll(seat)
    if first == second:
        _free(play, seat)
        walk(play, seat, first + second)
    else:
        play.player(seat).failed_rolls += 1
        play.tell(TravelEvent(stayed=TravelEvent.Player(seat=seat)))
        play.table.end_turn()


def _free(play: Play, seat: Seat) -> None:
    player = play.player(seat)
    player.stranded, player.failed_rolls = False, 0
    play.tell(TravelEvent(freed=TravelEvent.Player(seat=seat)))
