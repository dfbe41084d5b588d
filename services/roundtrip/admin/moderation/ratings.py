"""The API's methods that void a game, and take a line off a leaderboard. Matchmaking does both."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.backend import new_events
from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.database import insert_new
from roundtrip.admin.fields import read_limit, timestamp
from roundtrip.admin.games import require_game
from roundtrip.admin.index import writing_index
from roundtrip.admin.moderation import farms, trade_flags
from roundtrip.admin.moderation.fields import read_text
from roundtrip.admin.moderation.players import add_nicknames, require_player
from roundtrip.admin.moderation.tables import voided_games
from roundtrip.admin.tables import seats
from roundtrip.mesh.membership import MATCHMAKING
from roundtrip.refusal import Refused
from roundtrip.v1 import moderation_pb2 as api
from roundtrip.v1 import records_pb2 as records
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_pb2 import GetLeaderboardRequest, GetLeaderboardResponse
from roundtrip.v1.table_pb2 import Player


async def void_game(
    context: Context, caller: Caller, request: api.VoidGameRequest
) -> api.VoidGameResponse:
    reason = read_text(request.reason, "reason", optional=True)
    async with context.database.read() as connection:
        game = await require_game(connection, request.room_id)
        if earlier := await _voided(connection, [game.room_id]):
            return api.VoidGameResponse(game=earlier[0])
        occupants = select(seats.c.player_id).where(seats.c.room_id == game.room_id)
        player_ids = list(filter(None, await connection.scalars(occupants)))
    if game.kind != "rated":
        raise Refused(codes.REFUSAL_CODE_GAME_NOT_RATED)
    if game.ended_ms is None:
        raise Refused(codes.REFUSAL_CODE_GAME_NOT_OVER)
    undo = records.UndoRatingsRequest(
        room_id=game.room_id, player_ids=player_ids, ended_at=game.ended_ms // 1000, game=game.game
    )
    undone = await context.bus.rpc_client.call(MATCHMAKING, undo, records.UndoRatingsResponse)
    if not undone.points:
        raise Refused(codes.REFUSAL_CODE_TOO_OLD_TO_VOID)
    async with writing_index(context.database) as connection:
        await insert_new(
            connection,
            voided_games,
            room_id=game.room_id,
            at_ms=context.now_ms(),
            operator=caller.name,
            reason=reason,
            points=dict(undone.points),
        )
        await new_events.game_voided(connection, undo, undone, context.now_ms())
        await farms.forget_game(connection, game.room_id, player_ids, context.now_ms())
        await trade_flags.forget_game(connection, game.room_id)
        return api.VoidGameResponse(game=(await _voided(connection, [game.room_id]))[0])


async def list_voided_games(
    context: Context, _: Caller, request: api.ListVoidedGamesRequest
) -> api.ListVoidedGamesResponse:
    async with context.database.read() as connection:
        return api.ListVoidedGamesResponse(games=await _voided(connection, request.room_ids))


async def list_lines(
    context: Context, _: Caller, request: api.ListLeaderboardLinesRequest
) -> api.ListLeaderboardLinesResponse:
    leaderboard = await context.bus.rpc_client.call(
        MATCHMAKING, GetLeaderboardRequest(game=request.game), GetLeaderboardResponse
    )
    restrictions = context.restrictions
    removed = [
        Player(id=key)
        for key in sorted(restrictions.restricted_keys())
        if request.game in restrictions.get(key).unlisted_games
    ]
    async with context.database.read() as connection:
        await add_nicknames(connection, removed)
    return api.ListLeaderboardLinesResponse(entries=leaderboard.entries, removed=removed)


async def remove_line(
    context: Context, _: Caller, request: api.RemoveLeaderboardLineRequest
) -> api.RemoveLeaderboardLineResponse:
    await _set_unlisted(context, request.player_id, request.game, unlisted=True)
    return api.RemoveLeaderboardLineResponse()


async def restore_line(
    context: Context, _: Caller, request: api.RestoreLeaderboardLineRequest
) -> api.RestoreLeaderboardLineResponse:
    await _set_unlisted(context, request.player_id, request.game, unlisted=False)
    return api.RestoreLeaderboardLineResponse()


async def _set_unlisted(context: Context, player_id: str, game: str, *, unlisted: bool) -> None:
    player_id = await require_player(context, player_id)
    request = records.SetUnlistedRequest(player_id=player_id, game=game, unlisted=unlisted)
    await context.bus.rpc_client.relay(MATCHMAKING, request)
    await context.restrictions.change(player_id, lambda _: None)  # So that memory has it at once.


async def _voided(connection: AsyncConnection, room_ids: Sequence[str]) -> list[api.VoidedGame]:
    """The latest, of these or of all."""
    query = select(voided_games).order_by(voided_games.c.at_ms.desc())
    if room_ids:
        query = query.where(voided_games.c.room_id.in_(list(room_ids)))
    games = [
        api.VoidedGame(
            room_id=row.room_id,
            at=timestamp(row.at_ms),
            operator=row.operator,
            reason=row.reason,
            changes=(
                api.VoidedGame.Change(player=Player(id=player_id), points=points)
                for player_id, points in sorted(row.points.items())
            ),
        )
        for row in await connection.execute(query.limit(read_limit(len(room_ids))))
    ]
    await add_nicknames(connection, (change.player for each in games for change in each.changes))
    return games


HANDLERS: Handlers = {
    api.VoidGameRequest: void_game,
    api.ListVoidedGamesRequest: list_voided_games,
    api.ListLeaderboardLinesRequest: list_lines,
    api.RemoveLeaderboardLineRequest: remove_line,
    api.RestoreLeaderboardLineRequest: restore_line,
}
