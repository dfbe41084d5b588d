"""The bot runner's gRPC method."""

from random import Random

from roundtrip.bots.bot_cache import BotCache
from roundtrip.bots.hints import advise
from roundtrip.bus.rpc_client import RpcClient
from roundtrip.mesh.membership import ENGINE
from roundtrip.runtime.rpc import Handlers
from roundtrip.v1.bots_pb2 import AdviseRequest, AdviseResponse
from roundtrip.v1.engine_pb2 import GetRoomRequest, GetRoomResponse


def handlers(client: RpcClient, bots: BotCache, random: Random) -> Handlers:
    async def hint(request: AdviseRequest, _: object) -> AdviseResponse:
        wanted = GetRoomRequest(room_id=request.room_id, player_id=request.player_id)
        room = await client.call(ENGINE, wanted, GetRoomResponse)
        return await advise(bots, room.update, random)

    return {AdviseRequest: hint}
