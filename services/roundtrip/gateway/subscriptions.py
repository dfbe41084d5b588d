"""The rooms that this gateway's clients follow: subscribes to each, and fans out its updates.

A subscription is stale from when an update may have been lost until the engine answers a
Subscribe. Clients are told if that takes long, so none looks connected to an old board.
"""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field

from roundtrip.gateway import metrics
from roundtrip.gateway.presence import PresenceReporter
from roundtrip.gateway.session import Session
from roundtrip.mesh.membership import ENGINE, Peer
from roundtrip.mesh.node import Node
from roundtrip.mesh.send_window import SendWindow
from roundtrip.v1.gateway_pb2 import PlayResponse
from roundtrip.v1.mesh_pb2 import Batch, RoomPresence, RoomUpdate
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_TOO_MANY, Refusal

_STALL_AFTER_S = 1.0
"""Stale for longer than this is a stall: clients are told, and it counts as an outage."""
_SILENCE_S = 1.25
"""An engine sends a batch at every heartbeat, so after this long some have gone missing."""
_SUBSCRIBES_IN_FLIGHT = 64
"""Fewer than commands, so that a crowd that returns leaves most of an engine to the moves."""


@dataclass(slots=True, eq=False)
class _Subscription:
    id: str
    partition: int
    sessions: list[Session] = field(default_factory=list)
    number: int = 0
    is_stalled: bool = False


