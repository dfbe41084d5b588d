"""Flags players whose rated wins look arranged. A winner is judged as each game is indexed."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip import outcomes
from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.database import insert, insert_new
from roundtrip.admin.fields import DAY_MS, read_limit, timestamp
from roundtrip.admin.moderation import trade_flags
from roundtrip.admin.moderation.players import add_nicknames
from roundtrip.admin.moderation.tables import farm_flags, rated_wins
from roundtrip.admin.tables import players
from roundtrip.ids import ACCOUNT, check_id
from roundtrip.v1 import moderation_pb2 as api
from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import Player

KEEP_WINS_DAYS = 30

_MOST_ROWS = 300
_LEAST_WINS = 5
_FRESH_GAMES = 5
"""A guest who has begun no more games than this may have been made to lose one."""
_SHARES = {"same_opponent": 0.5, "thrown_games": 0.5, "fresh_guests": 0.8}
"""Of a player's wins, which a sign must exceed. Honest players meet many fresh guests too."""
_MOST_OPPONENTS = 10
_MOST_ROOMS = 20


async def note_game(connection: AsyncConnection, outcome: Outcome, ended_ms: int) -> None:
    if not (outcomes.is_rated(outcome) and outcomes.is_decided(outcome)):
        return
    humans, ranks = outcomes.players(outcome), outcomes.ranks(outcome)
    if not ranks:
        return  # Everybody left, and the backfill cannot tell in which order.
    winner, *losers = sorted(humans, key=ranks.__getitem__)
    for seat in losers:
        await insert_new(
            connection,
            rated_wins,
            winner_id=humans[winner].id,
            at_ms=ended_ms,
            room_id=outcome.room_id,
            loser_id=humans[seat].id,
            thrown=outcomes.was_out_early(outcome, seat) or seat in outcomes.givers(outcome),
        )
    await _judge(connection, humans[winner].id, ended_ms)


async def forget_game(
    connection: AsyncConnection, room_id: str, player_ids: Sequence[str], now_ms: int
) -> None:
    is_its_win = rated_wins.c.winner_id.in_(player_ids), rated_wins.c.room_id == room_id
    await connection.execute(delete(rated_wins).where(*is_its_win))
    for player_id in player_ids:
        await _judge(connection, player_id, now_ms)


async def list_flags(
    context: Context, _: Caller, request: api.ListFarmFlagsRequest
) -> api.ListFarmFlagsResponse:
    limit = read_limit(request.limit)
    query = (
        select(farm_flags)
        .where(farm_flags.c.suspect_wins > 0)
        .order_by(farm_flags.c.suspect_wins.desc(), farm_flags.c.player_id)
        .limit(limit)
    )
    async with context.database.read() as connection:
        flags = [_flag(row) for row in await connection.execute(query)]
        await add_nicknames(connection, (x for it in flags for x in (it.player, *it.opponents)))
        of_trades = await trade_flags.read_flags(connection, limit)
    return api.ListFarmFlagsResponse(flags=flags, trade_flags=of_trades)


async def dismiss_flag(
    context: Context, _: Caller, request: api.DismissFarmFlagRequest
) -> api.DismissFarmFlagResponse:
    is_theirs = farm_flags.c.player_id == check_id(request.player_id, "player_id")
    now_ms = context.now_ms()
    statement = update(farm_flags).where(is_theirs, farm_flags.c.suspect_wins > 0)
    async with context.database.write() as connection:
        await connection.execute(
            statement.values(suspect_wins=0, dismissed_ms=now_ms, at_ms=now_ms)
        )
    return api.DismissFarmFlagResponse()


async def _judge(connection: AsyncConnection, player_id: str, now_ms: int) -> None:
    is_theirs = farm_flags.c.player_id == player_id
    dismissed_ms = await connection.scalar(select(farm_flags.c.dismissed_ms).where(is_theirs))
    since_ms = max(dismissed_ms or 0, now_ms - KEEP_WINS_DAYS * DAY_MS)
    query = (
        select(rated_wins, players.c.games)
        .join(players, players.c.id == rated_wins.c.loser_id)
        .where(rated_wins.c.winner_id == player_id, rated_wins.c.at_ms > since_ms)
        .order_by(rated_wins.c.at_ms.desc())
        .limit(_MOST_ROWS)
    )
    if figures := _figures((await connection.execute(query)).all()):
        statement = insert(connection, farm_flags).values(player_id=player_id, **figures)
        await connection.execute(
            statement.on_conflict_do_update(index_elements=["player_id"], set_=figures)
        )
    elif dismissed_ms is not None:
        await connection.execute(update(farm_flags).where(is_theirs).values(suspect_wins=0))


def _figures(wins: Sequence[Row[Any]]) -> dict[str, object] | None:
    """A flag's columns, if there is cause for one. The rows are latest first."""
    room_ids = list(dict.fromkeys(win.room_id for win in wins))
    if len(room_ids) < _LEAST_WINS:
        return None
    [(favourite, _)] = Counter(win.loser_id for win in wins).most_common(1)
    seasoned = (x for x in wins if x.games > _FRESH_GAMES or x.loser_id.startswith(ACCOUNT))
    by_sign = {
        "same_opponent": {win.room_id for win in wins if win.loser_id == favourite},
        "thrown_games": {win.room_id for win in wins if win.thrown},
        "fresh_guests": set(room_ids) - {win.room_id for win in seasoned},
    }
    signs = [
        sign
        for sign, rooms in by_sign.items()
        if len(rooms) >= _LEAST_WINS and len(rooms) > _SHARES[sign] * len(room_ids)
    ]
    suspect = set[str]().union(*(by_sign[sign] for sign in signs))
    losses = Counter(win.loser_id for win in wins if win.room_id in suspect)
    figures = {
        "at_ms": wins[0].at_ms,
        "wins": len(room_ids),
        "suspect_wins": len(suspect),
        "signs": signs,
        "opponent_ids": [loser_id for loser_id, _ in losses.most_common(_MOST_OPPONENTS)],
        "room_ids": [room_id for room_id in room_ids if room_id in suspect][:_MOST_ROOMS],
    }
    return figures if signs else None


def _flag(row: Row[Any]) -> api.FarmFlag:
    return api.FarmFlag(
        player=Player(id=row.player_id),
        signs=row.signs,
        wins=row.wins,
        suspect_wins=row.suspect_wins,
        opponents=(Player(id=each) for each in row.opponent_ids),
        room_ids=row.room_ids,
        last_game_at=timestamp(row.at_ms),
    )


HANDLERS: Handlers = {
    api.ListFarmFlagsRequest: list_flags,
    api.DismissFarmFlagRequest: dismiss_flag,
}
