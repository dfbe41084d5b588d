"""Matchmaking's gRPC methods, which the gateway relays."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from roundtrip.ids import check_id
from roundtrip.matchmaking.kv import retry_on_conflict
from roundtrip.matchmaking.service import Matchmaker
from roundtrip.refusal import Refused
from roundtrip.runtime.rpc import Context, Handler, Handlers, caller_of, method_of
from roundtrip.v1 import matchmaking_pb2 as api
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE
from roundtrip.v1.table_pb2 import Player

_CALL_TIMEOUT_S = 2.8
"""Just short of the gateway's timeout. Giving up halfway is as safe as a crash."""

Action = Callable[[Player, Any], Awaitable[api.Place]]


def handlers(matchmaker: Matchmaker) -> Handlers:
    player, host = matchmaker.player_actions, matchmaker.host_actions
    # Each of these answers with the caller's place.
    actions: dict[type[Message], Action] = {
        api.GetPlaceRequest: lambda me, _: matchmaker.places.get(me.id),
        api.CreateLobbyRequest: player.create_lobby,
        api.JoinLobbyRequest: lambda me, it: player.join_lobby(me, it.code),
        api.WithdrawRequest: lambda me, _: player.withdraw(me.id),
        api.RematchRequest: lambda me, it: player.rematch(me, it.room_id),
        api.DeclineRematchRequest: lambda me, it: player.decline_rematch(me.id, it.room_id),
        api.ConfigureLobbyRequest: lambda me, it: host.configure(me.id, it.rules),
        api.AddBotRequest: lambda me, it: host.add_bot(me.id, it),
        api.RemoveMemberRequest: lambda me, it: host.remove(me.id, it.member_id),
        api.StartGameRequest: lambda me, _: host.start(me.id),
        api.JoinQueueRequest: player.join_queue,
    }

    async def list_tables(*_: object) -> Message:
        if not matchmaker.is_loaded():
            raise Refused(REFUSAL_CODE_UNAVAILABLE)
        return await matchmaker.progress.add_to(matchmaker.places.list_tables())

    async def get_leaderboard(request: api.GetLeaderboardRequest, _: object) -> Message:
        info = await matchmaker.engine.game(request.game)
        return await matchmaker.leaderboards.get(info.game)

    attempts: dict[type[Message], Handler] = {
        **{request: partial(_act, action) for request, action in actions.items()},
        api.GetInvitationRequest: lambda it, at: player.get_invitation(_caller(at), it.code),
        api.ListTablesRequest: list_tables,
        api.GetLeaderboardRequest: get_leaderboard,
        api.GetProfileRequest: lambda it, at: matchmaker.profiles.get(_caller(at), it.player_id),
    }
    return {request: partial(_retry, each) for request, each in attempts.items()}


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
