"""Connects clients' streams to the services behind the gateway, whatever carries the stream."""

import asyncio
from collections.abc import Awaitable, Callable

from roundtrip.gateway import metrics
from roundtrip.gateway.chat import Chat
from roundtrip.gateway.limits import Limits, Source
from roundtrip.gateway.orders import Orders
from roundtrip.gateway.places import Places
from roundtrip.gateway.rooms import Rooms
from roundtrip.gateway.session import Link, Session
from roundtrip.gateway.tokens import Identity
from roundtrip.ids import check_id
from roundtrip.mesh.node import Listener, Node
from roundtrip.mesh.roster import CLOCK, ENGINE, GATEWAY, MATCHMAKING, Peer
from roundtrip.refusal import Refused
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse
from roundtrip.v1.matchmaking_pb2 import Place
from roundtrip.v1.mesh_pb2 import Parcel
from roundtrip.v1.table_pb2 import Answer, Command, Player

_PONG = PlayResponse(pong=PlayResponse.Pong()).SerializeToString()
_LONGEST_TOKEN_S = 365 * 86_400
_PARTING_S = 3
"""How long after a gateway or a clock has gone a stall may mean that NATS has split in two."""
_LARGEST_COMMAND = 2048
"""In bytes. A whole parcel of them must fit in one NATS message."""


