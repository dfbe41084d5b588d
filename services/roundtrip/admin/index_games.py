"""Indexes games and trades. Each step can be repeated, and in any order."""

from sqlalchemy import bindparam, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.backend import new_events
from roundtrip.admin.database import add_to, insert_new
from roundtrip.admin.fields import DAY_MS
from roundtrip.admin.index_players import note_visit
from roundtrip.admin.moderation import farms, trade_flags
from roundtrip.admin.tables import game_totals, games, position_totals, seats, trades
from roundtrip.plans import BOARD
from roundtrip.room_codes import code_of_room
from roundtrip.v1.events_pb2 import ServiceEvent
from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import Plan, Result, Setup

CLOSED = "closed"


async def game_began(connection: AsyncConnection, event: ServiceEvent) -> None:
    await _add_game(connection, event.game_began.room_id, event.game_began.setup, event.at_ms)


async def game_ended(connection: AsyncConnection, event: ServiceEvent) -> None:
    ended, outcome = event.game_ended, event.game_ended.outcome
    setup = Setup(plan=outcome.plan, board_hash=ended.board_hash, first_seat=ended.first_seat)
    await _add_game(connection, outcome.room_id, setup, event.at_ms - ended.time_ms)
    this_game = games.c.room_id == outcome.room_id
    game = (await connection.execute(select(games).where(this_game))).one()
    if game.ended_ms is not None:
        return
    ended_ms, ending = max(event.at_ms, game.began_ms), _ending(outcome)
    figures = {"rounds": ended.rounds, "time_ms": ended.time_ms}
    await connection.execute(
        update(games).where(this_game).values(ended_ms=ended_ms, ending=ending, **figures)
    )
    await _note_standings(connection, outcome)
    await farms.note_game(connection, outcome, ended_ms)
    if outcome.plan.rated:
        await trade_flags.queue_game(connection, outcome.room_id)
    await new_events.game_ended(connection, outcome.room_id)

    key = {"day": ended_ms // DAY_MS, "game": game.game}
    await add_to(
        connection,
        game_totals,
        key | {"kind": game.kind, "ending": ending},
        games=1,
        completed_games=int(outcome.HasField("result") and not outcome.lost_seats),
        time_ms=ended.time_ms,
    )
    if _has_house_rules(outcome.plan):
        return
    size = len(outcome.plan.occupants)
    for standing in outcome.result.standings:
        place = key | {"seats": size, "position": (standing.seat - ended.first_seat) % size + 1}
        await add_to(connection, position_totals, place, games=1, wins=int(standing.rank == 1))


async def trade_made(connection: AsyncConnection, event: ServiceEvent) -> None:
    trade = event.trade_made
    if await insert_new(
        connection,
        trades,
        room_id=trade.room_id,
        number=trade.number,
        at_ms=event.at_ms,
        proposer=trade.proposer,
        receiver=trade.receiver,
        terms=trade.terms.SerializeToString(),
    ):
        await trade_flags.queue_game(connection, trade.room_id)


async def _add_game(connection: AsyncConnection, room_id: str, setup: Setup, began_ms: int) -> None:
    plan = setup.plan
    player_ids = [each.player.id for each in plan.occupants if each.HasField("player")]
    if not await insert_new(
        connection,
        games,
        room_id=room_id,
        code=code_of_room(room_id),
        game=plan.game,
        kind="rated" if plan.rated else "unrated" if len(player_ids) > 1 else "solo",
        options=dict(plan.options),
        board_hash=setup.board_hash,
        first_seat=setup.first_seat,
        began_ms=began_ms,
        ending="",
    ):
        return
    shared = {"room_id": room_id, "game": plan.game, "began_ms": began_ms, "lost_seat": False}
    rows = [
        shared | {"seat": seat, "player_id": occupant.player.id or None, "bot": occupant.bot}
        for seat, occupant in enumerate(plan.occupants, 1)
    ]
    await connection.execute(insert(seats), rows)
    for player_id in player_ids:
        await note_visit(connection, player_id, began_ms, games=1)
    await new_events.game_began(connection, room_id)


async def _note_standings(connection: AsyncConnection, outcome: Outcome) -> None:
    standings = {each.seat: each for each in outcome.result.standings}
    rows = []
    for seat in range(1, len(outcome.plan.occupants) + 1):
        standing, is_lost = standings.get(seat, Result.Standing()), seat in outcome.lost_seats
        rows.append(
            {"at": seat, "rank": standing.rank, "worth": standing.worth, "lost_seat": is_lost}
        )
    statement = update(seats).where(
        seats.c.room_id == outcome.room_id, seats.c.seat == bindparam("at")
    )
    await connection.execute(statement, rows)


def _has_house_rules(plan: Plan) -> bool:
    """Those that move the first seat's advantage. A plan has them only if the host changed them."""
    has_own_length = plan.game == "travel" and "minutes" in plan.options
    return has_own_length or BOARD in plan.options or "starting_cash" in plan.options


def _ending(outcome: Outcome) -> str:
    if not outcome.HasField("result"):
        return "abandoned" if outcome.everybody_left else CLOSED
    # A later release may have reasons that this one has no name for.
    if outcome.result.reason not in Result.Reason.values():
        return "unspecified"
    return Result.Reason.Name(outcome.result.reason).removeprefix("REASON_").lower()
