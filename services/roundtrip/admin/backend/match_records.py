"""Indexed games, as a backend is shown them."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.backend.tables import match_requests
from roundtrip.admin.fields import timestamp
from roundtrip.admin.tables import games, seats
from roundtrip.v1.backend_pb2 import Match


async def read_matches(connection: AsyncConnection, room_ids: Sequence[str]) -> list[Match]:
    """Those that are indexed, in this order and with no `sub`.

    It is one query, so that a game which ends meanwhile has all of its result or none.
    """
    own = (seats.c[name] for name in ("seat", "player_id", "bot", "rank", "worth", "lost_seat"))
    query = (
        select(games, match_requests.c.request_id, *own)
        .join(seats, seats.c.room_id == games.c.room_id)
        .outerjoin(match_requests, match_requests.c.room_id == games.c.room_id)
        .where(games.c.room_id.in_(room_ids))
        .order_by(seats.c.seat)
    )
    matches: dict[str, Match] = {}
    for row in await connection.execute(query):
        if row.room_id not in matches:
            matches[row.room_id] = Match(
                room_id=row.room_id,
                request_id=row.request_id,
                game=row.game,
                options=row.options,
                rated=row.kind == "rated",
                began_at=timestamp(row.began_ms),
                ended_at=timestamp(row.ended_ms),
                ending=row.ending,
                rounds=row.rounds,
            )
        seat = matches[row.room_id].seats.add(
            seat=row.seat, rank=row.rank, worth=row.worth, lost_seat=row.lost_seat
        )
        if row.player_id:
            seat.player.id = row.player_id
        else:
            seat.bot = row.bot
    return [matches[room_id] for room_id in room_ids if room_id in matches]
