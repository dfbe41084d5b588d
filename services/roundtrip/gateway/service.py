"""The gateway: opens and closes sessions, and routes their messages, over either transport."""

import asyncio
from collections.abc import Awaitable, Callable

from roundtrip.gateway import metrics
from roundtrip.gateway.chat import Chat
from roundtrip.gateway.limits import Limits, Source
from roundtrip.gateway.pending_commands import PendingCommands
from roundtrip.gateway.player_status import PlayerStatus
from roundtrip.gateway.session import Connection, Session
from roundtrip.gateway.subscriptions import Subscriptions
from roundtrip.gateway.tokens import Identity
from roundtrip.ids import check_id
from roundtrip.mesh.membership import CLOCK, ENGINE, GATEWAY, MATCHMAKING, Peer
from roundtrip.mesh.node import Listener, Node
from roundtrip.refusal import Refused
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse
from roundtrip.v1.matchmaking_pb2 import Place
from roundtrip.v1.mesh_pb2 import Batch
from roundtrip.v1.table_pb2 import Answer, Command, Player

_PONG = PlayResponse(pong=PlayResponse.Pong()).SerializeToString()
_LONGEST_TOKEN_S = 365 * 86_400
_SPLIT_WINDOW_S = 3
"""How long after a gateway or a clock has gone a stall may mean that NATS has split in two."""
_LARGEST_COMMAND = 2048
"""In bytes. A whole batch of them must fit in one NATS message."""


