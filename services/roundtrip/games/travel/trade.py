"""Trades (T27 to T32). Nothing of an offer is told to anyone but its two parties."""

from collections.abc import Sequence

from roundtrip.games.game import Money, Seat, Square
from roundtrip.games.travel.play import CALM_PROMPTS, Play
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.travel_pb2 import TravelEvent, TravelOffer, TravelTerms
from roundtrip.v1.travel_state_pb2 import TravelState

_OFFER_MS = 30_000


def open_offer(state: TravelState, seat: Seat) -> TravelOffer | None:
    for offer in state.offers[:]:
        if seat in (offer.proposer, offer.receiver):
            return offer
    return None


def propose(play: Play, seat: Seat, receiver: Seat, terms: TravelTerms) -> None:
    if not play.table.is_human(seat):
        raise Refused(codes.REFUSAL_CODE_BOTS_NEVER_OFFER)
    if receiver == seat or receiver not in play.table.seats_in_play():
        raise Refused(codes.REFUSAL_CODE_BAD_PARTNER)
    _require_sense(play, terms)
    offer = TravelOffer(
        id=play.state.offers_made + 1,
        proposer=seat,
        receiver=receiver,
        # Field by field, so that nothing else that a client put in the message is kept.
        terms=TravelTerms(
            give_cash=terms.give_cash, give=terms.give, take_cash=terms.take_cash, take=terms.take
        ),
        expires_ms=play.table.now_ms + _OFFER_MS,
    )
    _require_goods(play, offer)
    for party in (seat, receiver):
        if open_offer(play.state, party):
            raise Refused(codes.REFUSAL_CODE_ALREADY_TRADING, seat=party)
    play.state.offers_made += 1
    play.state.offers.append(offer)
    play.tell(TravelEvent(offered=offer), (seat, receiver))


def accept(play: Play, seat: Seat, offer_id: int) -> None:
    offer = _require_offer(play, seat, offer_id, as_receiver=True)
    if play.table.prompt_kind not in CALM_PROMPTS:
        raise Refused(codes.REFUSAL_CODE_CANNOT_ACCEPT_NOW)
    try:
        _require_goods(play, offer)
    except Refused:
        _close(play, offer, TravelEvent(cancelled=offer))
        return
    _hand_over(play, offer.proposer, offer.receiver, offer.terms.give_cash, offer.terms.give)
    _hand_over(play, offer.receiver, offer.proposer, offer.terms.take_cash, offer.terms.take)
    _close(play, offer, TravelEvent(accepted=offer))


def decline(play: Play, seat: Seat, offer_id: int) -> None:
    offer = _require_offer(play, seat, offer_id, as_receiver=True)
    _close(play, offer, TravelEvent(declined=offer))


def cancel(play: Play, seat: Seat, offer_id: int) -> None:
    offer = _require_offer(play, seat, offer_id, as_receiver=False)
    _close(play, offer, TravelEvent(cancelled=offer))


def withdraw(play: Play, seat: Seat) -> None:
    if offer := open_offer(play.state, seat):
        _close(play, offer, TravelEvent(cancelled=offer))


def expire(play: Play) -> None:
    for offer in list(play.state.offers):
        if offer.expires_ms <= play.table.now_ms:
            _close(play, offer, TravelEvent(expired=offer))


def _require_sense(play: Play, terms: TravelTerms) -> None:
    if terms.give_cash < 0 or terms.take_cash < 0:
        raise Refused(codes.REFUSAL_CODE_MALFORMED, field="terms")
    if not (terms.give_cash or terms.take_cash or terms.give or terms.take):
        raise Refused(codes.REFUSAL_CODE_EMPTY_OFFER)
    named = set()
    for square in (*terms.give, *terms.take):
        play.require_city(square)
        if square in named:
            raise Refused(codes.REFUSAL_CODE_CITY_NAMED_TWICE, square=square)
        named.add(square)


def _require_goods(play: Play, offer: TravelOffer) -> None:
    for seat, cash, squares in (
        (offer.proposer, offer.terms.give_cash, offer.terms.give),
        (offer.receiver, offer.terms.take_cash, offer.terms.take),
    ):
        play.require_cash(seat, cash)
        for square in squares:
            play.require_own_city(seat, square)
            if play.levels[square]:
                raise Refused(codes.REFUSAL_CODE_CITY_IS_BUILT, square=square)


def _require_offer(play: Play, seat: Seat, offer_id: int, *, as_receiver: bool) -> TravelOffer:
    offer = open_offer(play.state, seat)
    if offer is None or offer.id != offer_id or (offer.receiver == seat) != as_receiver:
        raise Refused(codes.REFUSAL_CODE_NO_SUCH_OFFER)
    return offer


def _hand_over(
    play: Play, giver: Seat, taker: Seat, cash: Money, squares: Sequence[Square]
) -> None:
    # The cash is one of the terms, so no public payment is told.
    play.player(giver).cash -= cash
    play.player(taker).cash += cash
    for square in squares:
        play.owners[square] = taker
        play.tell(TravelEvent(traded=TravelEvent.Handover(square=square, giver=giver, taker=taker)))


def _close(play: Play, offer: TravelOffer, event: TravelEvent) -> None:
    play.tell(event, (offer.proposer, offer.receiver))
    play.state.offers.remove(offer)
