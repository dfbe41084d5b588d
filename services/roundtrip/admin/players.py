"""The API's methods that find players."""

import asyncio
import contextlib
from typing import Any

from sqlalchemy import Row, case, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.fields import folded, read_limit, timestamp
from roundtrip.admin.tables import players
from roundtrip.ids import ACCOUNT, account_digest, account_id, check_id
from roundtrip.mesh.membership import MATCHMAKING
from roundtrip.nicknames import without_number
from roundtrip.refusal import Refused
from roundtrip.v1 import admin_pb2 as api
from roundtrip.v1.matchmaking_pb2 import GetProfileRequest, GetProfileResponse
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_NO_SUCH_PLAYER
from roundtrip.v1.table_pb2 import Player

_RATINGS_S = 1
_AS_OPERATOR = Player(id="operator")


async def find_players(
    context: Context, _: Caller, request: api.FindPlayersRequest
) -> api.FindPlayersResponse:
    limit, text = read_limit(request.limit), request.text.strip()
    query = select(players.c.id).limit(limit + 1)
    if text:
        ids = [text, account_id(account_digest(context.settings.issuer, text))]
        name = folded(without_number(text))
        is_named = players.c.search.startswith(f"{name}\n", autoescape=True)
        query = query.where(
            or_(players.c.id.in_(ids), players.c.search.contains(name, autoescape=True))
        ).order_by(case((players.c.id.in_(ids), 0), (is_named, 1), else_=2))
    query = query.order_by(players.c.last_seen_ms.desc(), players.c.id)
    async with context.database.read() as connection:
        found = (await connection.scalars(query)).all()
        rows = await connection.execute(select(players).where(players.c.id.in_(found[:limit])))
    records = sorted(map(player_record, rows), key=lambda record: found.index(record.id))
    return api.FindPlayersResponse(players=records, more=len(found) > limit)


async def get_player_record(
    context: Context, _: Caller, request: api.GetPlayerRecordRequest
) -> api.GetPlayerRecordResponse:
    query = select(players).where(players.c.id == check_id(request.player_id, "player_id"))
    async with context.database.read() as connection:
        row = (await connection.execute(query)).first()
    if row is None:
        raise Refused(REFUSAL_CODE_NO_SUCH_PLAYER)
    response = api.GetPlayerRecordResponse(player=player_record(row))
    with contextlib.suppress(Refused, TimeoutError):
        async with asyncio.timeout(_RATINGS_S):
            profile = await context.bus.rpc_client.call(
                MATCHMAKING, GetProfileRequest(player_id=row.id), GetProfileResponse, _AS_OPERATOR
            )
        response.ratings.extend(profile.ratings)
    return response


async def ids_of(connection: AsyncConnection, player_id: str) -> list[str]:
    """The player's id, and those of the guests whose records the player has taken over."""
    linked = await connection.scalars(select(players.c.id).where(players.c.linked_to == player_id))
    return [player_id, *linked]


def player_record(row: Row[Any]) -> api.PlayerRecord:
    return api.PlayerRecord(
        id=row.id,
        nickname=present_nickname(row.nicknames),
        former_nicknames=row.nicknames[1:],
        first_seen_at=timestamp(row.first_seen_ms),
        last_seen_at=timestamp(row.last_seen_ms),
        games=row.games,
        account=row.id.startswith(ACCOUNT),
        deleted_at=timestamp(row.deleted_ms),
        linked_to=row.linked_to,
    )


def present_nickname(nicknames: list[str] | None) -> str:
    return nicknames[0] if nicknames else ""


HANDLERS: Handlers = {
    api.FindPlayersRequest: find_players,
    api.GetPlayerRecordRequest: get_player_record,
}
