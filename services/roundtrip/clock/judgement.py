"""Compares a room's header with what should be true by now."""

from collections.abc import Callable, Container

from roundtrip.v1.room_pb2 import Header, Tick

Vouch = Callable[[str | None, float], bool]
"""Given a player and the header's age when something of theirs fell due: could they have been
heard, had they spoken by then? The player is None for a bot's seat."""


def next_due_ms(header: Header) -> int | None:
    """The age that the header must reach for a hold to end or the alarm to be due."""
    due = [holder.hold_left_ms for holder in header.holders if not holder.connected]
    if header.HasField("alarm"):
        due.append(header.alarm_left_ms)
    return min(due, default=None)


def judge(header: Header, age_ms: float, present: Container[str], vouch: Vouch) -> Tick | None:
    """The tick that would put the room right, given the players present. None if it is right."""
    tick = Tick(room_id=header.room_id, epoch=header.epoch)
    presence_changed = False
    for holder in header.holders:
        is_present = holder.player_id in present
        presence_changed |= is_present != holder.connected
        if is_present:
            tick.connected.append(holder.seat)
        elif (
            not holder.connected
            and age_ms >= holder.hold_left_ms
            and vouch(holder.player_id, holder.hold_left_ms)
        ):
            tick.ended_holds.append(holder.seat)
    if header.HasField("alarm") and age_ms >= header.alarm_left_ms:
        players = (each.player_id for each in header.holders if each.seat == header.alarm.seat)
        if vouch(next(players, None), header.alarm_left_ms):
            tick.alarm.CopyFrom(header.alarm)
    return tick if presence_changed or tick.ended_holds or tick.HasField("alarm") else None
