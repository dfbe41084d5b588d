"""Reports who is online to matchmaking, and fetches each player's place from it."""

from collections.abc import Awaitable, Callable, Iterator

from roundtrip.gateway.session import Session
from roundtrip.mesh.membership import MATCHMAKING
from roundtrip.mesh.node import Node
from roundtrip.runtime.tasks import Tasks
from roundtrip.runtime.work_queue import WorkQueue
from roundtrip.v1.matchmaking_pb2 import Place
from roundtrip.v1.mesh_pb2 import OnlinePlayers
from roundtrip.v1.table_pb2 import Player

_FETCHES_AT_ONCE = 32
_PLAYERS_A_MESSAGE = 128


class PlayerStatus:
    def __init__(
        self,
        node: Node,
        tasks: Tasks,
        fetch: Callable[[Player], Awaitable[Place]],
        on_place: Callable[[Session, Place], None],
    ) -> None:
        self._node = node
        self._fetch = fetch
        self._on_place = on_place
        self._sessions: dict[str, list[Session]] = {}
        self._fetches = WorkQueue(tasks, _FETCHES_AT_ONCE, self._fetch_place)

    @property
    def players_online(self) -> int:
        return len(self._sessions)

    def sessions_of(self, player_id: str) -> list[Session]:
        """Oldest first."""
        return list(self._sessions.get(player_id, ()))

    def add(self, session: Session, *, fetch_place: bool = True) -> None:
        if session.player_id not in self._sessions:
            self._report(OnlinePlayers(connected=[session.player_id]))
        self._sessions.setdefault(session.player_id, []).append(session)
        if fetch_place:
            self.refresh(session.player_id)

    def remove(self, session: Session) -> None:
        self._sessions[session.player_id].remove(session)
        if not self._sessions[session.player_id]:
            del self._sessions[session.player_id]
            self._report(OnlinePlayers(disconnected=[session.player_id]))

    def report_all(self, matchmaker: str) -> None:
        players = list(self._sessions)
        for start in range(0, len(players) or 1, _PLAYERS_A_MESSAGE):
            end = start + _PLAYERS_A_MESSAGE
            self._node.batcher.to(matchmaker).online_players.add(
                full=start == 0, connected=players[start:end], more=end < len(players)
            )

    def refresh(self, player_id: str) -> None:
        if player_id in self._sessions:
            self._fetches.add(player_id)

    def is_yet_to_be_told(self, player_id: str, room_id: str) -> bool:
        """Whether a player who has a seat is online here, unaware. If so, fetches their place."""
        sessions = self._sessions.get(player_id, [])
        known = ((each.room_id, each.own_room_id, each.denied_room_id) for each in sessions)
        if not sessions or any(room_id in room_ids for room_ids in known):
            return False
        for session in sessions:
            session.probed_room_id = room_id
        self.refresh(player_id)
        return True

    def refresh_waiting(self) -> None:
        """For when a place's change may have been missed. Players in mid-game stay put."""
        for player_id in list(self._waiting()):
            self.refresh(player_id)

    def _waiting(self) -> Iterator[str]:
        for player_id, sessions in self._sessions.items():
            if not all(map(_is_playing, sessions)):
                yield player_id

    async def _fetch_place(self, player_id: str) -> None:
        if sessions := self._sessions.get(player_id):
            place = await self._fetch(Player(id=player_id, nickname=sessions[-1].nickname))
            for session in self.sessions_of(player_id):
                # A ticket and a lobby are still shown while their room is being started.
                if not place.HasField("ticket") and place.lobby.room_id != session.probed_room_id:
                    session.denied_room_id = session.probed_room_id
                self._on_place(session, place)

    def _report(self, report: OnlinePlayers) -> None:
        for matchmaker in self._node.membership.names(MATCHMAKING) if self._node.serving else ():
            self._node.batcher.to(matchmaker).online_players.append(report)


def _is_playing(session: Session) -> bool:
    return (
        bool(session.is_seated) and session.room_id == session.own_room_id and not session.has_ended
    )
