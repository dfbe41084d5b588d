"""What the clock knows of one room, and which event that calls for. No I/O.

A turn or a seat is taken only on positive evidence:

- Before a deadline or a hold ends, the player's gateway (every gateway, for a player who is not
  connected) must acknowledge a probe sent after it fell due.
- A player whose connection went with one of our outages is *missing*, not disconnected, for
  GRACE_S. Nothing of theirs falls due meanwhile, and the room is recovered afterwards.
- Nor does anything fall due, for GRACE_S after any gateway has gone, for a player who has yet to
  come to a new room: they may have been waiting for it there. If that gateway went silent, the same
  holds for every absent player: they may have come back to it since. A clock that takes a room over
  cannot know whether a gateway has gone, so it waits for the newcomers too.
- A gateway that any other replica hears counts even if the clock cannot hear it. It acknowledges
  no probe, and the grace does not run while it lives.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from roundtrip.clock.reconcile import next_due_ms, reconcile
from roundtrip.mesh.node import GRACE_S
from roundtrip.v1.room_pb2 import RoomTimers, TimerEvent

_HELD_BACK_S = 0.75
"""Longer than a probe takes, unless a gateway is withholding its acknowledgement."""
_STALLED_S = 2.0
_NEW_S = 2.0


@dataclass(slots=True, eq=False)
class WatchedRoom:
    partition: int
    ms_per_s: float
    timers: RoomTimers
    received_at: float
    missed_presence: bool = False
    """Since its last check, the report of a player's return may have been lost or late."""
    has_lost_engines: bool = False
    """Since its timers came. The engines may have gone on, on the other side of a split."""
    probe_acks: dict[str, float] = field(default_factory=dict)
    """For each gateway, when the latest probe that it acknowledged was sent."""
    event: TimerEvent | None = None
    """The latest for the engine."""
    event_at: float = 0
    timer: asyncio.TimerHandle | None = None
    awaited: set[str] = field(default_factory=set)
    """The players who have never been connected to it."""
    awaits_until: float = float("-inf")
    awaits_all: bool = False
    """Whether that is so of every absent player, too."""
    _outage_epoch: int | None = None
    """Set while the room needs a recovery later than this epoch."""
    _is_outage_new: bool = False
    _held_prompt: int = 0
    """The latest that was kept open long after it fell due."""
    _recovered_prompt: int = 0
    _missing: frozenset[str] = frozenset()
    _grace_ends_at: float = 0

    def set_timers(self, timers: RoomTimers, now: float) -> None:
        self.timers, self.received_at = timers, now
        if self._outage_epoch is not None and timers.recovered_epoch > self._outage_epoch:
            self._outage_epoch = None
        if self.has_lost_engines and timers.idle_ms > _STALLED_S * self.ms_per_s:
            self.note_outage()
        self.has_lost_engines = False

    def is_new(self, now: float) -> bool:
        """Whether it was made just now, so that an outage can have cost its players nothing."""
        idle_s = self.timers.idle_ms / self.ms_per_s + now - self.received_at
        return self.timers.number == 1 and idle_s < _NEW_S

    def note_outage(self) -> None:
        self._outage_epoch, self._is_outage_new = self.timers.epoch, True

    def extend_grace(self, now: float) -> None:
        self._grace_ends_at = now + GRACE_S

    def due_at(self) -> float | None:
        """When something next falls due, which may be in the past."""
        due_ms = next_due_ms(self.timers)
        return None if due_ms is None else self.received_at + due_ms / self.ms_per_s

    def grace_ends_at(self) -> float | None:
        return self._grace_ends_at if self._missing else None

    def next_event(
        self,
        now: float,
        present: dict[str, list[str]],
        gateways: list[str],
        probe: Callable[[str], None],
    ) -> TimerEvent | None:
        """`present` has each connected player's gateways. `probe` sends one a probe."""
        self._note_returns(now, present)
        timers, missing = self.timers, self._missing
        age_ms, connected = (now - self.received_at) * self.ms_per_s, present.keys() | missing
        if self._outage_epoch is not None:
            # One recovery serves for all who return, unless the game needs it sooner.
            if missing and not reconcile(
                timers, age_ms, connected, lambda at, _: at not in missing
            ):
                return None
            seats = [each.seat for each in timers.holders if each.player_id in connected]
            return TimerEvent(
                room_id=timers.room_id, epoch=timers.epoch, connected=seats, recover=True
            )

        def is_reachable(player_id: str | None, due_ms: float) -> bool:
            if player_id is None or player_id in missing:
                return player_id is None
            is_awaited = player_id in self.awaited or (self.awaits_all and player_id not in present)
            if is_awaited and now < self.awaits_until:
                self.missed_presence, self._held_prompt = True, timers.alarm.prompt
                return False
            due_at = self.received_at + due_ms / self.ms_per_s
            needed = present.get(player_id) or gateways
            silent = [each for each in needed if self.probe_acks.get(each, due_at - 1) < due_at]
            for gateway in silent:
                probe(gateway)
            if silent and now - due_at > _HELD_BACK_S:
                self.missed_presence = True
            if silent and now - due_at > _STALLED_S:
                self._held_prompt = timers.alarm.prompt
            return not silent and (player_id not in present or self._may_fire())

        return reconcile(timers, age_ms, connected, is_reachable)

    def _may_fire(self) -> bool:
        """A prompt that was held back for long gets one recovery first, if its player is there."""
        prompt = self.timers.alarm.prompt
        if self._held_prompt == prompt != self._recovered_prompt:
            self._recovered_prompt, self._outage_epoch = prompt, self.timers.epoch
            return False
        return True

    def _note_returns(self, now: float, present: dict[str, list[str]]) -> None:
        timers = self.timers
        self.awaited.difference_update(present)
        if self._is_outage_new:
            self._is_outage_new, self._grace_ends_at = False, now + GRACE_S
            were_connected = (each.player_id for each in timers.holders if each.connected)
            self._missing = frozenset(were_connected).difference(present)
        elif self._missing:
            still = self._missing.difference(present) if now < self._grace_ends_at else frozenset()
            if still != self._missing:
                self._missing, self._outage_epoch = still, timers.epoch
        if self.missed_presence:
            self.missed_presence = False
            # Nobody knows how long such a player has been waiting, or, before the first has
            # come, how much of the holds has run with somebody there.
            has_returned = (not at.connected and at.player_id in present for at in timers.holders)
            if not self.is_new(now) and any(has_returned):
                self._outage_epoch = timers.epoch
