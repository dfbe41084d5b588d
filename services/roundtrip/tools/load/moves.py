"""Who moves next in a room of the load test, and how."""

import random
from collections.abc import Sequence

from roundtrip.tools.choices import random_answer
from roundtrip.tools.load.player import LoadPlayer
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.table_pb2 import CONTROL_HUMAN, Update
from roundtrip.v1.travel_pb2 import TravelMove, TravelTerms

_SPENDING = 0.9
"""How often a player who can buy or build does, which fills the board as people would."""
_RANDOM = random.Random()


def next_mover(players: Sequence[LoadPlayer]) -> LoadPlayer | None:
    """Whoever has an offer to reply to, or else a prompt to answer. None in a bot's turn."""
    mover = None
    for player in players:
        own = player.update.own
        if own.choices:
            if own.game.travel.offer.receiver == own.seat:
                return player
            mover = player
    return mover


def choose(update: Update, trades: float) -> Move:
    if trades and random.random() < trades and (offer := _offer(update)):
        return offer
    if trades and (replies := [each for each in update.own.choices if each.aside]):
        return random.choice(replies).move
    return random_answer(update, _RANDOM, _SPENDING)


def _offer(update: Update) -> Move | None:
    """A small gift to another of the test's players, who replies with the next move."""
    seats, own = update.table.seats, update.own
    partners = [at for at in own.game.travel.partners if seats[at - 1].control == CONTROL_HUMAN]
    if not partners or not update.game.travel.players[own.seat - 1].cash:
        return None
    offer = TravelMove.Offer(receiver=random.choice(partners), terms=TravelTerms(give_cash=1))
    return Move(travel=TravelMove(offer=offer))
