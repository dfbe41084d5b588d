"""Whom a method acts on, and by what name to show them."""

import asyncio
import contextlib
from collections.abc import Iterable

from google.protobuf.message import DecodeError
from sqlalchemy import CompoundSelect, literal, select, union
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.context import Context
from roundtrip.admin.players import present_nickname
from roundtrip.admin.tables import players
from roundtrip.bus.kv import ACCOUNTS, PROFILES, NatsBucket
from roundtrip.ids import ACCOUNT, check_id
from roundtrip.mesh.membership import MATCHMAKING
from roundtrip.refusal import Refused
from roundtrip.v1.matchmaking_state_pb2 import Profile
from roundtrip.v1.records_pb2 import ReadPlayerDataRequest, ReadPlayerDataResponse
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_NO_SUCH_PLAYER
from roundtrip.v1.table_pb2 import Player

_INDEXING_PAUSES_S = (0.25,) * 8
"""A player who has only just come is indexed within about a second."""


async def require_player(context: Context, player_id: str) -> str:
    """The id under which they play now: for a guest who has been linked, the account's."""
    if account_id := (await stored_profile(context, check_id(player_id, "player_id"))).linked_to:
        return account_id
    query = select(players.c.linked_to).where(players.c.id == player_id)
    for pause_s in _INDEXING_PAUSES_S:
        async with context.database.read() as connection:
            if row := (await connection.execute(query)).first():
                return str(row.linked_to or player_id)
        await asyncio.sleep(pause_s)
    if (await read_from_play(context, player_id)).known:
        return player_id
    raise Refused(REFUSAL_CODE_NO_SUCH_PLAYER)


def ids_of(player_id: str) -> CompoundSelect[str]:
    """The player's id, and those of the guests who have been linked to it."""
    linked = select(players.c.id).where(players.c.linked_to == player_id)
    return union(select(literal(player_id)), linked)


async def stored_profile(context: Context, player_id: str) -> Profile:
    """Matchmaking's own record of links, which the index may lack. It is empty if there is none."""
    name = ACCOUNTS if player_id.startswith(ACCOUNT) else PROFILES
    with contextlib.suppress(DecodeError):
        return Profile.FromString((await NatsBucket(context.bus.store, name).get(player_id))[1])
    return Profile()


async def read_from_play(context: Context, player_id: str) -> ReadPlayerDataResponse:
    request = ReadPlayerDataRequest(player_id=player_id)
    return await context.bus.rpc_client.call(MATCHMAKING, request, ReadPlayerDataResponse)


async def add_nicknames(connection: AsyncConnection, unnamed: Iterable[Player]) -> None:
    """Gives each their present one, in place."""
    unnamed = list(unnamed)
    query = select(players.c.id, players.c.nicknames).where(
        players.c.id.in_({player.id for player in unnamed})
    )
    nicknames = {row.id: present_nickname(row.nicknames) for row in await connection.execute(query)}
    for player in unnamed:
        player.nickname = nicknames.get(player.id) or player.nickname
