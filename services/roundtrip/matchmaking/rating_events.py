"""Tells the events stream what a game did to ratings.

Nothing else remembers to, so the game's outcome stays in its queue until that is stored.
"""

import asyncio
import contextlib
from collections.abc import Iterable, Iterator

from roundtrip.matchmaking import ratings, records
from roundtrip.runtime import events
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.runtime.outbox import Outbox
from roundtrip.v1.events_pb2 import ServiceEvent
from roundtrip.v1.matchmaking_state_pb2 import Profile, Skill
from roundtrip.v1.room_pb2 import Outcome

_WAIT_S = 0.5
"""Other outcomes wait meanwhile."""
_INSIST_S = 3600


async def tell_ratings(
    outbox: Outbox, outcome: Outcome, profiles: Iterable[Profile], now_s: float
) -> None:
    """The profiles have counted the game. Raises StoreUnavailable."""
    waits = []
    for event in _changes(outcome, profiles):
        outbox.add(event, (stored := asyncio.Event()).set)
        if now_s - event.at_ms / 1000 < _INSIST_S:
            waits.append(stored)
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_WAIT_S):
            for stored in waits:
                await stored.wait()
            return
    raise StoreUnavailable("its ratings have changed, but the events stream has yet to hear of it")


def _changes(outcome: Outcome, profiles: Iterable[Profile]) -> Iterator[ServiceEvent]:
    """From what was noted with the game, so a repeat tells the same whatever was played since."""
    for profile in profiles:
        counted = records.counted(profile, outcome.room_id) or Profile.Counted()
        for line in counted.game.lines:
            points = ratings.points(Skill(mu=counted.before.mu + line.mu_change))
            change = points - ratings.points(counted.before)
            if line.player_id == profile.player.id and change:
                at_ms, game = counted.game.ended_at * 1000, outcome.plan.game
                yield events.rating_changed(
                    line.player_id, outcome.room_id, game, points, change, at_ms
                )
