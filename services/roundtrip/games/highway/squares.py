"""Rolling, moving a token, and what the square that it reaches does (H5 to H8, H13, H16 to H20)."""

from roundtrip.games.game import BANK, Square
from roundtrip.games.highway.debt import DONATION, charge
from roundtrip.games.highway.deeds import offer_build, offer_gift
from roundtrip.games.highway.layout import SQUARES
from roundtrip.games.highway.play import Play
from roundtrip.games.highway.turn import carry_on, earn_salary
from roundtrip.v1.highway_pb2 import HighwayBoard, HighwayEvent

RESTING_TURNS = 2
_DOUBLES_UNTIL_REST = 3


def roll(play: Play) -> None:
    steps = _throw(play)
    if play.state.doubles == _DOUBLES_UNTIL_REST:
        play.tell(HighwayEvent(third_double=HighwayEvent.Player(seat=play.seat)))
        _jump(play, play.layout.rest_area)
    else:
        _walk(play, steps)


def roll_to_leave(play: Play) -> None:
    _throw(play)
    if play.state.rolls_again:
        play.mover.resting = 0
        play.tell(HighwayEvent(freed=HighwayEvent.Player(seat=play.seat)))
        carry_on(play)
    else:
        stay(play)


def stay(play: Play) -> None:
    play.mover.resting -= 1
    play.tell(HighwayEvent(stayed=HighwayEvent.Player(seat=play.seat)))
    play.table.end_turn()


def _throw(play: Play) -> int:
    first, second = play.table.roll(play.seat)
    play.state.rolls_again = first == second
    play.state.doubles += first == second
    return first + second


def _walk(play: Play, steps: int) -> None:
    origin = play.mover.square
    play.mover.square = (origin + steps) % SQUARES
    play.table.walked(play.seat, origin, play.mover.square, steps)
    if origin + steps >= SQUARES:
        earn_salary(play)
    _arrive(play)


def _jump(play: Play, square: Square) -> None:
    play.table.jumped(play.seat, play.mover.square, square)
    play.mover.square = square
    _arrive(play)


def _arrive(play: Play) -> None:
    match play.layout.kinds[play.mover.square]:
        case HighwayBoard.KIND_ROUTE | HighwayBoard.KIND_SPECIAL:
            _visit_deed(play, play.mover.square)
        case HighwayBoard.KIND_CARD:
            _draw_card(play)
        case HighwayBoard.KIND_DONATION:
            charge(play, BANK, play.layout.data.donation, DONATION)
        case HighwayBoard.KIND_SCHOLARSHIP:
            fund, play.state.fund = play.state.fund, 0
            play.receive(fund or play.layout.data.grant, "scholarship" if fund else "grant")
            carry_on(play)
        case HighwayBoard.KIND_REST:
            play.mover.resting, play.state.rolls_again = RESTING_TURNS, False
            play.tell(HighwayEvent(rested=HighwayEvent.Player(seat=play.seat)))
            carry_on(play)
        case _:
            carry_on(play)


def _visit_deed(play: Play, square: Square) -> None:
    owner = play.owners[square]
    if owner == play.seat:
        offer_build(play)
    elif owner == BANK and play.means(play.seat) >= play.layout.deeds[square].price:
        play.table.ask("buy")
    elif owner == BANK:
        carry_on(play)
    elif play.mover.passes:
        play.mover.passes -= 1
        play.tell(HighwayEvent(used_pass=HighwayEvent.Deed(seat=play.seat, square=square)))
        play.table.return_card(play.seat)
        carry_on(play)
    else:
        charge(play, owner, play.toll(square), "toll")


def _draw_card(play: Play) -> None:
    card = play.layout.data.cards[play.table.draw(play.seat)]
    match card.effect:
        case HighwayBoard.EFFECT_RECEIVE:
            play.receive(card.value, "card")
            carry_on(play)
        case HighwayBoard.EFFECT_PAY:
            charge(play, BANK, card.value, "card")
        case HighwayBoard.EFFECT_REPAIRS:
            charge(play, BANK, card.value * play.chips.count(play.seat), "card")
        case HighwayBoard.EFFECT_WALK:
            _walk(play, card.value)
        case HighwayBoard.EFFECT_ADVANCE:
            _walk(play, (card.value - play.mover.square) % SQUARES)
        case HighwayBoard.EFFECT_JUMP:
            _jump(play, card.value)
        case HighwayBoard.EFFECT_GIFT:
            offer_gift(play)
        case HighwayBoard.EFFECT_PASS:
            play.mover.passes += 1
            carry_on(play)
