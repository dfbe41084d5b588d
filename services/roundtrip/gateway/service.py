"""The gateway: opens and closes sessions, and routes their messages, over either transport."""

from collections.abc import Awaitable, Callable, Collection
from itertools import islice

from roundtrip.gateway import metrics
from roundtrip.gateway.activity import ActivityReporter
from roundtrip.gateway.admission import Admission, Priority
from roundtrip.gateway.authenticator import Authenticator
from roundtrip.gateway.chat import Chat
from roundtrip.gateway.evacuation import Evacuation
from roundtrip.gateway.fetched_keys import KeyPending
from roundtrip.gateway.key_waits import KeyWaits
from roundtrip.gateway.limits import Limits, Source
from roundtrip.gateway.pending_commands import PendingCommands
from roundtrip.gateway.places import Places
from roundtrip.gateway.session import Connection, Session
from roundtrip.gateway.standings import Standings
from roundtrip.gateway.stream_auth import StreamAuth
from roundtrip.ids import check_id
from roundtrip.mesh.membership import CLOCK, ENGINE, MATCHMAKING, Peer
from roundtrip.mesh.node import Listener, Node
from roundtrip.refusal import Refused
from roundtrip.runtime.deletion import is_under_way
from roundtrip.runtime.errors import internal_error
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.runtime.sanctions import ANNOUNCEMENT
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tasks import Tasks
from roundtrip.runtime.tracing import Tracer
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse
from roundtrip.v1.matchmaking_pb2 import Place
from roundtrip.v1.mesh_pb2 import Batch, Probe
from roundtrip.v1.table_pb2 import Answer, Command, Player

