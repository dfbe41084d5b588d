"""Guests on their way to another device. Each can be taken once, within a time."""

from nats.js import api

from roundtrip.bus.store import Store
from roundtrip.runtime.errors import Conflict
from roundtrip.v1.table_pb2 import Player

_STREAM, _SUBJECT = "TRANSFERS", "roundtrip.transfer"
_MOST = 100_000


class TransferStream:
    """The gateway's Transfers."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def declare(self, valid_s: float) -> None:
        await self._store.declare(
            api.StreamConfig(
                name=_STREAM,
                subjects=[f"{_SUBJECT}.*"],
                max_msgs_per_subject=1,
                max_msgs=_MOST,
                max_age=valid_s,
            )
        )

    async def put(self, key: str, guest: Player) -> None:
        await self._store.append(f"{_SUBJECT}.{key}", guest.SerializeToString())

    async def take(self, key: str) -> Player | None:
        sequence, data = await self._store.last(_STREAM, f"{_SUBJECT}.{key}") or (0, b"")
        if not data:
            return None
        try:
            await self._store.append(f"{_SUBJECT}.{key}", b"", after=sequence)
        except Conflict:
            return None
        return Player.FromString(data)

    async def was_taken(self, key: str) -> bool:
        last = await self._store.last(_STREAM, f"{_SUBJECT}.{key}")
        return last is not None and not last[1]
