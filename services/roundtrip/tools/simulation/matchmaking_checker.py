"""Matchmaking's invariants, checked against every write to its buckets and to the rooms."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from roundtrip import outcomes
from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking import ratings, records, verdict
from roundtrip.room_codes import code_of_room
from roundtrip.table.seats import holders
from roundtrip.table.timing import has_ended
from roundtrip.tools.simulation.checker import Excuses
from roundtrip.tools.simulation.kv import SimulatedBucket
from roundtrip.tools.simulation.scheduler import Scheduler
from roundtrip.v1.matchmaking_state_pb2 import Leaderboard, Profile, Reservation, StoredLobby
from roundtrip.v1.room_pb2 import Outcome, Room


class MatchmakingChecker:
    def __init__(
        self, scheduler: Scheduler, buckets: Mapping[str, SimulatedBucket], excuses: Excuses
    ) -> None:
        self._scheduler = scheduler
        self._buckets = buckets
        self._excuses = excuses
        self._reservations: dict[str, Reservation] = {}
        self._lobbies: dict[str, StoredLobby] = {}
        self._places: dict[str, set[str]] = defaultdict(set)
        """The codes of the lobbies that seat each player."""
        self._room_of: dict[str, Room] = {}
        """Each player asks for one game. This is its latest record."""
        buckets["reservations"].watches.append(self._check_reservation)
        buckets["lobbies"].watches.append(self._check_lobby)

    def left_behind(self) -> list[str]:
        reservations = (f"{player_id}'s reservation" for player_id in self._reservations)
        return [*reservations, *(f"lobby {code}" for code in self._lobbies)]

    def check_room(self, room: Room) -> None:
        plan = room.setup.plan
        if room.number == 1:
            lobby = self._lobbies.get(code_of_room(room.id), StoredLobby())
            if (lobby.room_id, lobbies.plan_of(lobby).occupants) != (room.id, plan.occupants):
                self._scheduler.fail(f"{room.id} has other members than its lobby")
        for player_id in filter(None, (each.player.id for each in plan.occupants)):
            if self._room_of.get(player_id, room).id != room.id:
                self._scheduler.fail(f"{player_id} asked for one game and was given two")
            self._room_of[player_id] = room

    def check_end(self, ended: Iterable[Outcome]) -> None:
        """Each result has counted once, and gave the ratings that one clean count gives."""
        results = {each.room_id: each for each in ended if outcomes.is_recorded(each)}
        for player_id, room in self._room_of.items():
            profile = Profile.FromString(self._buckets["guests"].get(player_id)[1])
            counted = [game.room_id for game in profile.games]
            if counted != [room.id] * (room.id in results):
                self._scheduler.fail(f"{player_id} played {room.id}, and has counted {counted}")
        for outcome in results.values():
            self._check_ratings(outcome)

    def _check_ratings(self, outcome: Outcome) -> None:
        game, players = outcome.plan.game, outcomes.players(outcome)
        clean = {seat: Profile() for seat in players}
        decided = verdict.decide(outcome, clean, 0)
        leaderboard = Leaderboard.FromString(self._buckets["leaderboards"].get(game)[1])
        for seat, player in players.items():
            records.add_game(clean[seat], outcome, decided, seat)
            skill = clean[seat].skills.get(game)
            profile = Profile.FromString(self._buckets["guests"].get(player.id)[1])
            rows = [each.rating for each in leaderboard.entries if each.player.id == player.id]
            if profile.skills.get(game) != skill:
                self._scheduler.fail(f"{player.id} has the wrong rating after {outcome.room_id}")
            elif rows != ([ratings.rating_of(clean[seat], game)] if skill else []):
                self._scheduler.fail(f"the leaderboard is wrong about {player.id}")

    def _check_reservation(self, player_id: str, _: int, data: bytes) -> None:
        old, new = self._reservations.pop(player_id, Reservation()), Reservation.FromString(data)
        if data and not new.fulfilled_id:
            self._reservations[player_id] = new
        self._scheduler.trace(f"{player_id} reserves {new.code!r} with ticket {new.ticket.id!r}")
        if old.ticket.id and not new.ticket.id and player_id not in self._room_of:
            self._check_withdrawn(player_id, "a ticket")
        self._check_one_place(player_id)

    def _check_lobby(self, code: str, _: int, data: bytes) -> None:
        old, new = self._lobbies.pop(code, None), StoredLobby.FromString(data)
        if data:
            self._lobbies[code] = new
        members = lobbies.humans(new)
        self._scheduler.trace(f"lobby {code} is at stage {new.stage} with {members}")
        if lobbies.empty_seats(new) < 0:
            self._scheduler.fail(f"lobby {code} is over full")
        # A ticket that leaves a host's lobby is back in the queue.
        kept = {*members, *(each.player_id for each in lobbies.queued(old or StoredLobby()))}
        for player_id in lobbies.humans(old):
            self._places[player_id].discard(code)
            if player_id not in kept and not self._has_finished(player_id):
                self._check_withdrawn(player_id, f"a seat in lobby {code}")
        for player_id in members:
            self._places[player_id].add(code)
            self._check_one_place(player_id)

    def _has_finished(self, player_id: str) -> bool:
        room = self._room_of.get(player_id)
        return room is not None and (has_ended(room) or player_id not in holders(room))

    def _check_withdrawn(self, player_id: str, what: str) -> None:
        if player_id not in self._excuses.places:
            self._scheduler.fail(f"{player_id} lost {what} to an outage")

    def _check_one_place(self, player_id: str) -> None:
        """A lobby may seat only a player whose reservation names it."""
        code = self._reservations.get(player_id, Reservation()).code
        if (others := self._places[player_id] - {code}) and not self._has_finished(player_id):
            self._scheduler.fail(f"{player_id} is seated in {sorted(others)}, but has {code!r}")