_PONG = PlayResponse(pong=PlayResponse.Pong()).SerializeToString()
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
        admission: Admission,
        chat: Chat,
        authenticator: Authenticator,
        restrictions: Restrictions,
        standings: Standings,
        fetch_place: Callable[[Player], Awaitable[Place]],
        page_version: str = "",
        tracer: Tracer | None = None,
    ) -> None:
        self._places = places = Places(node, tasks, chat, fetch_place, settings.max_spectators)
        self._status, self.subscriptions = places.status, places.subscriptions
        self._node = node
        self._settings = settings
        self._limits = limits
        self._chat = chat
        self._auth = StreamAuth(authenticator, standings, settings, page_version, self.disconnect)
        self._key_waits = KeyWaits(authenticator, tasks, self.handle, self.disconnect)
        self._standings = standings
        self._restrictions = restrictions
        restrictions.listeners.append(self._on_restriction)
        self._pending = PendingCommands(node, settings.slow_move_ms, tracer)
        self._sessions: dict[Session, None] = {}
        self._admission = admission
        self._evacuation = Evacuation(node)
        self._activity = ActivityReporter(node)
        self._arrivals = 0
        self._was_cut_off = False

    # From clients.

    def open(self, connection: Connection, source: Source) -> Session:
        """If the connection is refused, the session has already said goodbye."""
        session = Session(connection, source)
        try:
            if not self._node.serving:
                raise Refused(codes.REFUSAL_CODE_UNAVAILABLE)
            self._limits.connect(source)
            self._arrivals += 1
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
                if not self._key_waits.hold(session, request):
                    self._hello(session, request.hello)
            elif kind == "ping":
                session.connection.send(_PONG)
            elif not session.player_id:
                if not self._key_waits.hold(session, request):
                    raise Refused(codes.REFUSAL_CODE_BAD_TOKEN)
            elif kind == "command":
                self._command(session, request.command)
            elif kind == "follow":
                self._limits.calls.spend(session.source, session.source.address)
                self._follow(session, request.follow.room_id)
            elif kind == "say":
                self._limits.chat_lines.spend(session.source, session.player_id)
                self._standings.check_may_chat(session.player_id)
                self._chat.say(session, request.say)
            else:
                raise Refused(codes.REFUSAL_CODE_MALFORMED, field="kind")
        except KeyPending as pending:
            self._key_waits.begin(session, request, pending)
        except Exception as error:
            refused = error if isinstance(error, Refused) else internal_error("a request failed")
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
            self._pending.abandon(session)
            self._places.remove(session)

    # From the other services.

    def receive(self, batch: Batch) -> None:
        sender = batch.sender
        if self._node.membership.peers[sender].service == ENGINE:
            self.subscriptions.note_batch_from(sender)
        for update in batch.updates:
            self.subscriptions.on_update(sender, update)
        for result in batch.results:
            self._pending.on_result(result)
        for player_id in batch.place_changes:
            self._status.refresh(player_id)
        for probe in batch.probes:
            untold = (self._status.is_yet_to_be_told(each, probe.room_id) for each in probe.absent)
            if any(untold):
                self.subscriptions.report_outage(probe.room_id)
            elif self._can_hear(probe, sender):
                self._node.batcher.to(sender).probe_acks.append(probe)

    def resync(self, peer: Peer, partitions: set[int]) -> None:
        if peer.service == ENGINE:
            self.subscriptions.window.resend(partitions)
            self.subscriptions.invalidate(partitions)
            self._pending.window.resend(partitions)
        elif peer.service == CLOCK:
            self.subscriptions.report_presence(peer, partitions)
        elif peer.service == MATCHMAKING:
            self._status.report_all(peer.name)
            self._status.refresh_waiting()

    def on_gap(self, peer: Peer) -> None:
        if peer.service == ENGINE:
            self.subscriptions.invalidate(self._node.membership.owned_by(peer))

    def on_peer_down(self, peer: Peer) -> None:
        self._evacuation.on_peer_down(peer)
        if peer.service == MATCHMAKING:
            self._status.refresh_waiting()
        elif peer.service == ENGINE and not self._node.membership.names(ENGINE):
            self.resync(peer, set(range(self._node.membership.partitions)))

    def on_rebalance(self) -> None:
        if self._node.has_left:
            # The clock takes this for an outage, because a gateway that has left reports nothing.
            for session in list(self._sessions):
                self.disconnect(session, Refused(codes.REFUSAL_CODE_UNAVAILABLE))
        elif not self._node.serving:
            self.subscriptions.invalidate()
            self._was_cut_off = True
        elif self._was_cut_off:
            self._was_cut_off = False
            self._chat.catch_up_all()

    def on_heartbeat(self) -> None:
        node, windows = self._node, (self._pending.window, self.subscriptions.window)
        queue_delay_s = max(window.queue_delay_s() for window in windows)
        self._admission.observe(node.now(), node.lag_s, queue_delay_s, self._arrivals)
        self._arrivals = 0
        self.subscriptions.on_heartbeat()
        self._pending.window.on_heartbeat()
        self._places.fetch_overdue()
        is_busy = not self._admission.admits(Priority.BROWSING)
        self._activity.on_heartbeat(self._status.players_online, is_busy=is_busy)
        stranded = dict.fromkeys(self.subscriptions.stranded_sessions())
        if self._evacuation.is_isolated():
            # A game may begin without them, and nobody would know where they are.
            stranded |= dict.fromkeys(each for each in self._sessions if not each.room_id)
        self._evacuate(stranded)

    def on_cut_off(self) -> None:
        self.subscriptions.tell_stalls()
        self._evacuate(self._sessions)

    def _evacuate(self, stranded: Collection[Session]) -> None:
        for session in list(islice(stranded, self._evacuation.quota(len(stranded)))):
            metrics.EVACUATED.inc()
            room_id = session.room_id if session.is_seated is not False else ""
            self.disconnect(session, Refused(codes.REFUSAL_CODE_UNAVAILABLE))
            if room_id:
                self.subscriptions.report_outage(room_id)

    def _can_hear(self, probe: Probe, clock: str) -> bool:
        """Whether the room's players could have answered through this gateway, had they tried."""
        room_id = probe.room_id
        players = (
            each for each in self.subscriptions.sessions(room_id) if each.is_seated is not False
        )
        return (
            self._admission.hears_everybody(self._node.now())
            and self._node.membership.owner(CLOCK, room_id) == clock
            and not self.subscriptions.is_stale(room_id)
            and not self.subscriptions.catch_up(room_id, probe.number)
            and not any(self._pending.is_delayed(each.player_id, room_id) for each in players)
        )

    def _hello(self, session: Session, hello: PlayRequest.Hello) -> None:
        player_id = self._auth.accept(session, hello.token)
        self._activity.on_hello(player_id, session.nickname)
        if session.player_id:
            return
        session.player_id = player_id
        if hello.room_id:
            self._follow(session, hello.room_id)
        self._places.add(session)
        if not session.source.is_load_test:
            self._disconnect_oldest(session.player_id)

    def _disconnect_oldest(self, player_id: str) -> None:
        # The oldest is the likeliest to be a dead phone's, so the newest is never the one refused.
        most = self._settings.max_connections_per_player
        for oldest in self._status.sessions_of(player_id)[:-most]:
            limit = "max_connections_per_player"
            self.disconnect(oldest, Refused(codes.REFUSAL_CODE_TOO_MANY, limit=limit, most=most))

    def _on_restriction(self, key: str) -> None:
        if is_under_way(self._restrictions.get(key)):
            self._activity.forget(key)
        for session in list(self._sessions) if key == ANNOUNCEMENT else ():
            self._auth.tell_standing(session)
        for session in self._status.sessions_of(key):
            self._auth.check_again(session)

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
        blockers = self._restrictions.blockers_of(session.player_id)
        self._pending.submit(session, command, session.at_table(blockers) if blockers else ())
