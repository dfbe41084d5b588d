"""The methods with which a backend reads matches and players."""

from sqlalchemy import select

from roundtrip.admin import games
from roundtrip.admin.backend.match_records import read_matches
from roundtrip.admin.backend.subs import add_subs, digest_of, is_remembered, remember
from roundtrip.admin.backend.tables import match_requests
from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.moderation.players import read_from_play
from roundtrip.admin.players import present_nickname
from roundtrip.admin.tables import players
from roundtrip.ids import account_id, check_id
from roundtrip.refusal import Refused
from roundtrip.v1 import backend_pb2 as api
from roundtrip.v1.admin_pb2 import FindGamesRequest
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_ROOM_GONE


async def find_match(context: Context, room_id: str) -> api.Match | None:
    return next(iter(await _with_subs(context, [room_id])), None)


async def get_match(
    context: Context, _: Caller, request: api.GetMatchRequest
) -> api.GetMatchResponse:
    if request.request_id:
        query = select(match_requests.c.room_id)
        async with context.database.read() as connection:
            room_id = await connection.scalar(query.filter_by(request_id=request.request_id))
    else:
        room_id = check_id(request.room_id, "room_id")
    if room_id and (match := await find_match(context, room_id)):
        return api.GetMatchResponse(match=match)
    raise Refused(REFUSAL_CODE_ROOM_GONE)


async def list_matches(
    context: Context, caller: Caller, request: api.ListMatchesRequest
) -> api.ListMatchesResponse:
    search = FindGamesRequest(limit=request.limit, after=request.after)
    if request.HasField("sub"):
        search.player_id = account_id(digest_of(context.settings, request.sub))
    elif request.HasField("player_id"):
        search.player_id = check_id(request.player_id, "player_id")
    found = await games.find_games(context, caller, search)
    matches = await _with_subs(context, [game.room_id for game in found.games])
    return api.ListMatchesResponse(matches=matches, next=found.next)


async def look_up_player(
    context: Context, _: Caller, request: api.LookUpPlayerRequest
) -> api.LookUpPlayerResponse:
    player_id = account_id(digest_of(context.settings, request.sub))
    in_play = await read_from_play(context, player_id)
    async with context.database.read() as connection:
        nicknames = await connection.scalar(select(players.c.nicknames).filter_by(id=player_id))
        is_stored = await is_remembered(context, connection, player_id)
    if not is_stored:
        async with context.database.write() as connection:
            await remember(context, connection, player_id, request.sub)
    return api.LookUpPlayerResponse(
        player=api.PlayerIds(id=player_id, sub=request.sub),
        known=in_play.known or nicknames is not None,
        nickname=present_nickname(nicknames) or in_play.data.player.nickname,
        ratings=in_play.data.profile.ratings,
        room_id=in_play.playing_in,
    )


async def _with_subs(context: Context, room_ids: list[str]) -> list[api.Match]:
    async with context.database.read() as connection:
        matches = await read_matches(connection, room_ids)
        await add_subs(connection, matches)
    return matches


HANDLERS: Handlers = {
    api.GetMatchRequest: get_match,
    api.ListMatchesRequest: list_matches,
    api.LookUpPlayerRequest: look_up_player,
}
