"""What the database has of a player, for their own download and for an operator's."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from google.protobuf.json_format import MessageToJson
from sqlalchemy import Row, Select, select
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.fields import read_position
from roundtrip.admin.moderation.players import read_from_play, require_player
from roundtrip.admin.moderation.sanction_history import record_missing
from roundtrip.admin.moderation.sanctions import sanction_of
from roundtrip.admin.moderation.tables import reports, sanctions
from roundtrip.admin.players import present_nickname
from roundtrip.admin.tables import chat_lines, games, players, seats
from roundtrip.v1 import moderation_pb2 as api
from roundtrip.v1.gateway_pb2 import Emoticon
from roundtrip.v1.player_data_pb2 import PlayerData
from roundtrip.v1.records_pb2 import IndexedDataPage, IndexedDataQuery
from roundtrip.v1.table_pb2 import Player

_PAGE_ROWS = 200
"""Of the longest rows, these fill a quarter of a NATS message."""


class _Section(NamedTuple):
    rows: Callable[[Sequence[str]], Select[Any]]
    """Oldest first, so that new rows move none of the others."""
    add: Callable[[PlayerData, Row[Any]], object]


def _add_game(data: PlayerData, row: Row[Any]) -> None:
    data.games.add(
        room_id=row.room_id,
        game=row.game,
        rated=row.kind == "rated",
        began_at=row.began_ms // 1000,
        ended_at=(row.ended_ms or 0) // 1000,
        seat=row.seat,
        rank=row.rank,
        worth=row.worth,
        lost_seat=row.lost_seat,
    )


_SECTIONS = (
    _Section(
        lambda ids: (
            select(sanctions).where(sanctions.c.player_id.in_(ids)).order_by(sanctions.c.id)
        ),
        lambda data, row: data.sanctions.append(sanction_of(row)),
    ),
    _Section(
        lambda ids: (
            select(seats, games.c.game, games.c.kind, games.c.ended_ms)
            .join(games, games.c.room_id == seats.c.room_id)
            .where(seats.c.player_id.in_(ids))
            .order_by(seats.c.began_ms, seats.c.room_id)
        ),
        _add_game,
    ),
    _Section(
        lambda ids: (
            select(chat_lines)
            .where(chat_lines.c.player_id.in_(ids))
            .order_by(chat_lines.c.at_ms, chat_lines.c.say_id)
        ),
        lambda data, row: data.chat.add(
            room_id=row.room_id, at=row.at_ms // 1000, text=row.text or Emoticon.Name(row.emoticon)
        ),
    ),
    _Section(
        lambda ids: (
            select(reports)
            .where(reports.c.reporter_id.in_(ids))
            .order_by(reports.c.at_ms, reports.c.id)
        ),
        lambda data, row: data.reports.add(
            at=row.at_ms // 1000, player_id=row.player_id, reason=row.reason, comment=row.comment
        ),
    ),
)


async def read_page(context: Context, query: IndexedDataQuery) -> IndexedDataPage:
    """A page's `next` is the number of a section, and how many of its rows have been given."""
    first, _, given = (query.after or "0.0").partition(".")
    offset, room = read_position(given), _PAGE_ROWS
    page, player_ids = IndexedDataPage(data=PlayerData()), list(query.player_ids)
    await record_missing(context, () if query.after else player_ids)
    async with context.database.read() as connection:
        if not query.after:
            await _add_names(connection, player_ids, page.data)
        for number, section in list(enumerate(_SECTIONS))[read_position(first) :]:
            found = await connection.execute(section.rows(player_ids).offset(offset).limit(room))
            for row in (rows := found.all()):
                section.add(page.data, row)
            if len(rows) == room:
                page.next = f"{number}.{offset + room}"
                break
            offset, room = 0, room - len(rows)
    return page


async def export_player(
    context: Context, _: Caller, request: api.ExportPlayerRequest
) -> api.ExportPlayerResponse:
    player_id = await require_player(context, request.player_id)
    data = (await read_from_play(context, player_id)).data
    del data.sanctions[:]
    query = IndexedDataQuery(player_ids=[player_id, *data.former_ids])
    while True:
        page = await read_page(context, query)
        data.MergeFrom(page.data)
        query.after = page.next
        if not query.after:
            text = MessageToJson(data, ensure_ascii=False)
            return api.ExportPlayerResponse(file_name=f"roundtrip-{player_id}.json", json=text)


async def _add_names(
    connection: AsyncConnection, player_ids: Sequence[str], data: PlayerData
) -> None:
    rows = (await connection.execute(select(players).where(players.c.id.in_(player_ids)))).all()
    for row in sorted(rows, key=lambda row: player_ids.index(row.id)):
        is_present = row.id == player_ids[0]
        if is_present:
            data.player.CopyFrom(Player(id=row.id, nickname=present_nickname(row.nicknames)))
        data.former_nicknames.extend(row.nicknames[is_present:])
    data.first_seen_at = min((row.first_seen_ms for row in rows), default=0) // 1000
    data.last_seen_at = max((row.last_seen_ms for row in rows), default=0) // 1000


HANDLERS: Handlers = {api.ExportPlayerRequest: export_player}