class Subscriptions:
    def __init__(
        self,
        node: Node,
        most_spectators: int,
        on_seat_change: Callable[[Session], None],
        on_first_view: Callable[[Session, bytes | None], None],
        on_late_end: Callable[[str], None],
    ) -> None:
        """`on_seat_change` is called when a session's room or `is_seated` has changed.

        `on_first_view` is called before a session that has no place yet is sent an update, with
        the update's public part if its player is seated.

        `on_late_end` is called for each player of a game that may have ended unnoticed.
        """
        self.window = SendWindow(node, _SUBSCRIBES_IN_FLIGHT, _write_subscribe)
        self._presence = PresenceReporter(node)
        self._on_first_view = on_first_view
        self._on_late_end = on_late_end
        self._node = node
        self._most_spectators = most_spectators
        self._on_seat_change = on_seat_change
        self._rooms: dict[str, _Subscription] = {}
        self._stale_since: dict[_Subscription, float] = {}
        self._heard_at: dict[str, float] = {}

    def __len__(self) -> int:
        return len(self._rooms)

    def follow(self, session: Session, room_id: str) -> None:
        """An empty id follows none. Following the same room again brings a snapshot."""
        if room_id != session.room_id:
            self._leave(session)
            session.room_id, session.is_seated = room_id, None
            if room_id:
                partition = self._node.membership.partition_of(room_id)
                room = self._rooms.setdefault(room_id, _Subscription(room_id, partition))
                room.sessions.append(session)
                self._presence.report(_presence(room))
                if room.is_stalled:
                    session.send(_stalled(room))
            self._on_seat_change(session)
        session.seen = 0
        if room_id:
            self._invalidate(self._rooms[room_id])

    def on_update(self, engine: str, update: RoomUpdate) -> None:
        room = self._rooms.get(update.room_id)
        if room is None:
            self._node.batcher.to(engine).unsubscribes.append(update.room_id)
        elif engine != self._node.membership.owner(ENGINE, room.id):
            return
        elif update.number:
            self._fan_out(room, update)
        elif update.stalled:
            self._invalidate(room)
        else:
            for session in list(room.sessions):
                self._unfollow(session, update.refusal)

    def is_stale(self, room_id: str) -> bool:
        return self._rooms.get(room_id) in self._stale_since

    def catch_up(self, room_id: str, number: int) -> bool:
        """True if it has yet to see this update, which a second owner may have written."""
        room = self._rooms.get(room_id)
        if room is None or room in self._stale_since or not 0 < room.number < number:
            return False
        subscribes = self._node.to_owner(ENGINE, room_id).subscribes
        subscribes.add(room_id=room_id, seen=number, snapshot=True, recover=_has_players(room))
        return True

    def awaits_busy_engine(self, room_id: str) -> bool:
        """Whether the room only waits its turn to be subscribed to."""
        room = self._rooms.get(room_id)
        return (
            room in self._stale_since and room is not None and not self.window.is_unanswered(room)
        )

    def sessions(self, room_id: str) -> list[Session]:
        return self._rooms[room_id].sessions if room_id in self._rooms else []

    def stranded_sessions(self) -> Iterator[Session]:
        """Those of stalled rooms whose engine does not answer."""
        for room in self._stale_since:
            if room.is_stalled and self.window.is_unanswered(room):
                yield from room.sessions

    def note_batch_from(self, engine: str) -> None:
        self._heard_at[engine] = self._node.uptime()

    def invalidate(self, partitions: Container[int] | None = None) -> None:
        for room in self._rooms.values():
            if partitions is None or room.partition in partitions:
                self._invalidate(room)

    def report_presence(self, clock: Peer, partitions: set[int]) -> None:
        rooms = (_presence(room) for room in self._rooms.values() if room.partition in partitions)
        self._presence.report_partitions(clock, partitions, rooms)

    def report_outage(self, room_id: str) -> None:
        """One of its players is absent by our fault, which the clock cannot see."""
        room = self._rooms.get(room_id)
        report = _presence(room) if room else RoomPresence.AtRoom(room_id=room_id)
        report.outage = True
        self._presence.report(report)

    def on_heartbeat(self) -> None:
        membership, uptime = self._node.membership, self._node.uptime()
        for engine in [each for each, at in self._heard_at.items() if uptime - at > _SILENCE_S]:
            del self._heard_at[engine]
            if peer := membership.peers.get(engine):
                self.invalidate(membership.owned_by(peer))
        self.window.on_heartbeat()
        self.tell_stalls()

    def tell_stalls(self) -> None:
        now = self._node.now()
        for room, since in self._stale_since.items():
            if now - since > _STALL_AFTER_S and not room.is_stalled:
                self._stall(room)

    def _fan_out(self, room: _Subscription, update: RoomUpdate) -> None:
        number, public = update.number, update.public
        is_overruled = update.overrules == room.number > number
        if number < room.number and not is_overruled:
            self._invalidate(room)
            return
        room.number = number
        if public:
            if room.is_stalled:
                # No earlier request for a recovery need have got through.
                subscribes = self._node.to_owner(ENGINE, room.id).subscribes
                subscribes.add(room_id=room.id, seen=number, recover=_has_players(room))
            parts = {part.player_id: part.own for part in update.parts[:]}
            for session in list(room.sessions):
                if number != session.seen or room.is_stalled:
                    session.has_ended = update.has_ended
                    self._send(room, session, public, parts.get(session.player_id))
            if update.has_ended and room in self._stale_since:
                for session in room.sessions:
                    self._on_late_end(session.player_id)
            room.is_stalled = False
        # An update from before an unsubscribe does not show that the engine will send more.
        if room in self._stale_since and not self.window.is_unsent(room):
            self.window.on_answer(room)
            if room.is_stalled or not all(session.seen for session in room.sessions):
                self.window.add(room, room.id)
            else:
                del self._stale_since[room]

    def _send(
        self, room: _Subscription, session: Session, public: bytes, own: bytes | None
    ) -> None:
        if own is None and session.is_seated is None and self._is_crowded(room):
            arguments = {"limit": "max_spectators", "most": str(self._most_spectators)}
            self._unfollow(session, Refusal(code=REFUSAL_CODE_TOO_MANY, arguments=arguments))
            return
        if session.place is None:
            self._on_first_view(session, None if own is None else public)
        session.seen = room.number
        session.send_update(public + own if own else public)
        if session.is_seated != (own is not None):
            session.is_seated = own is not None
            self._on_seat_change(session)

    def _is_crowded(self, room: _Subscription) -> bool:
        return sum(each.is_seated is False for each in room.sessions) >= self._most_spectators

    def _unfollow(self, session: Session, refusal: Refusal) -> None:
        metrics.count_refusal(refusal.code)
        unfollowed = PlayResponse.Unfollowed(room_id=session.room_id, refusal=refusal)
        session.send(PlayResponse(unfollowed=unfollowed))
        self.follow(session, "")

    def _leave(self, session: Session) -> None:
        if not (room := self._rooms.get(session.room_id)):
            return
        room.sessions.remove(session)
        self._presence.report(_presence(room))
        if not room.sessions:
            del self._rooms[room.id]
            self._stale_since.pop(room, None)
            self.window.remove(room)
            self._node.to_owner(ENGINE, room.id).unsubscribes.append(room.id)

    def _stall(self, room: _Subscription) -> None:
        metrics.STALLS.inc()
        room.is_stalled = True
        for session in room.sessions:
            session.send(_stalled(room))

    def _invalidate(self, room: _Subscription) -> None:
        self._stale_since.setdefault(room, self._node.now())
        self.window.add(room, room.id)


def _write_subscribe(room: _Subscription, batch: Batch) -> None:
    batch.subscribes.add(
        room_id=room.id,
        seen=room.number,
        recover=room.is_stalled and _has_players(room),
        snapshot=room.is_stalled or not all(each.seen for each in room.sessions),
    )


def _has_players(room: _Subscription) -> bool:
    return any(each.is_seated is not False for each in room.sessions)


def _stalled(room: _Subscription) -> PlayResponse:
    return PlayResponse(stalled=PlayResponse.AtRoom(room_id=room.id))


def _presence(room: _Subscription) -> RoomPresence.AtRoom:
    players = (each.player_id for each in room.sessions if each.is_seated is not False)
    return RoomPresence.AtRoom(room_id=room.id, player_ids=dict.fromkeys(players))
