"""Trades (T27 to T32). An offer and its terms are told to its two parties alone."""

from collections.abc import Sequence

from roundtrip.games.game import Money, Seat, Square, explain
from roundtrip.games.travel.context import TRADING_PROMPTS, Context
from roundtrip.refusal import Refused, code_name
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.travel_pb2 import TravelEvent, TravelOffer, TravelTerms
from roundtrip.v1.travel_state_pb2 import TravelState

_OFFER_MS = 30_000


def open_offer(state: TravelState, seat: Seat) -> TravelOffer | None:
    for offer in state.offers[:]:
        if seat in _parties(state, offer):
            return offer
    return None


def propose(ctx: Context, seat: Seat, receiver: Seat, terms: TravelTerms) -> None:
    if not ctx.table.is_human(seat):
        raise Refused(codes.REFUSAL_CODE_BOTS_NEVER_OFFER)
    if receiver == seat or receiver not in ctx.table.seats_in_play():
        raise Refused(codes.REFUSAL_CODE_BAD_PARTNER)
    _require_sense(ctx, terms)
    offer = TravelOffer(
        id=ctx.state.offers_made + 1,
        proposer=seat,
        receiver=receiver,
        # Field by field, so that nothing else that a client put in the message is kept.
        terms=TravelTerms(
            give_cash=terms.give_cash, give=terms.give, take_cash=terms.take_cash, take=terms.take
        ),
        expires_ms=ctx.table.now_ms + _OFFER_MS,
    )
    _require_goods(ctx, offer)
    for party in (seat, receiver):
        if open_offer(ctx.state, party):
            raise Refused(codes.REFUSAL_CODE_ALREADY_TRADING, seat=party)
    ctx.state.offers_made += 1
    ctx.state.offers.append(offer)
    ctx.tell(TravelEvent(offered=offer), (seat, receiver))


def accept(ctx: Context, seat: Seat, offer_id: int) -> None:
    offer = _require_offer(ctx, seat, offer_id, as_receiver=True)
    if ctx.table.prompt_kind not in TRADING_PROMPTS:
        raise Refused(codes.REFUSAL_CODE_CANNOT_ACCEPT_NOW)
    try:
        _require_goods(ctx, offer)
    except Refused as refused:
        figures = {name: int(value) for name, value in refused.refusal.arguments.items()}
        event = TravelEvent(cancelled=offer)
        event.cancelled.reason = code_name(refused.code)
        event.cancelled.unmet.CopyFrom(TravelOffer.Unmet(**figures))
        _close(ctx, offer, event)
        return
    proposer, terms = offer.proposer, offer.terms
    ctx.tell(TravelEvent(dealt=TravelEvent.Parties(proposer=proposer, receiver=seat)))
    ctx.tell(TravelEvent(accepted=offer), (proposer, seat))
    _hand_over(ctx, proposer, seat, terms.give_cash, terms.give)
    _hand_over(ctx, seat, proposer, terms.take_cash, terms.take)
    ctx.state.offers.remove(offer)


def decline(ctx: Context, seat: Seat, offer_id: int) -> None:
    offer = _require_offer(ctx, seat, offer_id, as_receiver=True)
    _close(ctx, offer, TravelEvent(declined=offer))


def cancel(ctx: Context, seat: Seat, offer_id: int) -> None:
    offer = _require_offer(ctx, seat, offer_id, as_receiver=False)
    _close(ctx, offer, TravelEvent(cancelled=offer))


def withdraw(ctx: Context, seat: Seat) -> None:
    if offer := open_offer(ctx.state, seat):
        event = TravelEvent(cancelled=offer)
        event.cancelled.reason = "withdrawn"
        _close(ctx, offer, event)


def expire(ctx: Context) -> None:
    for offer in list(ctx.state.offers):
        if offer.expires_ms <= ctx.table.now_ms:
            _close(ctx, offer, TravelEvent(expired=offer))


def _require_sense(ctx: Context, terms: TravelTerms) -> None:
    if terms.give_cash < 0 or terms.take_cash < 0:
        raise Refused(codes.REFUSAL_CODE_MALFORMED, field="terms")
    if not (terms.give_cash or terms.take_cash or terms.give or terms.take):
        raise Refused(codes.REFUSAL_CODE_EMPTY_OFFER)
    named = set()
    for square in (*terms.give, *terms.take):
        ctx.require_city(square)
        if square in named:
            raise Refused(codes.REFUSAL_CODE_CITY_NAMED_TWICE, square=square)
        named.add(square)


def _require_goods(ctx: Context, offer: TravelOffer) -> None:
    for seat, cash, squares in (
        (offer.proposer, offer.terms.give_cash, offer.terms.give),
        (offer.receiver, offer.terms.take_cash, offer.terms.take),
    ):
        ctx.require_cash(seat, cash)
        for square in squares:
            ctx.require_own_city(seat, square)
            if ctx.levels[square]:
                raise Refused(codes.REFUSAL_CODE_CITY_IS_BUILT, square=square)


def _require_offer(ctx: Context, seat: Seat, offer_id: int, *, as_receiver: bool) -> TravelOffer:
    offer = open_offer(ctx.state, seat)
    if offer is None or offer.id != offer_id or (offer.receiver == seat) != as_receiver:
        raise Refused(codes.REFUSAL_CODE_NO_SUCH_OFFER)
    return offer


def _hand_over(
    ctx: Context, giver: Seat, taker: Seat, cash: Money, squares: Sequence[Square]
) -> None:
    ctx.player(giver).cash -= cash
    ctx.player(taker).cash += cash
    explain(ctx.table).paid_privately(giver, taker, cash, "trade")
    for square in squares:
        ctx.owners[square] = taker
        ctx.tell(TravelEvent(traded=TravelEvent.Handover(square=square, giver=giver, taker=taker)))


def _close(ctx: Context, offer: TravelOffer, event: TravelEvent) -> None:
    ctx.tell(event, _parties(ctx.state, offer))
    if offer.id in ctx.state.hidden_offers:
        ctx.state.hidden_offers.remove(offer.id)
    ctx.state.offers.remove(offer)


def _parties(state: TravelState, offer: TravelOffer) -> tuple[Seat, ...]:
    is_hidden = offer.id in state.hidden_offers
    return (offer.proposer,) if is_hidden else (offer.proposer, offer.receiver)
