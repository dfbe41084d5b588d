"""Writes games and abandons to their players' profiles, exactly once.

An outcome arrives at least once, and is written to its players' profiles one at a time. Each
profile remembers the rooms that it has counted, with what was decided for all of their players. So
the first write fixes that decision, and after a crash halfway the rest get the same one.
"""

import copy
import math
from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Protocol

from roundtrip import outcomes
from roundtrip.matchmaking import abandons, metrics, records, verdict
from roundtrip.matchmaking.kv import retry_on_conflict
from roundtrip.matchmaking.profiles import Profiles
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_pb2 import GetLeaveCostResponse
from roundtrip.v1.matchmaking_state_pb2 import Profile, RecordedGame
from roundtrip.v1.room_pb2 import Outcome


class OutcomeSource(Protocol):
    async def get_outcome(self, room_id: str) -> Outcome | None:
        """As it stands. None if the room has gone, or an engine of an earlier release answers."""


@dataclass
class Results:
    _profiles: Profiles
    _engine: OutcomeSource
    _wall_time_s: Callable[[], float]

    async def record(
        self, outcome: Outcome, deleted: Container[str] = ()
    ) -> tuple[RecordedGame, list[Profile]]:
        """Returns what was decided, and the players' profiles with the game in them."""
        return await retry_on_conflict(lambda: self._try_record(outcome, deleted))

    async def note_if_abandoned(self, room_id: str, player_id: str) -> None:
        """A leaver is free to queue long before the game that they left has an outcome."""
        outcome = await self._engine.get_outcome(room_id)
        if outcome and outcomes.has_abandoned(outcome, _seat_of(outcome, player_id)):
            entry = await self._profiles.read(player_id)
            profile = copy.copy(entry.value) if entry.value else _new_profile(outcome, player_id)
            if abandons.add(profile, room_id, int(self._wall_time_s())):
                await self._profiles.write(entry, profile)

    def check_may_queue(self, profile: Profile) -> None:
        if wait_ms := abandons.wait_ms(profile, self._wall_time_s()):
            minutes = math.ceil(wait_ms / 60_000)
            raise Refused(codes.REFUSAL_CODE_QUEUE_WAIT, wait_ms, minutes=minutes)

    async def leave_cost(self, room_id: str, player_id: str) -> GetLeaveCostResponse:
        outcome = await self._engine.get_outcome(room_id)
        if outcome is None:
            raise Refused(codes.REFUSAL_CODE_ROOM_GONE)
        seat = _seat_of(outcome, player_id)
        if not seat or seat in outcome.lost_seats:
            raise Refused(codes.REFUSAL_CODE_NOT_SEATED)
        if outcomes.is_decided(outcome):
            raise Refused(codes.REFUSAL_CODE_GAME_ENDED)
        cost = GetLeaveCostResponse(rated=outcomes.is_rated(outcome))
        left, now_s = outcomes.if_left_now(outcome, seat), int(self._wall_time_s())
        # A bankrupt player's place is settled, whether they stay or not.
        if cost.rated and seat in left.lost_seats:
            profiles = {
                at: (await self._profiles.read(player.id)).value or Profile()
                for at, player in outcomes.players(left).items()
            }
            [line] = (it for it in verdict.decide(left, profiles, now_s).lines if it.seat == seat)
            cost.points = -line.points_gained
            if line.abandoned:
                abandons.add(profiles[seat], room_id, now_s)
                cost.queue_wait_ms = abandons.wait_ms(profiles[seat], now_s)
        return cost

    async def _try_record(
        self, outcome: Outcome, deleted: Container[str]
    ) -> tuple[RecordedGame, list[Profile]]:
        # In the order of their ids, so that two games of the same players are decided in turn.
        players = dict(sorted(outcomes.players(outcome).items(), key=lambda each: each[1].id))
        entries = {seat: await self._profiles.read(player.id) for seat, player in players.items()}
        profiles = {seat: copy.copy(entry.value or Profile()) for seat, entry in entries.items()}
        counted = {seat: records.counted(each, outcome.room_id) for seat, each in profiles.items()}
        decided = (each.game for each in counted.values() if each and each.HasField("game"))
        game = next(decided, None) or verdict.decide(outcome, profiles, int(self._wall_time_s()))
        uncounted = [at for at in players if not (counted[at] or players[at].id in deleted)]
        for seat in uncounted:
            profiles[seat].player.CopyFrom(players[seat])
            records.add_game(profiles[seat], outcome, game, seat)
            await self._profiles.write(entries[seat], profiles[seat])
        # Every attempt writes in the same order, so exactly one of them writes the last.
        if uncounted:
            metrics.RESULTS.inc()
        return game, list(profiles.values())


def _seat_of(outcome: Outcome, player_id: str) -> int:
    """0 for somebody who did not play."""
    return next((at for at, each in outcomes.players(outcome).items() if each.id == player_id), 0)


def _new_profile(outcome: Outcome, player_id: str) -> Profile:
    return Profile(player=outcomes.players(outcome)[_seat_of(outcome, player_id)])
