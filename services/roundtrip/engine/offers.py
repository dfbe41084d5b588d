"""What the service adds to a game's rules for offers: a growing wait, and blocks.

Both are stored with the room, so they hold through any gateway and after any restart.
"""

import math
from collections.abc import Container

from roundtrip.games.game import Millis, Seat
from roundtrip.ids import is_load_test
from roundtrip.refusal import Refused
from roundtrip.table.transition import Transition
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_TOO_FAST
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import CONTROL_BOT

WAITS_MS = (0, 10_000, 20_000, 40_000, 80_000, 160_000, 300_000)
"""After a player's first offer to another, their second, and so on."""
FORGOTTEN_AFTER_MS = 300_000
"""Past the end of a wait."""


def limit_offers(
    before: Room,
    transition: Transition,
    seat: Seat,
    move: Move,
    blocked_by: Container[str],
    time_scale: float,
) -> None:
    """For an aside that the rules have just taken. Raises Refused if it came too soon."""
    game, room = transition.game, transition.room
    if proposer := game.proposer_accepted(before.game, seat, move):
        _wait_between(room, proposer, seat).offers = 0
    receiver = game.receiver_of(move)
    if not receiver or room.seats[receiver - 1].control == CONTROL_BOT:
        return
    player_id = room.setup.plan.occupants[receiver - 1].player.id
    if is_load_test(player_id):
        return
    wait = _wait_between(room, seat, receiver)
    left_ms = wait.until_ms - room.time_ms
    if wait.offers and left_ms > 0:
        raise _too_soon(receiver, math.ceil(left_ms / time_scale))
    earlier = wait.offers if -left_ms < FORGOTTEN_AFTER_MS else 0
    wait.offers = earlier + 1
    wait.until_ms = room.time_ms + WAITS_MS[min(earlier, len(WAITS_MS) - 1)]
    if player_id in blocked_by:
        # To its maker it is an offer like any other, which nobody answers.
        game.hide_offer(room.game, seat)
        transition.private_events.pop(receiver, None)


def _wait_between(room: Room, proposer: Seat, receiver: Seat) -> Room.OfferWait:
    for wait in room.offer_waits:
        if (wait.proposer, wait.receiver) == (proposer, receiver):
            return wait
    return room.offer_waits.add(proposer=proposer, receiver=receiver)


def _too_soon(receiver: Seat, wait_ms: Millis) -> Refused:
    seconds = math.ceil(wait_ms / 1000)
    return Refused(REFUSAL_CODE_TOO_FAST, wait_ms, limit="offers", seat=receiver, seconds=seconds)
