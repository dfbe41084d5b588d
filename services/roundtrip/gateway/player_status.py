"""Reports who is online to matchmaking, and fetches each player's place from it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator

from roundtrip.gateway.session import Session
from roundtrip.mesh.membership import MATCHMAKING
from roundtrip.mesh.node import Node
from roundtrip.refusal import Refused
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1.matchmaking_pb2 import Place
from roundtrip.v1.mesh_pb2 import OnlinePlayers
from roundtrip.v1.table_pb2 import Player

_FETCHES_AT_ONCE = 32
_RETRY_S = 0.5


class PlayerStatus:
    def __init__(
        self,
        node: Node,
        tasks: Tasks,
        fetch: Callable[[Player], Awaitable[Place]],
        on_place: Callable[[Session, Place], None],
    ) -> None:
        self._node = node
        self._tasks = tasks
        self._fetch = fetch
        self._on_place = on_place
        self._sessions: dict[str, list[Session]] = {}
        self._fetching: dict[str, bool] = {}
        """By player: whether the answer awaited may already be out of date."""
        self._slots = asyncio.Semaphore(_FETCHES_AT_ONCE)

    def sessions_of(self, player_id: str) -> list[Session]:
        """Oldest first."""
        return list(self._sessions.get(player_id, ()))

    def add(self, session: Session) -> None:
        if session.player_id not in self._sessions:
            self._report(OnlinePlayers(connected=[session.player_id]))
        self._sessions.setdefault(session.player_id, []).append(session)
        self.refresh(session.player_id)

    def remove(self, session: Session) -> None:
        self._sessions[session.player_id].remove(session)
        if not self._sessions[session.player_id]:
            del self._sessions[session.player_id]
            self._report(OnlinePlayers(disconnected=[session.player_id]))

    def report_all(self) -> None:
        self._report(OnlinePlayers(full=True, connected=self._sessions))

    def refresh(self, player_id: str) -> None:
        if player_id in self._sessions:
            if player_id not in self._fetching:
                self._tasks.spawn(self._keep_fetching(player_id))
            self._fetching[player_id] = True

    def refresh_waiting(self) -> None:
        """For when a place's change may have been missed. Players in mid-game stay put."""
        for player_id in list(self._waiting()):
            self.refresh(player_id)

    def _waiting(self) -> Iterator[str]:
        for player_id, sessions in self._sessions.items():
            if not all(each.is_seated and each.room_id == each.own_room_id for each in sessions):
                yield player_id

    async def _keep_fetching(self, player_id: str) -> None:
        try:
            while self._fetching[player_id] and player_id in self._sessions:
                player = Player(id=player_id, nickname=self._sessions[player_id][-1].nickname)
                try:
                    async with self._slots:
                        self._fetching[player_id] = False
                        place = await self._fetch(player)
                except Refused:
                    self._fetching[player_id] = True
                    await asyncio.sleep(_RETRY_S)
                    continue
                for session in self.sessions_of(player_id):
                    self._on_place(session, place)
        finally:
            del self._fetching[player_id]

    def _report(self, report: OnlinePlayers) -> None:
        for matchmaker in self._node.membership.names(MATCHMAKING) if self._node.serving else ():
            self._node.batcher.to(matchmaker).online_players.append(report)
