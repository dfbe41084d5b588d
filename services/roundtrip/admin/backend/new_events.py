"""Which event a backend is told of each thing that is indexed. A load test's are left out."""

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.backend import event_log
from roundtrip.admin.backend.match_records import read_matches
from roundtrip.admin.fields import timestamp
from roundtrip.admin.tables import players
from roundtrip.ids import is_load_test
from roundtrip.v1.backend_pb2 import BackendEvent, PlayerIds
from roundtrip.v1.events_pb2 import ServiceEvent
from roundtrip.v1.records_pb2 import UndoRatingsRequest, UndoRatingsResponse
from roundtrip.v1.report_pb2 import StoredReport

Data = BackendEvent.Data


async def game_began(connection: AsyncConnection, room_id: str) -> None:
    await _of_game(connection, event_log.GAME_BEGAN, room_id)


async def game_ended(connection: AsyncConnection, room_id: str) -> None:
    await _of_game(connection, event_log.GAME_ENDED, room_id)


async def rating_changed(connection: AsyncConnection, event: ServiceEvent) -> None:
    told = event.rating_changed
    rating = BackendEvent.RatingChange(
        player=PlayerIds(id=event.player_id),
        game=told.game,
        room_id=told.room_id,
        points=told.points,
        change=told.change,
    )
    data = Data(rating=rating)
    await _of_player(
        connection, event_log.RATING_CHANGED, event.id, event.at_ms, data, event.player_id
    )


async def game_voided(
    connection: AsyncConnection, game: UndoRatingsRequest, undone: UndoRatingsResponse, at_ms: int
) -> None:
    for player_id, points in sorted(undone.ratings.items()):
        rating = BackendEvent.RatingChange(
            player=PlayerIds(id=player_id),
            game=game.game,
            room_id=game.room_id,
            points=points,
            change=undone.points[player_id],
            voided=True,
        )
        if rating.change:
            cause, data = f"voided.{game.room_id}.{player_id}", Data(rating=rating)
            await _of_player(connection, event_log.RATING_CHANGED, cause, at_ms, data, player_id)


async def report_filed(connection: AsyncConnection, stored: StoredReport) -> None:
    report = BackendEvent.Report(
        id=stored.id,
        reporter=PlayerIds(id=stored.reporter_id),
        reported=PlayerIds(id=stored.reported.id),
        reason=stored.reason,
        room_id=stored.room_id,
    )
    data = Data(report=report)
    await event_log.append(connection, event_log.REPORT_FILED, stored.id, stored.at_ms, data)


async def turn_waiting(connection: AsyncConnection, event: ServiceEvent) -> None:
    told = event.turn_waiting
    turn = BackendEvent.Turn(
        player=PlayerIds(id=event.player_id),
        game=told.game,
        room_id=told.room_id,
        seat=told.seat,
        round=told.round,
        hold_ends_at=timestamp(told.hold_ends_ms),
    )
    data = Data(turn=turn)
    await _of_player(
        connection, event_log.TURN_WAITING, event.id, event.at_ms, data, event.player_id
    )


async def _of_game(connection: AsyncConnection, event_type: str, room_id: str) -> None:
    for match in await read_matches(connection, [room_id]):
        if not all(is_load_test(seat.player.id) for seat in match.seats if seat.player.id):
            at = match.ended_at if event_type == event_log.GAME_ENDED else match.began_at
            data = Data(match=match)
            await event_log.append(connection, event_type, room_id, at.ToMilliseconds(), data)


async def _of_player(
    connection: AsyncConnection, event_type: str, cause: str, at_ms: int, data: Data, player_id: str
) -> None:
    query = select(players.c.deleted_ms).where(players.c.id == player_id)
    if not is_load_test(player_id) and at_ms > (await connection.scalar(query) or 0):
        await event_log.append(connection, event_type, cause, at_ms, data, player_id)
