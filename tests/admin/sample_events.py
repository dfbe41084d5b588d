"""Events as the services publish them, for tests of the index."""

from tests.admin.operators import NOON_MS

from roundtrip.runtime import events
from roundtrip.v1.gateway_pb2 import ChatLine, Say
from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import BOT_LEVEL_EASY, Occupant, Plan, Player, Result, Setup

MINA = Player(id="player-mina", nickname="민아")
JOON = Player(id="player-joon", nickname="Joon")
GAME_MS = 600_000


def game(room_id, *seated, at_ms=NOON_MS, winner=1, first_seat=1, lost=(), **plan):
    """Its beginning and its end. A seat of None is a bot's, and with no winner it was closed."""
    occupants = [Occupant(player=x) if x else Occupant(bot=BOT_LEVEL_EASY) for x in seated]
    setup = Setup(
        plan=Plan(**{"game": "travel"} | plan, occupants=occupants), first_seat=first_seat
    )
    outcome = Outcome(room_id=room_id, plan=setup.plan, lost_seats=lost)
    if winner:
        outcome.result.reason = Result.REASON_LAST_ROUND
        for seat in range(1, len(seated) + 1):
            outcome.result.standings.add(seat=seat, rank=1 if seat == winner else 2, worth=seat)
    return [
        events.game_began(room_id, setup, at_ms),
        events.game_ended(outcome, setup, 12, GAME_MS, at_ms + GAME_MS),
    ]


def said(room_id, player, text, at_ms=NOON_MS):
    say = Say(id=f"say-{at_ms}", text=text)
    return events.line_said(room_id, ChatLine(player=player, say=say), at_ms)


def seen(player, at_ms=NOON_MS, **changes):
    fields = {"id": player.id, "nickname": player.nickname} | changes
    return events.player_seen(Player(**fields), at_ms)
