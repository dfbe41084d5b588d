"""How a gateway asks the admin service for what it keeps of a player. Nothing else is asked so."""

from collections.abc import Awaitable, Callable

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg

from roundtrip.refusal import Refused
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.v1.records_pb2 import IndexedDataPage, IndexedDataQuery

_SUBJECT = "roundtrip.indexed_data"
_TIMEOUT_S = 2.0
_MOST_WAITING = 64


async def ask_for_indexed_data(client: Client, query: IndexedDataQuery) -> IndexedDataPage | None:
    """None if no admin replica gives it."""
    try:
        reply = await client.request(_SUBJECT, query.SerializeToString(), _TIMEOUT_S)
    except (nats.errors.Error, TimeoutError):
        return None
    return IndexedDataPage.FromString(reply.data) if reply.data else None


async def serve_indexed_data(
    client: Client, read: Callable[[IndexedDataQuery], Awaitable[IndexedDataPage]]
) -> None:
    """One query at a time, so that players cannot crowd the operators out of the database."""

    async def answer(message: Msg) -> None:
        try:
            page = (await read(IndexedDataQuery.FromString(message.data))).SerializeToString()
        except (Refused, StoreUnavailable):
            page = b""
        await message.respond(page)

    await client.subscribe(_SUBJECT, queue="admin", cb=answer, pending_msgs_limit=_MOST_WAITING)
