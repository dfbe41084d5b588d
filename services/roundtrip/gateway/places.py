"""Tells each session its player's place, and has it follow that place's room and chat."""

import asyncio
from collections.abc import Awaitable, Callable

from roundtrip.gateway.chat import Chat
from roundtrip.gateway.player_status import PlayerStatus
from roundtrip.gateway.roster import Roster
from roundtrip.gateway.session import Session
from roundtrip.gateway.subscriptions import Subscriptions
from roundtrip.mesh.node import Node
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1.gateway_pb2 import PlayResponse
from roundtrip.v1.matchmaking_pb2 import Place
from roundtrip.v1.table_pb2 import PHASE_PAUSED, PHASE_RUNNING, Player, Update

_VIEW_WAIT_S = 1.5
"""How long a Hello that names a room waits for the engine before matchmaking is asked."""


class Places:
    def __init__(
        self,
        node: Node,
        tasks: Tasks,
        chat: Chat,
        fetch_place: Callable[[Player], Awaitable[Place]],
        most_spectators: int,
    ) -> None:
        self.status = PlayerStatus(node, tasks, fetch_place, self._on_place)
        self.subscriptions = Subscriptions(
            node, most_spectators, self._on_seat_change, self._on_first_view, self.status.refresh
        )
        self._node = node
        self._chat = chat
        self._awaiting_view: dict[Session, float] = {}
        """Sessions whose place is to be read off their room's first update, and since when."""

    def add(self, session: Session) -> None:
        if session.room_id:
            self._awaiting_view[session] = self._node.now()
        self.status.add(session, fetch_place=not session.room_id)

    def remove(self, session: Session) -> None:
        self._awaiting_view.pop(session, None)
        session.lobby_id = ""
        self.status.remove(session)
        self.subscriptions.follow(session, "")
        self._choose_chat(session)

    def _on_first_view(self, session: Session, public: bytes | None) -> None:
        """Whoever holds a seat in an unfinished game is there and nowhere else."""
        if self._awaiting_view.pop(session, None) is None:
            return
        table = Update.FromString(public or b"").table
        if table.phase in (PHASE_RUNNING, PHASE_PAUSED):
            seated = Place.Seated(room_id=session.room_id, game=table.setup.plan.game)
            self._on_place(session, Place(room=seated))
        else:
            self.status.refresh(session.player_id)

    def fetch_overdue(self) -> None:
        before = self._node.now() - _VIEW_WAIT_S
        for session in [each for each, since in self._awaiting_view.items() if since < before]:
            if not self.subscriptions.awaits_busy_engine(session.room_id):
                del self._awaiting_view[session]
                self.status.refresh(session.player_id)

    def _on_place(self, session: Session, place: Place) -> None:
        self._awaiting_view.pop(session, None)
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
        if session.lobby_id:
            session.lobby_roster = Roster.of_lobby(place.lobby)
        session.connection.send(response)
        has_new_room = session.own_room_id not in ("", was_in, session.room_id)
        has_new_lobby = session.lobby_id not in ("", was_waiting_in, session.room_id)
        has_moved = has_new_room or (has_new_lobby and session.is_seated)
        if has_moved and not is_first_with_room_named:
            self.subscriptions.follow(session, session.own_room_id)
        self._choose_chat(session)

    def _on_seat_change(self, session: Session) -> None:
        # Nobody tells matchmaking of a seat that is lost in mid-game.
        has_lost_seat = session.is_seated is False and session.room_id == session.own_room_id
        if has_lost_seat or self._awaiting_view.pop(session, None) is not None:
            self.status.refresh(session.player_id)
        self._choose_chat(session)

    def _choose_chat(self, session: Session) -> None:
        # Until the engine has said who is seated, go by the place, or keep the lobby's chat.
        is_expected = session.room_id in (session.own_room_id, session.chat_id)
        is_seated = is_expected if session.is_seated is None else session.is_seated
        in_room = session.room_id if is_seated else ""
        self._chat.join(session, session.lobby_id or in_room)
