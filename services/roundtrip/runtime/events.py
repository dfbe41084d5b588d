"""The events that services publish. One that may be told twice has the same id both times."""

import time
from collections.abc import Iterable

from roundtrip.ids import new_id
from roundtrip.say_keys import say_key
from roundtrip.v1.events_pb2 import ServiceEvent
from roundtrip.v1.gateway_pb2 import ChatLine
from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import Event, Plan, Player, Setup

ONLINE_EVERY_S = 10
"""How often a gateway that has players counts them."""


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def game_began(room_id: str, setup: Setup, at_ms: int) -> ServiceEvent:
    began = ServiceEvent.GameBegan(room_id=room_id, setup=setup)
    _remove_nicknames(began.setup.plan)
    return ServiceEvent(id=f"began.{room_id}", at_ms=at_ms, game_began=began)


def game_ended(
    outcome: Outcome, setup: Setup, rounds: int, time_ms: int, at_ms: int
) -> ServiceEvent:
    ended = ServiceEvent.GameEnded(
        outcome=outcome,
        board_hash=setup.board_hash,
        first_seat=setup.first_seat,
        rounds=rounds,
        time_ms=time_ms,
    )
    _remove_nicknames(ended.outcome.plan)
    return ServiceEvent(id=f"ended.{outcome.room_id}", at_ms=at_ms, game_ended=ended)


def trades_made(
    room_id: str, number: int, private_events: Iterable[Event], at_ms: int
) -> list[ServiceEvent]:
    """From what one seat was told in private with an update."""
    made = []
    for travel in (each.game.travel for each in private_events):
        if travel.HasField("accepted"):
            offer = travel.accepted
            trade = ServiceEvent.TradeMade(
                room_id=room_id,
                number=number,
                proposer=offer.proposer,
                receiver=offer.receiver,
                terms=offer.terms,
            )
            made.append(ServiceEvent(id=f"trade.{room_id}.{number}", at_ms=at_ms, trade_made=trade))
    return made


def line_said(room_id: str, line: ChatLine, at_ms: int) -> ServiceEvent:
    return ServiceEvent(
        id=f"said.{room_id}.{line.player.id}.{say_key(line.say)}",
        at_ms=at_ms,
        player_id=line.player.id,
        line_said=ServiceEvent.LineSaid(room_id=room_id, line=line),
    )


def player_renamed(player: Player, at_ms: int) -> ServiceEvent:
    return ServiceEvent(id=new_id(), at_ms=at_ms, player_id=player.id, player_renamed=player)


def player_seen(player: Player, at_ms: int) -> ServiceEvent:
    return ServiceEvent(id=new_id(), at_ms=at_ms, player_id=player.id, player_seen=player)


def guest_linked(guest_id: str, account_id: str, at_ms: int) -> ServiceEvent:
    linked = ServiceEvent.GuestLinked(guest_id=guest_id, account_id=account_id)
    return ServiceEvent(id=f"linked.{guest_id}", at_ms=at_ms, guest_linked=linked)


def rating_changed(
    player_id: str, room_id: str, game: str, points: int, change: int, at_ms: int
) -> ServiceEvent:
    changed = ServiceEvent.RatingChanged(room_id=room_id, game=game, points=points, change=change)
    return ServiceEvent(
        id=f"rated.{room_id}.{player_id}", at_ms=at_ms, player_id=player_id, rating_changed=changed
    )


def turn_waiting(player_id: str, turn: ServiceEvent.TurnWaiting, at_ms: int) -> ServiceEvent:
    return ServiceEvent(
        id=f"turn.{turn.room_id}.{turn.round}.{turn.seat}",
        at_ms=at_ms,
        player_id=player_id,
        turn_waiting=turn,
    )


def queue_waited(game: str, waits_s: Iterable[float], at_ms: int) -> ServiceEvent:
    waited = ServiceEvent.QueueWaited(game=game, waits_ms=(int(each * 1000) for each in waits_s))
    return ServiceEvent(id=new_id(), at_ms=at_ms, queue_waited=waited)


def players_online(gateway: str, players: int, at_ms: int) -> ServiceEvent:
    online = ServiceEvent.PlayersOnline(gateway=gateway, players=players)
    return ServiceEvent(id=new_id(), at_ms=at_ms, players_online=online)


def _remove_nicknames(plan: Plan) -> None:
    for occupant in plan.occupants:
        if occupant.HasField("player"):
            occupant.player.ClearField("nickname")
