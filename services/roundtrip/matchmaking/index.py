"""In-memory indexes of the cached reservations and lobbies, by the work that each may need.

Neither the queue, the janitor nor the public list scans what is stored: each reads a few entries
of an index, which every change keeps up to date.
"""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Iterable

from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.backlog import Backlog
from roundtrip.matchmaking.fulfilled import FULFILLED_TTL_S, FulfilledRequests, request_id_of
from roundtrip.matchmaking.kv import CachedBucket
from roundtrip.matchmaking.notifier import PlaceNotifier
from roundtrip.mesh.node import Node
from roundtrip.v1.matchmaking_state_pb2 import Reservation, StoredLobby

Pool = tuple[str, int]
"""A game and a number of seats."""
_REFUSAL_TTL_S = 15.0
"""How long a player's place says why their ticket ended."""


class Index:
    def __init__(
        self,
        reservation_store: CachedBucket[Reservation],
        lobby_store: CachedBucket[StoredLobby],
        notifier: PlaceNotifier,
        node: Node,
    ) -> None:
        self._reservations = reservation_store
        self._lobbies = lobby_store
        self.waiting: dict[str, None] = {}
        """Players with a ticket that no lobby has reserved."""
        self.pools: dict[Pool, OrderedDict[str, None]] = defaultdict(OrderedDict)
        """The same players."""
        self.wanting: dict[Pool, OrderedDict[str, None]] = defaultdict(OrderedDict)
        """The lobbies that have a seat for the queue."""
        self.unseated: dict[str, float] = {}
        """Players whose reservation names a lobby that does not seat them, and since when."""
        self.expiring: dict[str, float] = {}
        """Players whose reservation only says what became of their request, and until when."""
        self.stages: dict[int, OrderedDict[str, float]] = defaultdict(OrderedDict)
        """For each stage, its lobbies' codes and since when, oldest first."""
        self.listed_lobbies: OrderedDict[str, None] = OrderedDict()
        """Those with a seat to take, oldest first."""
        self.listed_games: OrderedDict[str, None] = OrderedDict()
        self.ticket_counts: Counter[int] = Counter()
        """Of waiting tickets, by partition."""
        self.lobby_counts: Counter[int] = Counter()
        """Of lobbies whose game has not started, by partition."""
        self.fulfilled = FulfilledRequests(node.now)
        self.on_reservation: Callable[[str], None] = lambda _: None
        self.on_lobby: Callable[[str], None] = lambda _: None
        self.on_presence: Callable[[str, str], None] = lambda *_: None
        """Takes the key of a ticket or an open lobby, and its player who has come or gone."""
        self._invitations: dict[str, dict[str, str]] = {}
        self.waiting_since: dict[str, float] = {}
        self._notifier = notifier
        self._now = node.now
        self._partition_of = node.membership.partition_of
        self._presence_changes = Backlog(self._note_presence)
        reservation_store.on_change = self._reservation_changed
        lobby_store.on_change = self._lobby_changed

    def waited_s(self, player_id: str) -> float:
        """Since this replica first saw the ticket, because hosts' clocks are never compared."""
        now = self._now()
        return now - self.waiting_since.get(player_id, now)

    def rematch_offers(self, player_id: str) -> dict[str, str]:
        """The codes of the rematches that wait for a player, by finished room, oldest first."""
        return {room_id: code for code, room_id in self._invitations.get(player_id, {}).items()}

    def set_listed(self, code: str, *, is_attended: bool) -> None:
        """A lobby that all its members have gone from is left out of the public list."""
        lobby = self._lobbies.peek(code)
        is_listed = bool(lobby and lobby.rules.listed and _is_joinable(lobby))
        _include(self.listed_lobbies, code, is_listed and is_attended)

    def presence_changed(self, player_ids: Iterable[str]) -> None:
        self._presence_changes.add(player_ids)

    def _note_presence(self, player_ids: list[str]) -> None:
        for player_id in player_ids:
            reservation = self._reservations.peek(player_id)
            lobby = self._lobbies.peek(reservation.code) if reservation else None
            if player_id in self.waiting:
                self.on_presence(player_id, player_id)
            elif lobby and lobby.stage == lobbies.OPEN:
                self.on_presence(lobby.code, player_id)
                self._notifier.send(lobbies.humans(lobby))

    def _reservation_changed(
        self, player_id: str, old: Reservation | None, new: Reservation | None
    ) -> None:
        old, new = old or Reservation(), new or Reservation()
        if not new.ticket.id:
            self.waiting_since.pop(player_id, None)
        elif new.ticket.id != old.ticket.id:
            self.waiting_since[player_id] = self._now()
        _move(self.pools, player_id, _pool_of(old), _pool_of(new))
        self.ticket_counts[self._partition_of(player_id)] += bool(_pool_of(new)) - bool(
            _pool_of(old)
        )
        _include(self.waiting, player_id, _pool_of(new) is not None)
        if new.HasField("refusal"):
            self.expiring[player_id] = self._now() + _REFUSAL_TTL_S
        elif new.fulfilled_id:
            self.expiring[player_id] = self._now() + FULFILLED_TTL_S
            self.fulfilled.add(player_id, new.fulfilled_id)
        else:
            self.expiring.pop(player_id, None)
        self._check_seated(player_id)
        self.on_reservation(player_id)
        is_changed = new.ticket.id != old.ticket.id or new.refusal != old.refusal
        if is_changed or (old.code and not new.code):
            self._notifier.send_if_owner(player_id, [player_id])

    def _lobby_changed(self, code: str, old: StoredLobby | None, new: StoredLobby | None) -> None:
        if old and (new is None or new.stage != old.stage):
            del self.stages[old.stage][code]
        if new:
            self.stages[new.stage].setdefault(code, self._now())
        is_listed = bool(new and new.rules.listed and lobbies.humans(new))
        _include(self.listed_lobbies, code, is_listed and _is_joinable(new))
        _include(self.listed_games, code, is_listed and code in self.stages[lobbies.STARTED])
        _move(self.wanting, code, _pool_wanted(old), _pool_wanted(new))
        self.lobby_counts[self._partition_of(code)] += _is_unstarted(new) - _is_unstarted(old)
        self.on_lobby(code)
        self._update_invitations(code, old, new)
        players = dict.fromkeys(lobbies.humans(old) + lobbies.humans(new))
        for player_id in players:
            self._check_seated(player_id)
        # The room follows within milliseconds, and the janitor notifies the members if not.
        if new is None or new.stage != lobbies.STARTING:
            self._notifier.send_if_owner(code, players)

    def _check_seated(self, player_id: str) -> None:
        reservation = self._reservations.peek(player_id)
        lobby = self._lobbies.peek(reservation.code) if reservation else None
        if (
            reservation
            and reservation.code
            and not (lobby and lobbies.has_member(lobby, player_id))
        ):
            self.unseated.setdefault(player_id, self._now())
            self.on_reservation(player_id)
        else:
            self.unseated.pop(player_id, None)
            if reservation and lobby and lobby.stage == lobbies.STARTED:
                self.fulfilled.add(player_id, request_id_of(reservation))

    def _update_invitations(
        self, code: str, old: StoredLobby | None, new: StoredLobby | None
    ) -> None:
        before, after = _invited(old), _invited(new)
        for player_id in before.keys() - after.keys():
            del self._invitations[player_id][code]
            if not self._invitations[player_id]:
                del self._invitations[player_id]
        for player_id, room_id in after.items():
            self._invitations.setdefault(player_id, {})[code] = room_id
        self._notifier.send(sorted(before | after))


