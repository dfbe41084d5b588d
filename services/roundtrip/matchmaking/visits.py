"""Puts off the expiry of the profiles of guests who come back, a few at a time.

A profile lasts for months, so there is no hurry, and a visit that is missed costs nothing.
"""

from collections import OrderedDict
from collections.abc import Callable
from functools import partial

from roundtrip.ids import ACCOUNT
from roundtrip.matchmaking.keyed_tasks import KeyedTasks
from roundtrip.matchmaking.profiles import Profiles

TOUCHES_A_ROUND = 16
_MOST_KEPT = 100_000
"""Of guests who wait for their touch, and of those who have had it."""
_AGAIN_AFTER_S = 86_400


class Visits:
    def __init__(self, profiles: Profiles, jobs: KeyedTasks, now: Callable[[], float]) -> None:
        self._profiles = profiles
        self._jobs = jobs
        self._now = now
        self._waiting: OrderedDict[str, None] = OrderedDict()
        self._touched_at: OrderedDict[str, float] = OrderedDict()

    def add(self, player_id: str) -> None:
        is_recent = self._now() - self._touched_at.get(player_id, float("-inf")) < _AGAIN_AFTER_S
        if not (is_recent or player_id.startswith(ACCOUNT)) and len(self._waiting) < _MOST_KEPT:
            self._waiting[player_id] = None

    def run_once(self) -> None:
        for _ in range(min(len(self._waiting), TOUCHES_A_ROUND - len(self._jobs.busy))):
            player_id = self._waiting.popitem(last=False)[0]
            self._jobs.start([player_id], partial(self._touch, player_id))

    async def _touch(self, player_id: str) -> None:
        await self._profiles.touch(player_id)
        self._touched_at[player_id] = self._now()
        self._touched_at.move_to_end(player_id)
        if len(self._touched_at) > _MOST_KEPT:
            self._touched_at.popitem(last=False)
