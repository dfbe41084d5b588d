"""What this replica has seen of every claim and lobby, sorted by the work that each may need.

Running games are most of what is stored, and need nothing. The indexes here leave them out, so
that neither the queue nor the sweep has to walk past them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable

from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.nudges import Nudges
from roundtrip.matchmaking.shelf import MirroredShelf
from roundtrip.v1.matchmaking_state_pb2 import Claim, StoredLobby


class Census:
    def __init__(
        self,
        claims: MirroredShelf[Claim],
        tables: MirroredShelf[StoredLobby],
        nudges: Nudges,
        now: Callable[[], float],
    ) -> None:
        self.claims = claims
        self.lobbies = tables
        self.waiting: dict[str, None] = {}
        """Players with a ticket that no lobby has reserved."""
        self.unseated: dict[str, float] = {}
        """Players whose claim names a lobby that does not seat them, and since when."""
        self.refused: dict[str, float] = {}
        """Players whose claim only says why their ticket ended, and since when."""
        self.stages: dict[int, dict[str, float]] = defaultdict(dict)
        """For each stage, its lobbies' codes and since when, oldest first."""
        self.listed: dict[str, None] = {}
        self._invitations: dict[str, dict[str, str]] = {}
        self._waiting_since: dict[str, float] = {}
        self._nudges = nudges
        self._now = now
        claims.on_change = self._claim_changed
        tables.on_change = self._lobby_changed

    def waited_s(self, player_id: str) -> float:
        """Since this replica first saw the ticket, for no time is compared across hosts."""
        now = self._now()
        return now - self._waiting_since.get(player_id, now)

    def invitation(self, player_id: str) -> str:
        """The latest finished room whose rematch is waiting for a player, if any."""
        return next(reversed(self._invitations.get(player_id, {}).values()), "")

    def attendance_changed(self, player_ids: Iterable[str]) -> None:
        for player_id in player_ids:
            claim = self.claims.peek(player_id)
            lobby = self.lobbies.peek(claim.code) if claim else None
            if lobby and lobby.stage == lobbies.OPEN:
                self._nudges.send(lobbies.humans(lobby))

    def _claim_changed(self, player_id: str, old: Claim | None, new: Claim | None) -> None:
        old, new = old or Claim(), new or Claim()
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
        is_news = new.ticket.id != old.ticket.id or new.refusal != old.refusal
        if is_news or (old.code and not new.code):
            self._nudges.send_if_owner(player_id, [player_id])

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
        # The room follows within milliseconds, and the sweep tells the members if it does not.
        if new is None or new.stage != lobbies.STARTING:
            self._nudges.send_if_owner(code, players)

    def _check_seated(self, player_id: str) -> None:
        claim = self.claims.peek(player_id)
        lobby = self.lobbies.peek(claim.code) if claim else None
        if claim and claim.code and not (lobby and lobbies.has_member(lobby, player_id)):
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
        self._nudges.send(before.keys() ^ after.keys())


def _invited(lobby: StoredLobby | None) -> dict[str, str]:
    if lobby and lobby.invited and lobby.stage == lobbies.OPEN and lobbies.humans(lobby):
        return dict.fromkeys(lobby.invited, lobby.rematch_of)
    return {}
