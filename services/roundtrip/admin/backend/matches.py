"""CreateMatch. A request's id is bound to a room's before matchmaking is asked for that room.

So a repeat, on any replica and after any crash, asks for the same room or finds it in the index.
"""

import functools
import hashlib
import json
from pathlib import Path
from typing import Any

from sqlalchemy import Row, select
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip import plans
from roundtrip.admin.backend import subs
from roundtrip.admin.backend.lookups import find_match
from roundtrip.admin.backend.tables import match_requests
from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.database import insert
from roundtrip.admin.index import index_event, writing_index
from roundtrip.admin.moderation.players import add_nicknames, require_player
from roundtrip.ids import account_id
from roundtrip.mesh.membership import ENGINE, MATCHMAKING
from roundtrip.refusal import Refused
from roundtrip.room_codes import new_code, new_room_id
from roundtrip.runtime import events
from roundtrip.runtime.settings import Settings
from roundtrip.v1 import backend_pb2 as api
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.gateway_pb2 import ListGamesRequest, ListGamesResponse
from roundtrip.v1.records_pb2 import StartMatchRequest, StartMatchResponse
from roundtrip.v1.table_pb2 import Occupant, Plan, Player
from roundtrip.words.nickname_rules import NicknameRules, account_nickname
from roundtrip.words.word_file import load_reserved_names, load_word_list

_LONGEST_REQUEST_ID = 128


async def create_match(
    context: Context, _: Caller, request: api.CreateMatchRequest
) -> api.CreateMatchResponse:
    if not request.request_id:
        raise Refused(codes.REFUSAL_CODE_BLANK_TEXT, field="request_id")
    if len(request.request_id) > _LONGEST_REQUEST_ID:
        raise Refused(codes.REFUSAL_CODE_TOO_LONG, field="request_id", most=_LONGEST_REQUEST_ID)
    checksum = _checksum(context.settings, request)
    room_id = await _bound_room(context, request.request_id, checksum)
    if room_id and (match := await find_match(context, room_id)):
        return api.CreateMatchResponse(match=match)

    plan = await _read_plan(context, request)  # First, so that a mistake does not use up the id.
    async with context.database.write() as connection:
        room_id = room_id or await _bind_room(connection, request.request_id, checksum)
        named = zip(plan.occupants, request.seats, strict=True)
        # In order, so that two transactions do not wait for each other.
        for player_id, sub in sorted((x.player.id, seat.sub) for x, seat in named if seat.sub):
            await subs.remember(context, connection, player_id, sub)
    started = await context.bus.rpc_client.call(
        MATCHMAKING, StartMatchRequest(room_id=room_id, plan=plan), StartMatchResponse
    )
    # The engine's own event comes a moment later, and the backend may ask before that.
    async with writing_index(context.database) as connection:
        await index_event(connection, events.game_began(room_id, started.setup, context.now_ms()))
    return api.CreateMatchResponse(match=await find_match(context, room_id))


def load_nickname_rules(settings: Settings) -> NicknameRules:
    """The files are read once. Raises CannotRun."""
    return _nickname_rules(settings.word_list_file, settings.max_nickname_length)


@functools.cache
def _nickname_rules(word_list_file: Path | None, most_length: int) -> NicknameRules:
    return NicknameRules(load_word_list(word_list_file), load_reserved_names(), most_length)


def _checksum(settings: Settings, request: api.CreateMatchRequest) -> str:
    """Nicknames are left out, since one may change between a call and its repeat."""
    seats = [
        account_id(subs.digest_of(settings, seat.sub))
        if seat.HasField("sub")
        else seat.player_id or seat.bot
        for seat in request.seats
    ]
    asked = [request.game, seats, dict(request.options), request.rated, request.hold_ms]
    return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()[:32]


async def _bound_room(context: Context, request_id: str, checksum: str) -> str:
    """Empty if the id is new."""
    query = select(match_requests).where(match_requests.c.request_id == request_id)
    async with context.database.read() as connection:
        row = (await connection.execute(query)).first()
    return _room_of(row, checksum) if row else ""


async def _bind_room(connection: AsyncConnection, request_id: str, checksum: str) -> str:
    """A new room, unless a call at the same moment has bound one."""
    row = {"request_id": request_id, "checksum": checksum, "room_id": new_room_id(new_code())}
    # An update that changes nothing, since only that returns the row which is there.
    statement = insert(connection, match_requests).on_conflict_do_update(
        index_elements=["request_id"], set_={"request_id": request_id}
    )
    bound = await connection.execute(statement.returning(match_requests), row)
    return _room_of(bound.one(), checksum)


def _room_of(row: Row[Any], checksum: str) -> str:
    if row.checksum != checksum:
        raise Refused(codes.REFUSAL_CODE_REQUEST_ID_USED)
    return str(row.room_id)


async def _read_plan(context: Context, request: api.CreateMatchRequest) -> Plan:
    listed = await context.bus.rpc_client.call(ENGINE, ListGamesRequest(), ListGamesResponse)
    info = next((each for each in listed.games if each.game == request.game), None)
    if info is None:
        raise Refused(codes.REFUSAL_CODE_NO_SUCH_GAME)
    plans.check_seats(info, len(request.seats))
    plan = Plan(
        game=info.game,
        options=plans.complete_options(info, request.options),
        occupants=[await _read_seat(context, seat) for seat in request.seats],
        hold_ms=plans.check_hold(request.hold_ms),
        rated=request.rated,
    )
    player_ids = [each.player.id for each in plan.occupants if each.HasField("player")]
    if not player_ids or len(set(player_ids)) < len(player_ids):
        cause = "A player is named twice." if player_ids else "A match needs a player."
        raise Refused(codes.REFUSAL_CODE_MALFORMED, field="seats", cause=cause)
    if plan.rated:
        plans.check_rated(info, plan.options)
        if len(player_ids) < 2:
            raise Refused(codes.REFUSAL_CODE_TOO_FEW_PLAYERS, least=2)
    return plan


async def _read_seat(context: Context, seat: api.CreateMatchRequest.Seat) -> Occupant:
    settings, digest = context.settings, b""
    match seat.WhichOneof("occupant"):
        case "bot":
            plans.check_level(seat.bot)
            return Occupant(bot=seat.bot)
        case "sub":
            player = Player(id=account_id(digest := subs.digest_of(settings, seat.sub)))
        case "player_id":
            player = Player(id=await require_player(context, seat.player_id))
        case _:
            cause = "A seat needs a sub, a player_id or a bot."
            raise Refused(codes.REFUSAL_CODE_MALFORMED, field="seats", cause=cause)
    if seat.sub and seat.nickname:
        player.nickname = seat.nickname
    else:
        async with context.database.read() as connection:
            await add_nicknames(connection, [player])
    if seat.sub:
        player.nickname = account_nickname(player.nickname, digest, settings.max_nickname_length)
    player.nickname = load_nickname_rules(settings).or_numbered(player.id, player.nickname)
    return Occupant(player=player)


HANDLERS: Handlers = {api.CreateMatchRequest: create_match}
