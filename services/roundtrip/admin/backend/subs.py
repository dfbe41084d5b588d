"""An app's `sub` for a player. It is stored in one row, and added to whatever is read or sent."""

from collections.abc import Iterable, Iterator

from google.protobuf.message import Message
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.backend.tables import subs
from roundtrip.admin.context import Context
from roundtrip.admin.database import insert
from roundtrip.ids import account_digest
from roundtrip.refusal import Refused
from roundtrip.runtime import deletion
from roundtrip.runtime.settings import Settings
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.backend_pb2 import PlayerIds

_REFRESH_MS = 3_600_000


def digest_of(settings: Settings, sub: str) -> bytes:
    if not sub:
        raise Refused(codes.REFUSAL_CODE_BLANK_TEXT, field="sub")
    if not settings.issuer:
        raise Refused(codes.REFUSAL_CODE_NO_ISSUER)
    return account_digest(settings.issuer, sub)


async def remember(context: Context, connection: AsyncConnection, player_id: str, sub: str) -> None:
    """Not while the player is being deleted."""
    if deletion.is_gone(player_id, context.restrictions.get(player_id)):
        return
    at_ms = context.now_ms()
    statement = insert(connection, subs).values(player_id=player_id, sub=sub, at_ms=at_ms)
    await connection.execute(
        statement.on_conflict_do_update(index_elements=["player_id"], set_={"at_ms": at_ms})
    )


async def is_remembered(context: Context, connection: AsyncConnection, player_id: str) -> bool:
    """So lately that neither retention nor a deletion is about to remove the row."""
    at_ms = await connection.scalar(select(subs.c.at_ms).filter_by(player_id=player_id))
    deleted_ms = context.restrictions.get(player_id).deletion.finished_at * 1000
    return at_ms is not None and at_ms > max(context.now_ms() - _REFRESH_MS, deleted_ms)


async def add_subs(connection: AsyncConnection, messages: Iterable[Message]) -> None:
    """To every player in them, in place."""
    players = [player for message in messages for player in _players_in(message)]
    query = select(subs).where(subs.c.player_id.in_({player.id for player in players}))
    known = {row.player_id: row.sub for row in await connection.execute(query)}
    for player in players:
        player.sub = known.get(player.id, "")


def _players_in(message: Message) -> Iterator[PlayerIds]:
    if isinstance(message, PlayerIds):
        yield message
    for field, value in message.ListFields():
        for each in value if field.is_repeated else [value]:
            if isinstance(each, Message):
                yield from _players_in(each)
