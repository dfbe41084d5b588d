"""Finds and removes players' names and lines in the streams that have no index by player."""

from collections.abc import AsyncIterator, Collection

from roundtrip.bus.chat import CHAT
from roundtrip.bus.events import EVENTS, EventStream
from roundtrip.bus.kv import PROFILE_BUCKETS, stream_of
from roundtrip.bus.reports import REPORTS, ReportStream
from roundtrip.bus.store import Store, StoredMessage
from roundtrip.bus.stream_reader import StreamReader
from roundtrip.bus.transfers import TRANSFERS
from roundtrip.runtime.settings import Settings
from roundtrip.v1.gateway_pb2 import ChatLine


class PersonalDataStreams:
    """Matchmaking's PersonalData."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._events = EventStream(store, settings)

    async def profiles_naming(self, player_ids: Collection[str]) -> AsyncIterator[str]:
        for bucket in PROFILE_BUCKETS:
            async for message in self._naming(stream_of(bucket), player_ids):
                yield message.subject.rpartition(".")[2]

    async def remove_messages(self, player_ids: Collection[str]) -> None:
        if await self._exists(CHAT):
            async for message in self._naming(CHAT, player_ids):
                if ChatLine.FromString(message.data).player.id in player_ids:
                    await self._store.delete(CHAT, message.sequence)
        if await self._exists(TRANSFERS):
            async for message in self._naming(TRANSFERS, player_ids):
                await self._store.delete(TRANSFERS, message.sequence)
        if await self._exists(REPORTS):
            await ReportStream(self._store).remove_players(player_ids)
        if await self._exists(EVENTS):
            for player_id in player_ids:
                await self._events.purge_player(player_id)

    async def _exists(self, stream: str) -> bool:
        """Gateways make these streams, and one of an earlier release makes only some."""
        return await StreamReader(self._store, stream).exists()

    async def _naming(
        self, stream: str, player_ids: Collection[str]
    ) -> AsyncIterator[StoredMessage]:
        encoded = [each.encode() for each in player_ids]
        async for message in StreamReader(self._store, stream).scan():
            if any(each in message.data for each in encoded):
                yield message
