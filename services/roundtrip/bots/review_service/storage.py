"""Keeps each review for as long as its replay. One that is lost can be worked out again."""

import asyncio
import zlib
from collections.abc import Callable
from typing import Protocol

import structlog
from google.protobuf.message import DecodeError

from roundtrip.bots.review_service.replays import Replays
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.v1.bots_pb2 import StoredReview

log = structlog.get_logger()

_FIRST_SWEEP_S = 3600
_SWEEP_EVERY_S = 86_400
_SWEEP_PAUSE_S = 0.1


class ReviewStorage(Protocol):
    """Any of these may raise StoreUnavailable."""

    async def get(self, room_id: str) -> bytes | None: ...

    async def put(self, room_id: str, data: bytes) -> None: ...

    async def delete(self, room_id: str) -> None: ...

    async def room_ids(self) -> list[str]: ...


async def load(storage: ReviewStorage, room_id: str) -> bytes | None:
    """A serialized GetReviewResponse, unless there is none that can be read."""
    try:
        if (data := await storage.get(room_id)) is None:
            return None
        stored = StoredReview.FromString(data)
    except StoreUnavailable as error:
        log.warning("a review could not be read", room=room_id, cause=str(error))
        return None
    except DecodeError:
        stored = StoredReview()
    if stored.response and stored.checksum == zlib.crc32(stored.response):
        return stored.response
    log.warning("a stored review is damaged", room=room_id)
    return None


async def save(storage: ReviewStorage, room_id: str, response: bytes) -> None:
    stored = StoredReview(response=response, checksum=zlib.crc32(response))
    try:
        await storage.put(room_id, stored.SerializeToString())
    except StoreUnavailable as error:
        log.warning("a review was not stored", room=room_id, cause=str(error))


async def sweep(storage: ReviewStorage, replays: Replays, owns: Callable[[str], bool]) -> None:
    """Deletes the reviews whose replays have gone. Being younger, they would expire later."""
    for room_id in await storage.room_ids():
        await asyncio.sleep(0)
        if not owns(room_id):
            continue
        try:
            if not await replays.is_kept(room_id):
                await storage.delete(room_id)
        except (Refused, StoreUnavailable) as error:
            log.warning("a review was not swept", room=room_id, cause=str(error))
        await asyncio.sleep(_SWEEP_PAUSE_S)


async def sweep_daily(
    storage: ReviewStorage, replays: Replays, owns: Callable[[str], bool]
) -> None:
    await asyncio.sleep(_FIRST_SWEEP_S)
    while True:
        try:
            await sweep(storage, replays, owns)
        except StoreUnavailable as error:
            log.warning("the reviews could not be listed", cause=str(error))
        await asyncio.sleep(_SWEEP_EVERY_S)