class Switchboard(Listener):
    def __init__(
        self,
        node: Node,
        settings: Settings,
        tasks: Tasks,
        *,
        limits: Limits,
        chat: Chat,
        identify: Callable[[str], Identity],
        fetch_place: Callable[[Player], Awaitable[Place]],
        page_version: str = "",
    ) -> None:
        self.rooms = Rooms(node, settings.max_spectators, self._take_seating)
        self._node = node
        self._settings = settings
        self._limits = limits
        self._chat = chat
        self._identify = identify
        self._page_version = page_version
        self._orders = Orders(node)
        self._places = Places(node, tasks, fetch_place, self._take_place)
        self._sessions: dict[Session, None] = {}
        self._maybe_stranded: list[Session] = []
        self._parted_at = 0.0

    # From clients.

    def open(self, link: Link, source: Source) -> Session:
        """If the connection is refused, the session has already said goodbye."""
        session = Session(link, source)
        try:
            if not self._node.serving:
                raise Refused(codes.REFUSAL_CODE_UNAVAILABLE)
            self._limits.connect(source)
            self._sessions[session] = None
        except Refused as refused:
            self.dismiss(session, refused)
        return session

    def admit(self, session: Session) -> bool:
        """Counts a message on the connection. False if it is not to be read."""
        if session.is_closed:
            return False
        try:
            self._limits.messages.spend(session.source, session)
        except Refused as refused:
            self.dismiss(session, refused)
        return not session.is_closed

    def take(self, session: Session, request: PlayRequest) -> None:
        kind = request.WhichOneof("kind")
        try:
            if kind == "hello":
                self._greet(session, request.hello)
            elif kind == "ping":
                session.link.send(_PONG)
            elif not session.player_id:
                raise Refused(codes.REFUSAL_CODE_BAD_TOKEN)
            elif kind == "command":
                self._command(session, request.command)
            elif kind == "follow":
                self._limits.calls.spend(session.source, session.source.address)
                self._follow(session, request.follow.room_id)
            elif kind == "say":
                self._limits.chat_lines.spend(session.source, session.player_id)
                self._chat.say(session, request.say)
            else:
                raise Refused(codes.REFUSAL_CODE_MALFORMED, field="kind")
        except Refused as refused:
            if kind == "hello" or not session.player_id:
                self.dismiss(session, refused)
            elif kind == "command":
                session.answer(Answer(command_id=request.command.id[:40], refusal=refused.refusal))
            else:
                session.refuse(refused.refusal)

    def dismiss(self, session: Session, why: Refused) -> None:
        if not session.is_closed:
            metrics.count_refusal(why.code)
            session.send(PlayResponse(goodbye=why.refusal))
            session.link.close()
            self.close(session)

    def close(self, session: Session) -> None:
        """The stream has ended."""
        session.is_closed = True
        if session not in self._sessions:
            return
        del self._sessions[session]
        self._limits.disconnect(session.source)
        self._limits.messages.forget(session)
        if session.expiry:
            session.expiry.cancel()
        if session.player_id:
            session.lobby_id = ""
            self._orders.abandon(session)
            self._places.remove(session)
            self.rooms.follow(session, "")
            self._choose_chat(session)

    # From the other services.

    def receive(self, parcel: Parcel) -> None:
        sender = parcel.sender
        self.rooms.hear_from(sender)
        for delivery in parcel.deliveries:
            self.rooms.deliver(sender, delivery)
        for receipt in parcel.receipts:
            self._orders.settle(receipt)
        for player_id in parcel.nudges:
            self._places.refresh(player_id)
        stuck = self._orders.stuck_rooms() if parcel.probes else ()
        for probe in parcel.probes:
            if probe.room_id not in stuck and not self.rooms.is_in_doubt(probe.room_id):
                self._node.post.to(sender).echoes.append(probe)

    def restate(self, service: str) -> None:
        if service == ENGINE:
            self.rooms.doubt_all()
            self._orders.repeat(overdue_only=False)
        elif service == CLOCK:
            self.rooms.report_all()
        elif service == MATCHMAKING:
            self._places.report_all()

    def missed(self, peer: Peer) -> None:
        if peer.service == ENGINE:
            self.restate(ENGINE)
        elif peer.service == MATCHMAKING:
            self._places.refresh_waiting()

    def lapsed(self, peer: Peer) -> None:
        if peer.service in (GATEWAY, CLOCK):
            self._maybe_stranded, self._parted_at = list(self._sessions), self._node.now()
        elif peer.service == MATCHMAKING:
            self._places.refresh_waiting()

    def reshare(self) -> None:
        # The clock takes this for an outage, not for these players' disconnecting, because a
        # gateway that is not serving reports nothing.
        if not self._node.serving:
            for session in list(self._sessions):
                self.dismiss(session, Refused(codes.REFUSAL_CODE_UNAVAILABLE))

    def beat(self) -> None:
        self.rooms.beat()
        self._orders.repeat(overdue_only=True)
        # Their games may be going on without them, on the other side.
        if self._node.now() - self._parted_at > _PARTING_S:
            self._maybe_stranded = []
        for session in self._maybe_stranded:
            if self.rooms.is_stalled(session.room_id):
                self.dismiss(session, Refused(codes.REFUSAL_CODE_UNAVAILABLE))

    def _greet(self, session: Session, hello: PlayRequest.Hello) -> None:
        identity = self._identify(hello.token)
        if session.player_id not in ("", identity.player.id):
            raise Refused(codes.REFUSAL_CODE_BAD_TOKEN)
        valid_s = min(identity.valid_for_s(), _LONGEST_TOKEN_S)
        if session.expiry:
            session.expiry.cancel()
        session.expiry = asyncio.get_running_loop().call_later(valid_s, self._expire, session)
        session.nickname = identity.player.nickname
        welcome = PlayResponse.Welcome(
            player=identity.player,
            time_scale=self._settings.time_scale,
            public_url=self._settings.public_url,
            page_version=self._page_version,
            token_valid_seconds=int(valid_s),
        )
        session.send(PlayResponse(welcome=welcome))
        if session.player_id:
            return
        session.player_id = identity.player.id
        self._places.add(session)
        if hello.room_id:
            self._follow(session, hello.room_id)
        if not session.source.is_load_test:
            self._dismiss_oldest(session.player_id)

    def _dismiss_oldest(self, player_id: str) -> None:
        # The oldest is the likeliest to be a dead phone's, so the newest is never the one refused.
        most = self._settings.max_connections_per_player
        for oldest in self._places.sessions_of(player_id)[:-most]:
            limit = "max_connections_per_player"
            self.dismiss(oldest, Refused(codes.REFUSAL_CODE_TOO_MANY, limit=limit, most=most))

    def _expire(self, session: Session) -> None:
        self.dismiss(session, Refused(codes.REFUSAL_CODE_TOKEN_EXPIRED))

    def _follow(self, session: Session, room_id: str) -> None:
        try:
            self.rooms.follow(session, room_id and check_id(room_id, "room_id"))
        except Refused:
            gone = codes.Refusal(code=codes.REFUSAL_CODE_ROOM_GONE)
            unfollowed = PlayResponse.Unfollowed(room_id=room_id[:200], refusal=gone)
            self.rooms.follow(session, "")
            session.send(PlayResponse(unfollowed=unfollowed))

    def _command(self, session: Session, command: Command) -> None:
        self._limits.commands.spend(session.source, session.player_id)
        check_id(command.id, "id")
        if not session.room_id or command.room_id != session.room_id:
            raise Refused(codes.REFUSAL_CODE_NOT_SEATED)
        if command.ByteSize() > _LARGEST_COMMAND:
            raise Refused(codes.REFUSAL_CODE_TOO_LONG, field="command", most=_LARGEST_COMMAND)
        self._orders.submit(session, command)

    def _take_place(self, session: Session, place: Place) -> None:
        response = PlayResponse(place=place).SerializeToString(deterministic=True)
        if session.is_seated is False and place.room.room_id == session.room_id != "":
            # Matchmaking could not ask the engine in time, and took the seat to be still held.
            asyncio.get_running_loop().call_later(1, self._take_seating, session)
        if response == session.place:
            return
        is_first_with_room_named = session.place is None and bool(session.room_id)
        was_in, was_waiting_in = session.own_room_id, session.lobby_id
        session.place = response
        session.own_room_id, session.lobby_id = place.room.room_id, place.lobby.room_id
        session.link.send(response)
        has_new_room = session.own_room_id not in ("", was_in, session.room_id)
        has_new_lobby = session.lobby_id not in ("", was_waiting_in, session.room_id)
        has_moved = has_new_room or (has_new_lobby and session.is_seated)
        if has_moved and not is_first_with_room_named:
            self.rooms.follow(session, session.own_room_id)
        self._choose_chat(session)

    def _take_seating(self, session: Session) -> None:
        # Nobody tells matchmaking of a seat that is lost in mid-game.
        if session.is_seated is False and session.room_id == session.own_room_id:
            self._places.refresh(session.player_id)
        self._choose_chat(session)

    def _choose_chat(self, session: Session) -> None:
        # Until the engine has said who is seated, matchmaking's word or the lobby's chat will do.
        is_expected = session.room_id in (session.own_room_id, session.chat_id)
        is_seated = is_expected if session.is_seated is None else session.is_seated
        in_room = session.room_id if is_seated else ""
        self._chat.join(session, session.lobby_id or in_room)
