"""The API's methods that find games, and read one."""

import asyncio
import contextlib
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, func, select, tuple_
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin import engine_client
from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.fields import DAY_MS, read_day, read_limit, read_position, timestamp
from roundtrip.admin.players import ids_of, present_nickname
from roundtrip.admin.tables import chat_lines, games, players, seats, trades
from roundtrip.client.client import REPLAY_FORMAT
from roundtrip.ids import check_id
from roundtrip.refusal import Refused
from roundtrip.room_codes import read_code
from roundtrip.say_keys import say_id_of
from roundtrip.v1 import admin_pb2 as api
from roundtrip.v1.gateway_pb2 import ChatLine, Say
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_ROOM_GONE
from roundtrip.v1.replay_pb2 import Replay
from roundtrip.v1.table_pb2 import Occupant, Player
from roundtrip.v1.travel_pb2 import TravelTerms

_MOST_LINES = 2000
_BOARD_S = 1


async def find_games(
    context: Context, _: Caller, request: api.FindGamesRequest
) -> api.FindGamesResponse:
    limit, player_id = read_limit(request.limit), request.player_id.strip()
    async with context.database.read() as connection:
        player_ids = await ids_of(connection, check_id(player_id, "player_id")) if player_id else []
        rows = (await connection.execute(_search(request, player_ids).limit(limit + 1))).all()
        records = await game_records(connection, rows[:limit])
    last = rows[limit - 1] if len(rows) > limit else None
    after = f"{last.began_ms}.{last.room_id}" if last else ""
    return api.FindGamesResponse(games=records, next=after)


async def get_game_record(
    context: Context, _: Caller, request: api.GetGameRecordRequest
) -> api.GetGameRecordResponse:
    async with context.database.read() as connection:
        [record] = await game_records(connection, [await require_game(connection, request.room_id)])
        lines, deals = [
            await connection.scalar(select(func.count()).where(table.c.room_id == record.room_id))
            for table in (chat_lines, trades)
        ]
    return api.GetGameRecordResponse(game=record, chat_lines=lines or 0, trades=deals or 0)


async def get_game_replay(
    context: Context, _: Caller, request: api.GetGameReplayRequest
) -> api.GetGameReplayResponse:
    rpc_client = context.bus.rpc_client
    updates = await engine_client.history(rpc_client, check_id(request.room_id, "room_id"))
    board = await engine_client.board(rpc_client, updates[0].table.setup.board_hash)
    replay = Replay(format=REPLAY_FORMAT, board=board, updates=updates)
    return api.GetGameReplayResponse(replay=replay)


async def get_game_chat(
    context: Context, _: Caller, request: api.GetGameChatRequest
) -> api.GetGameChatResponse:
    query = (
        select(chat_lines)
        .where(chat_lines.c.room_id == check_id(request.room_id, "room_id"))
        .order_by(chat_lines.c.at_ms.desc())
        .limit(_MOST_LINES)
    )
    async with context.database.read() as connection:
        rows = (await connection.execute(query)).all()
    return api.GetGameChatResponse(lines=map(chat_record, reversed(rows)))


async def get_game_trades(
    context: Context, _: Caller, request: api.GetGameTradesRequest
) -> api.GetGameTradesResponse:
    async with context.database.read() as connection:
        game = await require_game(connection, request.room_id)
        query = select(trades).where(trades.c.room_id == game.room_id).order_by(trades.c.number)
        rows = await connection.execute(query)
    response = api.GetGameTradesResponse(trades=map(trade_record, rows))
    squares = {at for each in response.trades for at in (*each.terms.give, *each.terms.take)}
    if squares:
        with contextlib.suppress(Refused, TimeoutError):
            async with asyncio.timeout(_BOARD_S):
                board = await engine_client.board(context.bus.rpc_client, game.board_hash)
            for square in squares:
                response.squares[square].CopyFrom(board.names[f"square.{square}"])
    return response


