"""Matchmaking's gRPC methods, which the gateway relays."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from roundtrip.ids import check_id
from roundtrip.matchmaking.kv import retry_on_conflict
from roundtrip.matchmaking.nicknames import apply_renames
from roundtrip.matchmaking.records_api import RecordsApi
from roundtrip.matchmaking.service import Matchmaker
from roundtrip.matchmaking.voiding import Voiding
from roundtrip.refusal import Refused
from roundtrip.runtime.rpc import Context, Handler, Handlers, caller_of, method_of
from roundtrip.v1 import matchmaking_pb2 as api
from roundtrip.v1 import profiles_pb2 as internal
from roundtrip.v1 import records_pb2 as records
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_MAINTENANCE, REFUSAL_CODE_UNAVAILABLE
from roundtrip.v1.table_pb2 import Player

_CALL_TIMEOUT_S = 2.8
"""Just short of the gateway's timeout. Giving up halfway is as safe as a crash."""

Action = Callable[[Player, Any], Awaitable[api.Place]]


def handlers(matchmaker: Matchmaker) -> Handlers:
    player, host = matchmaker.player_actions, matchmaker.host_actions
    nicknames = matchmaker.nicknames

    async def get_place(me: Player, _: object) -> api.Place:
        nicknames.note_caller(me)
        return await matchmaker.places.get(me.id)

    async def get_places(request: internal.GetPlacesRequest, _: object) -> Message:
        player_ids = [check_id(each.id, "player_id") for each in request.players]
        for each in request.players:
            nicknames.note_caller(each)
        return internal.GetPlacesResponse(places=await matchmaker.places.get_together(player_ids))

    def named(action: Action) -> Action:
        async def act(me: Player, request: Message) -> api.Place:
            return await action(await nicknames.of_caller(me), request)

        return act

    def starting(action: Action) -> Action:
        async def act(me: Player, request: Message) -> api.Place:
            if matchmaker.is_in_maintenance():
                raise Refused(REFUSAL_CODE_MAINTENANCE)
            return await action(me, request)

        return act

    # Each of these answers with the caller's place.
    actions: dict[type[Message], Action] = {
        api.GetPlaceRequest: get_place,
        api.CreateLobbyRequest: starting(named(player.create_lobby)),
        api.JoinLobbyRequest: named(lambda me, it: player.join_lobby(me, it.code)),
        api.WithdrawRequest: lambda me, _: player.withdraw(me.id),
        api.RematchRequest: starting(named(lambda me, it: player.rematch(me, it.room_id))),
        api.DeclineRematchRequest: lambda me, it: player.decline_rematch(me.id, it.room_id),
        api.ConfigureLobbyRequest: lambda me, it: host.configure(me.id, it.rules),
        api.AddBotRequest: lambda me, it: host.add_bot(me.id, it),
        api.RemoveMemberRequest: lambda me, it: host.remove(me.id, it.member_id),
        api.ReadmitPlayerRequest: lambda me, it: host.readmit(me.id, it.player_id),
        api.StartGameRequest: starting(lambda me, _: host.start(me.id)),
        api.JoinQueueRequest: starting(player.join_queue),
    }

    async def list_tables(_: object, context: Context) -> Message:
        if not matchmaker.is_loaded():
            raise Refused(REFUSAL_CODE_UNAVAILABLE)
        viewer_id = ""
        with contextlib.suppress(Refused):  # The call needs no token.
            viewer_id = caller_of(context).id
        return await matchmaker.progress.add_to(matchmaker.places.list_tables(viewer_id))

    async def get_leaderboard(request: api.GetLeaderboardRequest, _: object) -> Message:
        info = await matchmaker.engine.game(request.game)
        leaderboard = await matchmaker.leaderboards.get(info.game, request.player_id)
        own = [leaderboard.own] if leaderboard.HasField("own") else []
        await nicknames.look_up(entry.player for entry in (*leaderboard.entries, *own))
        return leaderboard

    attempts: dict[type[Message], Handler] = {
        **{request: partial(_act, action) for request, action in actions.items()},
        internal.GetPlacesRequest: get_places,
        api.GetInvitationRequest: lambda it, at: player.get_invitation(_caller(at), it.code),
        **_profile_handlers(matchmaker),
        api.GetLeaveCostRequest: lambda it, at: matchmaker.results.leave_cost(
            check_id(it.room_id, "room_id"), _caller(at).id
        ),
        api.ListTablesRequest: list_tables,
        api.GetLeaderboardRequest: get_leaderboard,
        records.StartMatchRequest: lambda it, _: matchmaker.matches.start(it),
    }
    return {request: partial(_retry, each) for request, each in attempts.items()}


def records_handlers(players: RecordsApi, voiding: Voiding) -> Handlers:
    attempts: dict[type[Message], Handler] = {
        records.ReadPlayerDataRequest: lambda it, _: players.read(it),
        records.SetUnlistedRequest: lambda it, _: players.set_unlisted(it),
        records.UndoRatingsRequest: lambda it, _: voiding.undo_ratings(it),
    }
    return {request: partial(_retry, each) for request, each in attempts.items()}


def _profile_handlers(matchmaker: Matchmaker) -> Handlers:
    block_lists = matchmaker.block_lists

    async def get_profile(request: api.GetProfileRequest, context: Context) -> Message:
        profile = await matchmaker.profiles.get(_caller(context), request.player_id)
        apply_renames(matchmaker.restrictions, [profile.player])
        return profile

    async def block(request: api.BlockPlayerRequest, context: Context) -> Message:
        blocked = await block_lists.block(_caller(context), request.player_id)
        return api.BlockPlayerResponse(blocked=blocked)

    async def unblock(request: api.UnblockPlayerRequest, context: Context) -> Message:
        blocked = await block_lists.unblock(_caller(context), request.player_id)
        return api.UnblockPlayerResponse(blocked=blocked)

    async def list_blocked(_: object, context: Context) -> Message:
        return api.ListBlockedResponse(blocked=await block_lists.get(_caller(context)))

    async def sync_nickname(_: object, context: Context) -> Message:
        nickname = await matchmaker.nicknames.sync(_caller(context))
        return internal.SyncNicknameResponse(nickname=nickname)

    async def move_record(request: internal.MoveRecordRequest, context: Context) -> Message:
        await matchmaker.account_links.move_record(_caller(context), request.guest_id)
        return internal.MoveRecordResponse()

    return {
        api.GetProfileRequest: get_profile,
        api.BlockPlayerRequest: block,
        api.UnblockPlayerRequest: unblock,
        api.ListBlockedRequest: list_blocked,
        internal.SyncNicknameRequest: sync_nickname,
        internal.MoveRecordRequest: move_record,
    }


async def _act(action: Action, request: Message, context: Context) -> Message:
    response: Callable[..., Message] = GetMessageClass(method_of(type(request)).output_type)
    return response(place=await action(_caller(context), request))


def _caller(context: Context) -> Player:
    player = caller_of(context)
    check_id(player.id, "player_id")
    return player


async def _retry(handler: Handler, request: Message, context: Context) -> Message | bytes:
    try:
        async with asyncio.timeout(_CALL_TIMEOUT_S):
            return await retry_on_conflict(lambda: handler(request, context))
    except TimeoutError:
        raise Refused(REFUSAL_CODE_UNAVAILABLE) from None
