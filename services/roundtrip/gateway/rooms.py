"""The rooms that this gateway's clients follow: their updates down, and their presence up.

A room is *in doubt* from the moment that an update of its may have been missed until the engine
answers a Watch. Clients are told if that takes long, so none looks connected to a stale board.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from roundtrip.gateway import metrics
from roundtrip.gateway.session import Session
from roundtrip.mesh.node import Node
from roundtrip.mesh.roster import CLOCK, ENGINE
from roundtrip.v1.gateway_pb2 import PlayResponse
from roundtrip.v1.mesh_pb2 import Delivery, Presence
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_TOO_MANY, Refusal

_PATIENCE_S = 1.0
"""A doubt that lasts longer is a stall: clients are told, and it counts as an outage."""
_SILENCE_S = 1.25
"""An engine sends a parcel at every beat, so after this long some have gone missing."""


@dataclass(slots=True, eq=False)
class _Followed:
    id: str
    sessions: list[Session] = field(default_factory=list)
    number: int = 0
    is_stalled: bool = False


class Rooms:
    def __init__(
        self, node: Node, most_spectators: int, on_seating: Callable[[Session], None]
    ) -> None:
        """`on_seating` is called when a session's room or `is_seated` has changed."""
        self._node = node
        self._most_spectators = most_spectators
        self._on_seating = on_seating
        self._rooms: dict[str, _Followed] = {}
        self._in_doubt: dict[_Followed, float] = {}
        self._heard_at: dict[str, float] = {}

    def __len__(self) -> int:
        return len(self._rooms)

    def follow(self, session: Session, room_id: str) -> None:
        """An empty id follows none. Following the same room again brings a snapshot."""
        if room_id != session.room_id:
            self._leave(session)
            session.room_id, session.is_seated = room_id, None
            if room_id:
                room = self._rooms.setdefault(room_id, _Followed(room_id))
                room.sessions.append(session)
                self._report(room)
            self._on_seating(session)
        session.seen = 0
        if room_id:
            self._doubt(self._rooms[room_id])

    def deliver(self, engine: str, delivery: Delivery) -> None:
        room = self._rooms.get(delivery.room_id)
        if room is None:
            self._node.post.to(engine).unwatches.append(delivery.room_id)
        elif engine != self._node.roster.owner(ENGINE, room.id):
            return
        elif delivery.number:
            self._pass_on(room, delivery)
        elif delivery.stalled:
            self._in_doubt.setdefault(room, self._node.now())
        else:
            for session in list(room.sessions):
                self._turn_away(session, delivery.refusal)

    def is_in_doubt(self, room_id: str) -> bool:
        return self._rooms.get(room_id) in self._in_doubt

    def is_stalled(self, room_id: str) -> bool:
        return room_id in self._rooms and self._rooms[room_id].is_stalled

    def hear_from(self, replica: str) -> None:
        self._heard_at[replica] = self._node.now()

    def doubt_all(self) -> None:
        for room in self._rooms.values():
            self._doubt(room)

    def report_all(self) -> None:
        clocks = self._node.roster.names(CLOCK)
        reports = {clock: Presence(whole_among=clocks) for clock in clocks}
        for room in self._rooms.values():
            if clock := self._node.roster.owner(CLOCK, room.id):
                reports[clock].rooms.append(_presence(room))
        for clock, report in reports.items():
            self._node.post.to(clock).presence.append(report)

    def beat(self) -> None:
        now = self._node.now()
        for replica in [each for each, at in self._heard_at.items() if now - at > _SILENCE_S]:
            del self._heard_at[replica]
            for room in self._rooms.values():
                if self._node.roster.owner(ENGINE, room.id) == replica:
                    self._doubt(room)
        for room, since in self._in_doubt.items():
            if now - since > _PATIENCE_S and not room.is_stalled:
                self._stall(room)
            if now - since > _PATIENCE_S / 4:
                self._watch(room)

    def _pass_on(self, room: _Followed, delivery: Delivery) -> None:
        number, public = delivery.number, delivery.public
        is_overruled = delivery.overrules == room.number > number
        if number < room.number and not is_overruled:
            self._doubt(room)
            return
        room.number = number
        if public:
            if room.is_stalled:
                self._watch(room)  # No earlier request for a recovery need have got through.
            parts = {part.player_id: part.own for part in delivery.parts[:]}
            for session in list(room.sessions):
                if number != session.seen or room.is_stalled:
                    self._send(room, session, public, parts.get(session.player_id))
            room.is_stalled = False
        is_back = room in self._in_doubt and not room.is_stalled
        if is_back and all(session.seen for session in room.sessions):
            del self._in_doubt[room]

    def _send(self, room: _Followed, session: Session, public: bytes, own: bytes | None) -> None:
        if own is None and session.is_seated is None and self._is_crowded(room):
            arguments = {"limit": "max_spectators", "most": str(self._most_spectators)}
            self._turn_away(session, Refusal(code=REFUSAL_CODE_TOO_MANY, arguments=arguments))
            return
        session.seen = room.number
        session.send_update(public + own if own else public)
        if session.is_seated != (own is not None):
            session.is_seated = own is not None
            self._on_seating(session)

    def _is_crowded(self, room: _Followed) -> bool:
        return sum(each.is_seated is False for each in room.sessions) >= self._most_spectators

    def _turn_away(self, session: Session, refusal: Refusal) -> None:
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
            self._in_doubt.pop(room, None)
            self._node.to_owner(ENGINE, room.id).unwatches.append(room.id)

    def _stall(self, room: _Followed) -> None:
        metrics.STALLS.inc()
        room.is_stalled = True
        for session in room.sessions:
            session.send(PlayResponse(stalled=PlayResponse.AtRoom(room_id=room.id)))

    def _doubt(self, room: _Followed) -> None:
        self._in_doubt.setdefault(room, self._node.now())
        self._watch(room)

    def _watch(self, room: _Followed) -> None:
        self._node.to_owner(ENGINE, room.id).watches.add(
            room_id=room.id,
            seen=room.number,
            recover=room.is_stalled and any(each.is_seated is not False for each in room.sessions),
            snapshot=room.is_stalled or not all(each.seen for each in room.sessions),
        )

    def _report(self, room: _Followed) -> None:
        self._node.to_owner(CLOCK, room.id).presence.add().rooms.append(_presence(room))


def _presence(room: _Followed) -> Presence.AtRoom:
    players = (each.player_id for each in room.sessions if each.is_seated is not False)
    return Presence.AtRoom(room_id=room.id, player_ids=dict.fromkeys(players))
