"""In-memory indexes of the cached reservations and lobbies, by the work that each may need.

Running games are most of what is stored, and need nothing. They are indexed apart, so
that neither the queue nor the janitor has to scan them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable

from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.kv import CachedBucket
from roundtrip.matchmaking.notifier import PlaceNotifier
from roundtrip.v1.matchmaking_state_pb2 import Reservation, StoredLobby


class Index:
    def __init__(
        self,
        reservation_store: CachedBucket[Reservation],
        lobby_store: CachedBucket[StoredLobby],
        notifier: PlaceNotifier,
        now: Callable[[], float],
    ) -> None:
        self._reservations = reservation_store
        self._lobbies = lobby_store
        self.waiting: dict[str, None] = {}
        """Players with a ticket that no lobby has reserved."""
        self.unseated: dict[str, float] = {}
        """Players whose reservation names a lobby that does not seat them, and since when."""
        self.refused: dict[str, float] = {}
        """Players whose reservation only says why their ticket ended, and since when."""
        self.stages: dict[int, dict[str, float]] = defaultdict(dict)
        """For each stage, its lobbies' codes and since when, oldest first."""
        self.listed: dict[str, None] = {}
        self._invitations: dict[str, dict[str, str]] = {}
        self._waiting_since: dict[str, float] = {}
        self._notifier = notifier
        self._now = now
        reservation_store.on_change = self._reservation_changed
        lobby_store.on_change = self._lobby_changed

    def waited_s(self, player_id: str) -> float:
        """Since this replica first saw the ticket, because hosts' clocks are never compared."""
        now = self._now()
        return now - self._waiting_since.get(player_id, now)

    def invitation(self, player_id: str) -> str:
        """The latest finished room whose rematch is waiting for a player, if any."""
        return next(reversed(self._invitations.get(player_id, {}).values()), "")

    def presence_changed(self, player_ids: Iterable[str]) -> None:
        for player_id in player_ids:
            reservation = self._reservations.peek(player_id)
            lobby = self._lobbies.peek(reservation.code) if reservation else None
            if lobby and lobby.stage == lobbies.OPEN:
                self._notifier.send(lobbies.humans(lobby))

    def _reservation_changed(
        self, player_id: str, old: Reservation | None, new: Reservation | None
    ) -> None:
        old, new = old or Reservation(), new or Reservation()
        if not new.ticket.id:
            self._waiting_since.pop(player_id, None)
        elif new.ticket.id != old.ticket.id:
            self._waiting_since[player_id] = self._now()
        if new.ticket.id and not new.code:
            self.waiting[player_id] = None
        else:
            self.waiting.pop(player_id, None)
        if new.HasField("refusal"):
            self.refused[player_id] = self._now()
        else:
            self.refused.pop(player_id, None)
        self._check_seated(player_id)
        is_changed = new.ticket.id != old.ticket.id or new.refusal != old.refusal
        if is_changed or (old.code and not new.code):
            self._notifier.send_if_owner(player_id, [player_id])

    def _lobby_changed(self, code: str, old: StoredLobby | None, new: StoredLobby | None) -> None:
        if old and (new is None or new.stage != old.stage):
            del self.stages[old.stage][code]
        if new:
            self.stages[new.stage].setdefault(code, self._now())
        if new and new.rules.listed:
            self.listed[code] = None
        else:
            self.listed.pop(code, None)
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
        else:
            self.unseated.pop(player_id, None)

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
        self._notifier.send(before.keys() ^ after.keys())


def _invited(lobby: StoredLobby | None) -> dict[str, str]:
    if lobby and lobby.invited and lobby.stage == lobbies.OPEN and lobbies.humans(lobby):
        return dict.fromkeys(lobby.invited, lobby.rematch_of)
    return {}