async def game_records(
    connection: AsyncConnection, rows: Sequence[Row[Any]]
) -> list[api.GameRecord]:
    """Of rows of `games`, in their order."""
    records = {row.room_id: _game_record(row) for row in rows}
    query = (
        select(seats, players.c.nicknames)
        .outerjoin(players, players.c.id == seats.c.player_id)
        .where(seats.c.room_id.in_(records))
        .order_by(seats.c.room_id, seats.c.seat)
    )
    for row in await connection.execute(query):
        player = Player(id=row.player_id, nickname=present_nickname(row.nicknames))
        records[row.room_id].seats.add(
            seat=row.seat,
            occupant=Occupant(player=player) if row.player_id else Occupant(bot=row.bot),
            rank=row.rank,
            worth=row.worth,
            lost_seat=row.lost_seat,
        )
    return list(records.values())


def chat_record(row: Row[Any]) -> api.ChatRecord:
    say = Say(id=say_id_of(row.say_id), text=row.text)
    if row.emoticon:
        say.emoticon = row.emoticon
    line = ChatLine(player=Player(id=row.player_id, nickname=row.nickname), say=say)
    return api.ChatRecord(at=timestamp(row.at_ms), line=line)


def trade_record(row: Row[Any]) -> api.TradeRecord:
    return api.TradeRecord(
        at=timestamp(row.at_ms),
        number=row.number,
        proposer=row.proposer,
        receiver=row.receiver,
        terms=TravelTerms.FromString(row.terms),
    )


def _search(request: api.FindGamesRequest, player_ids: list[str]) -> Select[Any]:
    query, ordered = select(games), games
    if player_ids:
        query, ordered = query.join(seats, seats.c.room_id == games.c.room_id), seats
        query = query.where(seats.c.player_id.in_(player_ids))
    began_ms, room_id = ordered.c.began_ms, ordered.c.room_id
    if code := request.code.strip():
        query = query.where(_has_code(code))
    if request.game:
        # With a code, the expression keeps the game's index, which is the slower, out of it.
        query = query.where((ordered.c.game + "" if code else ordered.c.game) == request.game)
    if request.from_day:
        query = query.where(began_ms >= read_day(request.from_day, "from_day") * DAY_MS)
    if request.to_day:
        query = query.where(began_ms < (read_day(request.to_day, "to_day") + 1) * DAY_MS)
    if request.after:
        last_ms, _, last_id = request.after.partition(".")
        query = query.where(tuple_(began_ms, room_id) < (read_position(last_ms), last_id))
    return query.order_by(began_ms.desc(), room_id.desc())


def _has_code(text: str) -> ColumnElement[bool]:
    try:
        return games.c.code == read_code(text)
    except Refused:
        # A replay's link ends in its room's id.
        return games.c.room_id == text.rstrip("/").rpartition("/")[2]


async def require_game(connection: AsyncConnection, room_id: str) -> Row[Any]:
    query = select(games).where(games.c.room_id == check_id(room_id, "room_id"))
    if (row := (await connection.execute(query)).first()) is None:
        raise Refused(REFUSAL_CODE_ROOM_GONE)
    return row


def _game_record(row: Row[Any]) -> api.GameRecord:
    return api.GameRecord(
        room_id=row.room_id,
        code=row.code,
        game=row.game,
        kind=row.kind,
        options=row.options,
        first_seat=row.first_seat,
        began_at=timestamp(row.began_ms),
        ended_at=timestamp(row.ended_ms),
        ending=row.ending,
        rounds=row.rounds,
        time_ms=row.time_ms,
    )


HANDLERS: Handlers = {
    api.FindGamesRequest: find_games,
    api.GetGameRecordRequest: get_game_record,
    api.GetGameReplayRequest: get_game_replay,
    api.GetGameChatRequest: get_game_chat,
    api.GetGameTradesRequest: get_game_trades,
}
