"""Moving a token, and what the square that it reaches does (T4, T5, T13 to T19, T22, T23)."""

from roundtrip.games.game import BANK, Seat, Square
from roundtrip.games.travel.board import SQUARES, START
from roundtrip.games.travel.cities import offer_build
from roundtrip.games.travel.debt import charge
from roundtrip.games.travel.play import Play
from roundtrip.v1.travel_pb2 import TravelBoard, TravelEvent

_MOST_CARD_MOVES = 3


def walk(play: Play, seat: Seat, steps: int, card_moves: int = 0) -> None:
    player = play.player(seat)
    origin = player.square
    player.square = (origin + steps) % SQUARES
    play.table.walked(seat, origin, player.square, steps)
    if origin + steps >= SQUARES:
        play.pay(BANK, seat, play.layout.data.salary, "salary")
    _arrive(play, seat, card_moves)


def fly(play: Play, seat: Seat, square: Square) -> None:
    play.require_city(square)
    play.pay(seat, BANK, play.layout.data.fare, "fare")
    _jump(play, seat, square)


def _jump(play: Play, seat: Seat, square: Square, card_moves: int = 0) -> None:
    player = play.player(seat)
    play.table.jumped(seat, player.square, square)
    player.square = square
    if square == START:
        play.pay(BANK, seat, play.layout.data.salary, "salary")
    _arrive(play, seat, card_moves)


def _arrive(play: Play, seat: Seat, card_moves: int) -> None:
    player = play.player(seat)
    square = play.layout.data.squares[player.square]
    match square.kind:
        case TravelBoard.KIND_CITY:
            _visit_city(play, seat, player.square)
        case TravelBoard.KIND_EVENT if card_moves < _MOST_CARD_MOVES:
            _draw_card(play, seat, card_moves)
        case TravelBoard.KIND_TAX:
            charge(play, seat, BANK, square.amount, "tax")
        case TravelBoard.KIND_BONUS:
            play.pay(BANK, seat, square.amount, "bonus")
            offer_build(play, seat)
        case TravelBoard.KIND_ISLAND:
            player.stranded, player.failed_rolls = True, 0
            play.tell(TravelEvent(stranded=TravelEvent.Player(seat=seat)))
            play.table.end_turn()
        case TravelBoard.KIND_TRAVEL:
            player.may_fly = True
            offer_build(play, seat)
        case _:
            offer_build(play, seat)


def _visit_city(play: Play, seat: Seat, square: Square) -> None:
    owner = play.owners[square]
    if owner == BANK and play.player(seat).cash >= play.layout.cities[square].price:
        play.table.ask("buy")
    elif owner in (BANK, seat):
        offer_build(play, seat)
    else:
        charge(play, seat, owner, play.toll(square), "toll")


def _draw_card(play: Play, seat: Seat, card_moves: int) -> None:
    card = play.layout.data.cards[play.table.draw(seat)]
    match card.effect:
        case TravelBoard.EFFECT_RECEIVE:
            play.pay(BANK, seat, card.value, "card")
            offer_build(play, seat)
        case TravelBoard.EFFECT_PAY:
            charge(play, seat, BANK, card.value, "card")
        case TravelBoard.EFFECT_REPAIRS:
            levels = sum(play.levels[square] for square in play.cities_of(seat))
            charge(play, seat, BANK, card.value * levels, "card")
        case TravelBoard.EFFECT_WALK:
            walk(play, seat, card.value, card_moves + 1)
        case TravelBoard.EFFECT_JUMP:
            _jump(play, seat, card.value, card_moves + 1)
        case TravelBoard.EFFECT_PASS:
            play.player(seat).passes += 1
            offer_build(play, seat)
