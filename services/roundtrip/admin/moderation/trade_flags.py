"""Flags of rated games that a trade handed away, and the queue of games yet to be weighed."""

from sqlalchemy import delete, exists, literal, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.database import insert, insert_new
from roundtrip.admin.fields import timestamp
from roundtrip.admin.moderation.chance_shifts import ChanceShift
from roundtrip.admin.moderation.players import add_nicknames
from roundtrip.admin.moderation.tables import trade_flags, unweighed_games, voided_games
from roundtrip.admin.tables import games, players, seats, trades
from roundtrip.ids import check_id
from roundtrip.v1 import moderation_pb2 as api
from roundtrip.v1.table_pb2 import Occupant, Player


async def queue_game(connection: AsyncConnection, room_id: str) -> None:
    """If it is rated, has a result and had a trade. Its end and its trades come in any order."""
    game = select(games.c.room_id, games.c.ended_ms, literal(0)).where(
        games.c.room_id == room_id,
        games.c.kind == "rated",
        exists().where(seats.c.room_id == room_id, seats.c.rank > 0),
        exists().where(trades.c.room_id == room_id),
        ~exists().where(voided_games.c.room_id == room_id),
    )
    statement = insert(connection, unweighed_games).from_select(
        ["room_id", "at_ms", "due_ms"], game
    )
    await connection.execute(statement.on_conflict_do_nothing())


async def flag_game(
    connection: AsyncConnection, room_id: str, ended_ms: int, shift: ChanceShift
) -> None:
    """A game that is weighed again keeps its one flag, and that stays dismissed if it was."""
    query = (
        select(seats.c.player_id, players.c.deleted_ms)
        .outerjoin(players, players.c.id == seats.c.player_id)
        .where(seats.c.room_id == room_id, seats.c.seat == shift.taker)
    )
    taker = (await connection.execute(query)).one()
    if (taker.deleted_ms or 0) < ended_ms:
        flag = {"room_id": room_id, "at_ms": ended_ms, "taker_id": taker.player_id}
        await insert_new(connection, trade_flags, dismissed=False, **flag, **shift._asdict())


async def forget_game(connection: AsyncConnection, room_id: str) -> None:
    for table in (unweighed_games, trade_flags):
        await connection.execute(delete(table).where(table.c.room_id == room_id))


async def read_flags(connection: AsyncConnection, limit: int) -> list[api.TradeFlag]:
    query = (
        select(trade_flags)
        .where(~trade_flags.c.dismissed)
        .order_by(trade_flags.c.at_ms.desc(), trade_flags.c.room_id)
        .limit(limit)
    )
    rows = (await connection.execute(query)).all()
    seated = select(seats).where(seats.c.room_id.in_([row.room_id for row in rows]))
    occupants = {
        (each.room_id, each.seat): (
            Occupant(player=Player(id=each.player_id)) if each.player_id else Occupant(bot=each.bot)
        )
        for each in await connection.execute(seated)
    }
    await add_nicknames(connection, (x.player for x in occupants.values() if x.HasField("player")))
    return [
        api.TradeFlag(
            room_id=row.room_id,
            ended_at=timestamp(row.at_ms),
            giver=occupants[row.room_id, row.giver],
            taker=occupants[row.room_id, row.taker],
            trades=row.trades,
            fall=row.fall,
            rise=row.rise,
            update=row.update_number,
        )
        for row in rows
    ]


async def dismiss_flag(
    context: Context, _: Caller, request: api.DismissTradeFlagRequest
) -> api.DismissTradeFlagResponse:
    is_its = trade_flags.c.room_id == check_id(request.room_id, "room_id")
    async with context.database.write() as connection:
        await connection.execute(update(trade_flags).where(is_its).values(dismissed=True))
    return api.DismissTradeFlagResponse()


HANDLERS: Handlers = {api.DismissTradeFlagRequest: dismiss_flag}