def _include(keys: dict[str, None], key: str, is_in: bool) -> None:
    if is_in:
        keys[key] = None
    else:
        keys.pop(key, None)


def _move(
    pools: dict[Pool, OrderedDict[str, None]], key: str, old: Pool | None, new: Pool | None
) -> None:
    if old and old != new:
        del pools[old][key]
    if new:
        pools[new][key] = None


def _pool_of(reservation: Reservation) -> Pool | None:
    criteria = reservation.ticket.criteria
    is_waiting = reservation.ticket.id and not reservation.code
    return (criteria.game, criteria.seats) if is_waiting else None


def _pool_wanted(lobby: StoredLobby | None) -> Pool | None:
    if lobby and lobby.rules.open_to_queue and _is_joinable(lobby):
        return lobby.rules.game, lobby.rules.seats
    return None


def _is_joinable(lobby: StoredLobby | None) -> bool:
    return lobby is not None and lobby.stage == lobbies.OPEN and lobbies.empty_seats(lobby) > 0


def _is_unstarted(lobby: StoredLobby | None) -> bool:
    return lobby is not None and lobby.stage != lobbies.STARTED


def _invited(lobby: StoredLobby | None) -> dict[str, str]:
    if lobby and lobby.invited and lobby.stage == lobbies.OPEN and lobbies.humans(lobby):
        return dict.fromkeys(lobby.invited, lobby.rematch_of)
    return {}
