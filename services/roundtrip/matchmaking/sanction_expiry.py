"""Removes what moderators and deletions have put in the restrictions, once its time is up.

Gateways go by the times themselves. The removal tells open streams, and keeps the bucket small.
"""

import math
from collections.abc import Callable
from functools import partial

from roundtrip.ids import ACCOUNT
from roundtrip.matchmaking.deadlines import Deadlines
from roundtrip.matchmaking.keyed_tasks import KeyedTasks
from roundtrip.runtime import sanctions
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1.conduct_pb2 import Sanction
from roundtrip.v1.restriction_pb2 import Restriction

_DAY_S = 86_400
_AGAIN_S = 5
_MOST_LOOKS = 64


class SanctionExpiry:
    def __init__(
        self,
        restrictions: Restrictions,
        owns: Callable[[str], bool],
        tasks: Tasks,
        keep_guests_days: float,
        wall_time_s: Callable[[], float],
    ) -> None:
        self._restrictions = restrictions
        self._owns = owns
        self._jobs = KeyedTasks(tasks)
        self._token_life_s = (keep_guests_days + 1) * _DAY_S
        self._wall_time_s = wall_time_s
        self._deadlines = Deadlines()
        restrictions.listeners.append(self._schedule)

    def run_once(self) -> None:
        """Every replica looks until the owner has acted."""
        now_s = self._wall_time_s()
        for key in self._deadlines.pop_due(now_s, _MOST_LOOKS):
            if self._due_at(self._restrictions.get(key)) <= now_s and self._owns(key):
                expire = partial(self._restrictions.change, key, partial(self._expire, key))
                self._jobs.start([key], expire)
            self._schedule(key, now_s + _AGAIN_S)

    def _schedule(self, key: str, earliest: float = 0) -> None:
        self._deadlines.add(key, max(earliest, self._due_at(self._restrictions.get(key))))

    def _due_at(self, restriction: Restriction) -> float:
        return min(
            *map(self._end_of, restriction.sanctions),
            restriction.address_ban.until or math.inf,
            restriction.announcement.notice_until or math.inf,
            self._end_of_deletion(restriction),
            self._end_of_address(restriction),
        )

    def _expire(self, key: str, restriction: Restriction) -> None:
        now_s = self._wall_time_s()
        for kind in [x.kind for x in restriction.sanctions if self._end_of(x) <= now_s]:
            sanctions.lift(key.startswith(ACCOUNT), kind, restriction)
        if restriction.address_ban.until <= now_s:
            restriction.ClearField("address_ban")
        if self._end_of_deletion(restriction) <= now_s:
            restriction.ClearField("deletion")
        if self._end_of_address(restriction) <= now_s:
            restriction.ClearField("banned_at_address")
        if 0 < restriction.announcement.notice_until <= now_s:
            sanctions.announce(sanctions.announcement_in(restriction, now_s), restriction)

    def _end_of(self, sanction: Sanction) -> float:
        """A warning waits for as long as a guest can stay away."""
        if sanction.kind == sanctions.WARNING:
            return sanction.at + self._token_life_s
        return sanction.until or math.inf

    def _end_of_deletion(self, restriction: Restriction) -> float:
        """By then every token of a guest's has expired."""
        return (restriction.deletion.finished_at or math.inf) + self._token_life_s

    def _end_of_address(self, restriction: Restriction) -> float:
        """One that is lifted early goes when it would have ended."""
        banned = map(self._restrictions.get, restriction.banned_at_address)
        return max((each.address_ban.until for each in banned), default=math.inf)
