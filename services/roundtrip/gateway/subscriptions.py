"""The rooms that this gateway's clients follow: fans out their updates, and reports presence.

A subscription is stale from when an update may have been lost until the engine answers a
Subscribe. Clients are told if that takes long, so none looks connected to an old board.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from roundtrip.gateway import metrics
from roundtrip.gateway.session import Session
from roundtrip.mesh.membership import CLOCK, ENGINE
from roundtrip.mesh.node import Node
from roundtrip.v1.gateway_pb2 import PlayResponse
from roundtrip.v1.mesh_pb2 import RoomPresence, RoomUpdate
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_TOO_MANY, Refusal

_STALL_AFTER_S = 1.0
"""Stale for longer than this is a stall: clients are told, and it counts as an outage."""
_SILENCE_S = 1.25
"""An engine sends a batch at every heartbeat, so after this long some have gone missing."""


@dataclass(slots=True, eq=False)
class _Subscription:
    id: str
    sessions: list[Session] = field(default_factory=list)
    number: int = 0
    is_stalled: bool = False


class Subscriptions:
    def __init__(
        self, node: Node, most_spectators: int, on_seat_change: Callable[[Session], None]
    ) -> None:
        """`on_seat_change` is called when a session's room or `is_seated` has changed."""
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
                room = self._rooms.setdefault(room_id, _Subscription(room_id))
                room.sessions.append(session)
                self._report(room)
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
            self._stale_since.setdefault(room, self._node.now())
        else:
            for session in list(room.sessions):
                self._unfollow(session, update.refusal)

    def is_stale(self, room_id: str) -> bool:
        return self._rooms.get(room_id) in self._stale_since

    def is_stalled(self, room_id: str) -> bool:
        return room_id in self._rooms and self._rooms[room_id].is_stalled

    def note_batch_from(self, replica: str) -> None:
        self._heard_at[replica] = self._node.now()

    def invalidate_all(self) -> None:
        for room in self._rooms.values():
            self._invalidate(room)

    def report_all(self) -> None:
        clocks = self._node.membership.names(CLOCK)
        reports = {clock: RoomPresence(full_among=clocks) for clock in clocks}
        for room in self._rooms.values():
            if clock := self._node.membership.owner(CLOCK, room.id):
                reports[clock].rooms.append(_presence(room))
        for clock, report in reports.items():
            self._node.batcher.to(clock).presence.append(report)

    def on_heartbeat(self) -> None:
        now = self._node.now()
        for replica in [each for each, at in self._heard_at.items() if now - at > _SILENCE_S]:
            del self._heard_at[replica]
            for room in self._rooms.values():
                if self._node.membership.owner(ENGINE, room.id) == replica:
                    self._invalidate(room)
        for room, since in self._stale_since.items():
            if now - since > _STALL_AFTER_S and not room.is_stalled:
                self._stall(room)
            if now - since > _STALL_AFTER_S / 4:
                self._subscribe(room)

    def _fan_out(self, room: _Subscription, update: RoomUpdate) -> None:
        number, public = update.number, update.public
        is_overruled = update.overrules == room.number > number
        if number < room.number and not is_overruled:
            self._invalidate(room)
            return
        room.number = number
        if public:
            if room.is_stalled:
                self._subscribe(room)  # No earlier request for a recovery need have got through.
            parts = {part.player_id: part.own for part in update.parts[:]}
            for session in list(room.sessions):
                if number != session.seen or room.is_stalled:
                    self._send(room, session, public, parts.get(session.player_id))
            room.is_stalled = False
        is_back = room in self._stale_since and not room.is_stalled
        if is_back and all(session.seen for session in room.sessions):
            del self._stale_since[room]

    def _send(
        self, room: _Subscription, session: Session, public: bytes, own: bytes | None
    ) -> None:
        if own is None and session.is_seated is None and self._is_crowded(room):
            arguments = {"limit": "max_spectators", "most": str(self._most_spectators)}
            self._unfollow(session, Refusal(code=REFUSAL_CODE_TOO_MANY, arguments=arguments))
            return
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
        self._report(room)
        if not room.sessions:
            del self._rooms[room.id]
            self._stale_since.pop(room, None)
            self._node.to_owner(ENGINE, room.id).unsubscribes.append(room.id)

    def _stall(self, room: _Subscription) -> None:
        metrics.STALLS.inc()
        room.is_stalled = True
        for session in room.sessions:
            session.send(PlayResponse(stalled=PlayResponse.AtRoom(room_id=room.id)))

    def _invalidate(self, room: _Subscription) -> None:
        self._stale_since.setdefault(room, self._node.now())
        self._subscribe(room)

    def _subscribe(self, room: _Subscription) -> None:
        self._node.to_owner(ENGINE, room.id).subscribes.add(
            room_id=room.id,
            seen=room.number,
            recover=room.is_stalled and any(each.is_seated is not False for each in room.sessions),
            snapshot=room.is_stalled or not all(each.seen for each in room.sessions),
        )

    def _report(self, room: _Subscription) -> None:
        self._node.to_owner(CLOCK, room.id).presence.add().rooms.append(_presence(room))


def _presence(room: _Subscription) -> RoomPresence.AtRoom:
    players = (each.player_id for each in room.sessions if each.is_seated is not False)
    return RoomPresence.AtRoom(room_id=room.id, player_ids=dict.fromkeys(players))
