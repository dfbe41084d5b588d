"""The bot runner's gRPC methods."""

from random import Random

from roundtrip.bots.bot_cache import BotCache
from roundtrip.bots.hints import advise
from roundtrip.bots.review_service.reviews import Reviews
from roundtrip.bus.rpc_client import RpcClient
from roundtrip.mesh.membership import ENGINE
from roundtrip.runtime.rpc import Handlers
from roundtrip.v1.bots_pb2 import AdviseRequest, AdviseResponse, WeighTradesRequest
from roundtrip.v1.engine_pb2 import GetRoomRequest, GetRoomResponse
from roundtrip.v1.gateway_pb2 import GetReviewRequest


def handlers(client: RpcClient, bots: BotCache, random: Random) -> Handlers:
    async def hint(request: AdviseRequest, _: object) -> AdviseResponse:
        wanted = GetRoomRequest(room_id=request.room_id, player_id=request.player_id)
        room = await client.call(ENGINE, wanted, GetRoomResponse)
        return await advise(bots, room.update, random)

    return {AdviseRequest: hint}


def review_handlers(reviews: Reviews) -> Handlers:
    return {
        GetReviewRequest: lambda it, _: reviews.answer("review", it.room_id),
        WeighTradesRequest: lambda it, _: reviews.answer("trades", it.room_id),
    }