class Gateway(Listener):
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
        self.subscriptions = Subscriptions(node, settings.max_spectators, self._on_seat_change)
        self._node = node
        self._settings = settings
        self._limits = limits
        self._chat = chat
        self._identify = identify
        self._page_version = page_version
        self._pending = PendingCommands(node)
        self._status = PlayerStatus(node, tasks, fetch_place, self._on_place)
        self._sessions: dict[Session, None] = {}
        self._maybe_stranded: list[Session] = []
        self._peer_lost_at = 0.0

    # From clients.

    def open(self, connection: Connection, source: Source) -> Session:
        """If the connection is refused, the session has already said goodbye."""
        session = Session(connection, source)
        try:
            if not self._node.serving:
                raise Refused(codes.REFUSAL_CODE_UNAVAILABLE)
            self._limits.connect(source)
            self._sessions[session] = None
        except Refused as refused:
            self.disconnect(session, refused)
        return session

    def admit(self, session: Session) -> bool:
        """Counts a message on the connection. False if it is not to be read."""
        if session.is_closed:
            return False
        try:
            self._limits.messages.spend(session.source, session)
        except Refused as refused:
            self.disconnect(session, refused)
        return not session.is_closed

    def handle(self, session: Session, request: PlayRequest) -> None:
        kind = request.WhichOneof("kind")
        try:
            if kind == "hello":
                self._hello(session, request.hello)
            elif kind == "ping":
                session.connection.send(_PONG)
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
                self.disconnect(session, refused)
            elif kind == "command":
                session.answer(Answer(command_id=request.command.id[:40], refusal=refused.refusal))
            else:
                session.refuse(refused.refusal)

    def disconnect(self, session: Session, why: Refused) -> None:
        if not session.is_closed:
            metrics.count_refusal(why.code)
            session.send(PlayResponse(goodbye=why.refusal))
            session.connection.close()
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
            self._pending.abandon(session)
            self._status.remove(session)
            self.subscriptions.follow(session, "")
            self._choose_chat(session)

    # From the other services.

    def receive(self, batch: Batch) -> None:
        sender = batch.sender
        self.subscriptions.note_batch_from(sender)
        for update in batch.updates:
            self.subscriptions.on_update(sender, update)
        for result in batch.results:
            self._pending.on_result(result)
        for player_id in batch.place_changes:
            self._status.refresh(player_id)
        stuck = self._pending.stuck_rooms() if batch.probes else ()
        for probe in batch.probes:
            if probe.room_id not in stuck and not self.subscriptions.is_stale(probe.room_id):
                self._node.batcher.to(sender).probe_acks.append(probe)

    def resync(self, service: str) -> None:
        if service == ENGINE:
            self.subscriptions.invalidate_all()
            self._pending.repeat(overdue_only=False)
        elif service == CLOCK:
            self.subscriptions.report_all()
        elif service == MATCHMAKING:
            self._status.report_all()

    def on_gap(self, peer: Peer) -> None:
        if peer.service == ENGINE:
            self.resync(ENGINE)
        elif peer.service == MATCHMAKING:
            self._status.refresh_waiting()

    def on_peer_down(self, peer: Peer) -> None:
        if peer.service in (GATEWAY, CLOCK):
            self._maybe_stranded, self._peer_lost_at = list(self._sessions), self._node.now()
        elif peer.service == MATCHMAKING:
            self._status.refresh_waiting()

    def on_rebalance(self) -> None:
        # The clock takes this for an outage, not for these players' disconnecting, because a
        # gateway that is not serving reports nothing.
        if not self._node.serving:
            for session in list(self._sessions):
                self.disconnect(session, Refused(codes.REFUSAL_CODE_UNAVAILABLE))

    def on_heartbeat(self) -> None:
        self.subscriptions.on_heartbeat()
        self._pending.repeat(overdue_only=True)
        # Their games may be going on without them, on the other side.
        if self._node.now() - self._peer_lost_at > _SPLIT_WINDOW_S:
            self._maybe_stranded = []
        for session in self._maybe_stranded:
            if self.subscriptions.is_stalled(session.room_id):
                self.disconnect(session, Refused(codes.REFUSAL_CODE_UNAVAILABLE))

    def _hello(self, session: Session, hello: PlayRequest.Hello) -> None:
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
        self._status.add(session)
        if hello.room_id:
            self._follow(session, hello.room_id)
        if not session.source.is_load_test:
            self._disconnect_oldest(session.player_id)

    def _disconnect_oldest(self, player_id: str) -> None:
        # The oldest is the likeliest to be a dead phone's, so the newest is never the one refused.
        most = self._settings.max_connections_per_player
        for oldest in self._status.sessions_of(player_id)[:-most]:
            limit = "max_connections_per_player"
            self.disconnect(oldest, Refused(codes.REFUSAL_CODE_TOO_MANY, limit=limit, most=most))

    def _expire(self, session: Session) -> None:
        self.disconnect(session, Refused(codes.REFUSAL_CODE_TOKEN_EXPIRED))

    def _follow(self, session: Session, room_id: str) -> None:
        try:
            self.subscriptions.follow(session, room_id and check_id(room_id, "room_id"))
        except Refused:
            gone = codes.Refusal(code=codes.REFUSAL_CODE_ROOM_GONE)
            unfollowed = PlayResponse.Unfollowed(room_id=room_id[:200], refusal=gone)
            self.subscriptions.follow(session, "")
            session.send(PlayResponse(unfollowed=unfollowed))

    def _command(self, session: Session, command: Command) -> None:
        self._limits.commands.spend(session.source, session.player_id)
        check_id(command.id, "id")
        if not session.room_id or command.room_id != session.room_id:
            raise Refused(codes.REFUSAL_CODE_NOT_SEATED)
        if command.ByteSize() > _LARGEST_COMMAND:
            raise Refused(codes.REFUSAL_CODE_TOO_LONG, field="command", most=_LARGEST_COMMAND)
        self._pending.submit(session, command)

    def _on_place(self, session: Session, place: Place) -> None:
        response = PlayResponse(place=place).SerializeToString(deterministic=True)
        if session.is_seated is False and place.room.room_id == session.room_id != "":
            # Matchmaking could not ask the engine in time, and took the seat to be still held.
            asyncio.get_running_loop().call_later(1, self._on_seat_change, session)
        if response == session.place:
            return
        is_first_with_room_named = session.place is None and bool(session.room_id)
        was_in, was_waiting_in = session.own_room_id, session.lobby_id
        session.place = response
        session.own_room_id, session.lobby_id = place.room.room_id, place.lobby.room_id
        session.connection.send(response)
        has_new_room = session.own_room_id not in ("", was_in, session.room_id)
        has_new_lobby = session.lobby_id not in ("", was_waiting_in, session.room_id)
        has_moved = has_new_room or (has_new_lobby and session.is_seated)
        if has_moved and not is_first_with_room_named:
            self.subscriptions.follow(session, session.own_room_id)
        self._choose_chat(session)

    def _on_seat_change(self, session: Session) -> None:
        # Nobody tells matchmaking of a seat that is lost in mid-game.
        if session.is_seated is False and session.room_id == session.own_room_id:
            self._status.refresh(session.player_id)
        self._choose_chat(session)

    def _choose_chat(self, session: Session) -> None:
        # Until the engine has said who is seated, go by the place, or keep the lobby's chat.
        is_expected = session.room_id in (session.own_room_id, session.chat_id)
        is_seated = is_expected if session.is_seated is None else session.is_seated
        in_room = session.room_id if is_seated else ""
        self._chat.join(session, session.lobby_id or in_room)
