"""Compares a room's timers with what should be true by now."""

from collections.abc import Callable, Container

from roundtrip.v1.room_pb2 import RoomTimers, TimerEvent

IsReachable = Callable[[str | None, float], bool]
"""Given a player and the timers' age when something of theirs fell due: could they have been
heard, had they spoken by then? The player is None for a bot's seat."""


def next_due_ms(timers: RoomTimers) -> int | None:
    """The age that the timers must reach for a hold to end or the alarm to be due."""
    due = [holder.hold_left_ms for holder in timers.holders if not holder.connected]
    if timers.HasField("alarm"):
        due.append(timers.alarm_left_ms)
    return min(due, default=None)


def reconcile(
    timers: RoomTimers, age_ms: float, present: Container[str], is_reachable: IsReachable
) -> TimerEvent | None:
    """The event that brings the room up to date, given the players present; None if it is."""
    event = TimerEvent(room_id=timers.room_id, epoch=timers.epoch)
    presence_changed = False
    for holder in timers.holders:
        is_present = holder.player_id in present
        presence_changed |= is_present != holder.connected
        if is_present:
            event.connected.append(holder.seat)
        elif (
            not holder.connected
            and age_ms >= holder.hold_left_ms
            and is_reachable(holder.player_id, holder.hold_left_ms)
        ):
            event.ended_holds.append(holder.seat)
    if timers.HasField("alarm") and age_ms >= timers.alarm_left_ms:
        players = (each.player_id for each in timers.holders if each.seat == timers.alarm.seat)
        if is_reachable(next(players, None), timers.alarm_left_ms):
            event.alarm.CopyFrom(timers.alarm)
    return event if presence_changed or event.ended_holds or event.HasField("alarm") else None
