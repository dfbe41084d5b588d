"""The events stream, from which the admin service indexes the past.

When it is full it drops its oldest events, so it never refuses a write.
"""

import asyncio

from nats.js import api

from roundtrip.bus.store import Store, StoredMessage
from roundtrip.runtime.errors import CannotRun, StoreUnavailable
from roundtrip.runtime.settings import Settings
from roundtrip.v1.events_pb2 import ServiceEvent

EVENTS = "EVENTS"

_SUBJECT = "roundtrip.event"
_REPEATS_S = 120
_DAY_S = 86_400


class EventStream:
    def __init__(self, store: Store, settings: Settings) -> None:
        # Its own, so that a write which this stream ignores is not taken for a full disk.
        self._store = Store(store.client, store.replicas)
        self._settings = settings
        self._is_declared = False
        self._declaring = asyncio.Lock()

    async def declare(self) -> None:
        """Raises CannotRun."""
        keep_s = self._settings.keep_events_days * _DAY_S
        await self._store.declare(
            api.StreamConfig(
                name=EVENTS,
                subjects=[f"{_SUBJECT}.>"],
                max_bytes=self._settings.events_budget_mb * 2**20,
                max_age=keep_s,
                duplicate_window=min(_REPEATS_S, keep_s),
            )
        )
        self._is_declared = True

    async def publish(self, event: ServiceEvent) -> None:
        """Makes the stream if need be, so no start-up depends on it. Raises StoreUnavailable."""
        subject = _subject_of(event.player_id) if event.player_id else f"{_SUBJECT}.service"
        try:
            async with self._declaring:
                if not self._is_declared:
                    await self.declare()
            await self._store.append(subject, event.SerializeToString(), message_id=event.id)
        except (CannotRun, StoreUnavailable) as error:
            self._is_declared = False
            raise StoreUnavailable(str(error)) from None

    async def purge_player(self, player_id: str) -> None:
        """Removes every event that holds the player's nickname or lines."""
        await self._store.purge(EVENTS, _subject_of(player_id))


def stored_event(message: StoredMessage) -> ServiceEvent:
    return ServiceEvent.FromString(message.data)


def _subject_of(player_id: str) -> str:
    return f"{_SUBJECT}.player.{player_id}"
