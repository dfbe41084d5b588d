"""MatchmakingService, behind the gateway."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from roundtrip.ids import check_id
from roundtrip.matchmaking.matchmaker import Matchmaker
from roundtrip.matchmaking.shelf import persistently
from roundtrip.refusal import Refused
from roundtrip.runtime.rpc import Context, caller_of, refusing
from roundtrip.v1 import matchmaking_pb2 as api
from roundtrip.v1.matchmaking_pb2_grpc import MatchmakingServiceServicer
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE
from roundtrip.v1.table_pb2 import Player

Result = TypeVar("Result")

_CALL_S = 2.8
"""Just short of the gateway's patience. Giving up halfway is as safe as a crash."""


class Matchmaking(MatchmakingServiceServicer):
    def __init__(self, matchmaker: Matchmaker) -> None:
        self._matchmaker = matchmaker

    @refusing
    async def GetPlace(
        self, request: api.GetPlaceRequest, context: Context
    ) -> api.GetPlaceResponse:
        player = _caller(context)
        place = await _decide(lambda: self._matchmaker.places.get(player.id))
        return api.GetPlaceResponse(place=place)

    @refusing
    async def CreateLobby(
        self, request: api.CreateLobbyRequest, context: Context
    ) -> api.CreateLobbyResponse:
        player = _caller(context)
        place = await _decide(lambda: self._matchmaker.doors.create(player, request))
        return api.CreateLobbyResponse(place=place)

    @refusing
    async def JoinLobby(
        self, request: api.JoinLobbyRequest, context: Context
    ) -> api.JoinLobbyResponse:
        player = _caller(context)
        place = await _decide(lambda: self._matchmaker.doors.join(player, request.code))
        return api.JoinLobbyResponse(place=place)

    @refusing
    async def Withdraw(
        self, request: api.WithdrawRequest, context: Context
    ) -> api.WithdrawResponse:
        player = _caller(context)
        place = await _decide(lambda: self._matchmaker.doors.withdraw(player.id))
        return api.WithdrawResponse(place=place)

    @refusing
    async def ConfigureLobby(
        self, request: api.ConfigureLobbyRequest, context: Context
    ) -> api.ConfigureLobbyResponse:
        player = _caller(context)
        place = await _decide(lambda: self._matchmaker.hosting.configure(player.id, request.rules))
        return api.ConfigureLobbyResponse(place=place)

    @refusing
    async def AddBot(self, request: api.AddBotRequest, context: Context) -> api.AddBotResponse:
        player = _caller(context)
        place = await _decide(lambda: self._matchmaker.hosting.add_bot(player.id, request))
        return api.AddBotResponse(place=place)

    @refusing
    async def RemoveMember(
        self, request: api.RemoveMemberRequest, context: Context
    ) -> api.RemoveMemberResponse:
        player = _caller(context)
        place = await _decide(lambda: self._matchmaker.hosting.remove(player.id, request.member_id))
        return api.RemoveMemberResponse(place=place)

    @refusing
    async def StartGame(
        self, request: api.StartGameRequest, context: Context
    ) -> api.StartGameResponse:
        player = _caller(context)
        place = await _decide(lambda: self._matchmaker.hosting.start(player.id))
        return api.StartGameResponse(place=place)

    @refusing
    async def Rematch(self, request: api.RematchRequest, context: Context) -> api.RematchResponse:
        player = _caller(context)
        place = await _decide(lambda: self._matchmaker.doors.rematch(player, request.room_id))
        return api.RematchResponse(place=place)

    @refusing
    async def JoinQueue(
        self, request: api.JoinQueueRequest, context: Context
    ) -> api.JoinQueueResponse:
        player = _caller(context)
        place = await _decide(lambda: self._matchmaker.tickets.take(player, request))
        return api.JoinQueueResponse(place=place)

    @refusing
    async def ListTables(
        self, request: api.ListTablesRequest, context: Context
    ) -> api.ListTablesResponse:
        if not self._matchmaker.is_loaded():
            raise Refused(REFUSAL_CODE_UNAVAILABLE)
        return self._matchmaker.places.list_tables()

    @refusing
    async def GetProfile(
        self, request: api.GetProfileRequest, context: Context
    ) -> api.GetProfileResponse:
        player = _caller(context)
        return await _decide(lambda: self._matchmaker.profiles.show(player, request.player_id))

    @refusing
    async def GetLeaderboard(
        self, request: api.GetLeaderboardRequest, context: Context
    ) -> api.GetLeaderboardResponse:
        info = await _decide(lambda: self._matchmaker.engine.game(request.game))
        return await _decide(lambda: self._matchmaker.leaderboards.show(info.game))


def _caller(context: Context) -> Player:
    player = caller_of(context)
    check_id(player.id, "player_id")
    return player


async def _decide(attempt: Callable[[], Awaitable[Result]]) -> Result:
    try:
        async with asyncio.timeout(_CALL_S):
            return await persistently(attempt)
    except TimeoutError:
        raise Refused(REFUSAL_CODE_UNAVAILABLE) from None
