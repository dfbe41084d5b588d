"""Guests on their way to another device. Each can be taken once, within a time.

That one was redeemed is remembered apart and with no time limit, since the device that it left may
not ask for months.
"""

from nats.js import api

from roundtrip.bus.store import Store
from roundtrip.runtime.errors import Conflict
from roundtrip.v1.transfer_pb2 import Transfer

TRANSFERS, _SUBJECT = "TRANSFERS", "roundtrip.transfer"
_TAKEN_STREAM, _TAKEN_SUBJECT = "TRANSFERS_TAKEN", "roundtrip.taken"
_MOST = 100_000


class TransferStream:
    """The gateway's Transfers."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def declare(self, valid_s: float) -> None:
        await self._store.declare(
            api.StreamConfig(
                name=TRANSFERS,
                subjects=[f"{_SUBJECT}.*"],
                max_msgs_per_subject=1,
                max_msgs=_MOST,
                max_age=valid_s,
            )
        )
        await self._store.declare(
            api.StreamConfig(
                name=_TAKEN_STREAM,
                subjects=[f"{_TAKEN_SUBJECT}.*"],
                max_msgs_per_subject=1,
                max_msgs=_MOST,
            )
        )

    async def put(self, key: str, transfer: Transfer) -> None:
        await self._store.append(f"{_SUBJECT}.{key}", transfer.SerializeToString())

    async def get(self, key: str) -> Transfer | None:
        sequence, transfer = await self._read(key)
        return transfer if sequence else None

    async def take(self, key: str, taker: str) -> bool:
        sequence, transfer = await self._read(key)
        if sequence and not transfer.taker:
            transfer.taker = taker
            try:
                await self._store.append(
                    f"{_SUBJECT}.{key}", transfer.SerializeToString(), sequence
                )
            except Conflict:
                _, transfer = await self._read(key)
        return transfer.taker == taker

    async def mark_redeemed(self, key: str) -> None:
        await self._store.append(f"{_TAKEN_SUBJECT}.{key}", b"")

    async def was_redeemed(self, key: str) -> bool:
        return await self._store.last(_TAKEN_STREAM, f"{_TAKEN_SUBJECT}.{key}") is not None

    async def _read(self, key: str) -> tuple[int, Transfer]:
        sequence, data = await self._store.last(TRANSFERS, f"{_SUBJECT}.{key}") or (0, b"")
        return sequence, Transfer.FromString(data)
