"""Indexes who players are and when they came. Each step can be repeated, and in any order."""

from sqlalchemy import func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.database import add_to, insert_new
from roundtrip.admin.fields import DAY_MS, folded
from roundtrip.admin.tables import chat_lines, day_totals, player_days, players
from roundtrip.ids import is_load_test
from roundtrip.nicknames import without_number
from roundtrip.say_keys import say_key
from roundtrip.v1.events_pb2 import ServiceEvent
from roundtrip.v1.table_pb2 import Player

_MOST_NICKNAMES = 11


async def player_seen(connection: AsyncConnection, event: ServiceEvent) -> None:
    await note_visit(connection, event.player_seen.id, event.at_ms)
    await _note_nickname(connection, event.player_seen, event.at_ms)


async def player_renamed(connection: AsyncConnection, event: ServiceEvent) -> None:
    """It is no visit, since a moderator may have done it."""
    await _ensure_player(connection, event.player_renamed.id, event.at_ms)
    await _note_nickname(connection, event.player_renamed, event.at_ms)


async def guest_linked(connection: AsyncConnection, event: ServiceEvent) -> None:
    link = event.guest_linked
    for player_id in (link.guest_id, link.account_id):
        await _ensure_player(connection, player_id, event.at_ms)
    statement = update(players).where(players.c.id == link.guest_id)
    await connection.execute(statement.values(linked_to=link.account_id))


async def line_said(connection: AsyncConnection, event: ServiceEvent) -> None:
    line = event.line_said.line
    query = select(players.c.deleted_ms).where(players.c.id == line.player.id)
    if event.at_ms > (await connection.scalar(query) or 0):
        await insert_new(
            connection,
            chat_lines,
            player_id=line.player.id,
            say_id=say_key(line.say),
            room_id=event.line_said.room_id,
            at_ms=event.at_ms,
            nickname=line.player.nickname,
            text=line.say.text,
            emoticon=line.say.emoticon,
        )


async def note_visit(
    connection: AsyncConnection, player_id: str, at_ms: int, games: int = 0
) -> None:
    """Makes the player's row if need be, and counts them once on that day."""
    seen = select(players.c.first_seen_ms, players.c.last_seen_ms).where(players.c.id == player_id)
    before = (await connection.execute(seen)).first()
    first_ms, last_ms = before or (at_ms, at_ms)
    times = {"first_seen_ms": min(first_ms, at_ms), "last_seen_ms": max(last_ms, at_ms)}
    if before:
        statement = update(players).where(players.c.id == player_id)
        await connection.execute(statement.values(games=players.c.games + games, **times))
    else:
        row = {"id": player_id, "nicknames": [], "search": "", "games": games}
        await connection.execute(insert(players), row | times)

    day = at_ms // DAY_MS
    if is_load_test(player_id):
        return
    if await insert_new(connection, player_days, player_id=player_id, day=day):
        # Not `first_seen_ms`, which a deletion sets without counting a visit.
        other_days = player_days.c.player_id == player_id, player_days.c.day != day
        first_day = await connection.scalar(select(func.min(player_days.c.day)).where(*other_days))
        is_first = first_day is None or day < first_day
        await add_to(connection, day_totals, {"day": day}, players=1, new_players=int(is_first))
        if is_first and first_day is not None:
            await add_to(connection, day_totals, {"day": first_day}, new_players=-1)


async def _ensure_player(connection: AsyncConnection, player_id: str, at_ms: int) -> None:
    if not await connection.scalar(select(players.c.id).where(players.c.id == player_id)):
        await note_visit(connection, player_id, at_ms)


async def _note_nickname(connection: AsyncConnection, player: Player, at_ms: int) -> None:
    row = (await connection.execute(select(players).where(players.c.id == player.id))).one()
    nickname = without_number(player.nickname)
    if not nickname or at_ms <= (row.deleted_ms or 0):
        return
    is_latest = at_ms >= row.named_ms
    in_order = [nickname, *row.nicknames] if is_latest else [*row.nicknames, nickname]
    nicknames = list(dict.fromkeys(in_order))[:_MOST_NICKNAMES]
    statement = update(players).where(players.c.id == player.id)
    await connection.execute(
        statement.values(
            nicknames=nicknames,
            search="".join(f"{folded(each)}\n" for each in nicknames),
            named_ms=max(at_ms, row.named_ms),
        )
    )
