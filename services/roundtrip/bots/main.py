"""The bot runner's process: its logic joined to NATS and gRPC."""

from random import Random

from roundtrip.bots.advice import advise
from roundtrip.bots.bench import Bench
from roundtrip.bots.runner import Runner
from roundtrip.bus.connection import open_bus, serve_on
from roundtrip.bus.peers import Peers
from roundtrip.mesh.roster import ENGINE
from roundtrip.runtime.process import Process
from roundtrip.runtime.rpc import Context, refusing
from roundtrip.v1 import bots_pb2_grpc
from roundtrip.v1.bots_pb2 import AdviseRequest, AdviseResponse
from roundtrip.v1.engine_pb2 import GetRoomRequest, GetRoomResponse
from roundtrip.v1.games_pb2 import Board
from roundtrip.v1.gateway_pb2 import GetBoardRequest, GetBoardResponse


class _Servicer(bots_pb2_grpc.BotsServiceServicer):
    def __init__(self, peers: Peers, bench: Bench, random: Random) -> None:
        self._peers = peers
        self._bench = bench
        self._random = random

    @refusing
    async def Advise(self, request: AdviseRequest, context: Context) -> AdviseResponse:
        wanted = GetRoomRequest(room_id=request.room_id, player_id=request.player_id)
        room = await self._peers.call(ENGINE, "EngineService/GetRoom", wanted, GetRoomResponse)
        return await advise(self._bench, room.update, self._random)


async def run(process: Process) -> None:
    async with open_bus(process) as bus:
        peers = Peers(bus.node.roster)

        async def fetch_board(board_hash: str) -> Board:
            wanted = GetBoardRequest(hash=board_hash)
            found = await peers.call(ENGINE, "GatewayService/GetBoard", wanted, GetBoardResponse)
            return found.board

        bench, random = Bench(fetch_board), Random()
        bus.node.listener = Runner(bus.node, bus.tasks, bench, random, process.settings.time_scale)
        servicer = _Servicer(peers, bench, random)
        bots_pb2_grpc.add_BotsServiceServicer_to_server(servicer, process.server)
        await serve_on(bus, process)
