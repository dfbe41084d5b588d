"""Starts a bot runner."""

from random import Random

from roundtrip.bots.bot_cache import BotCache
from roundtrip.bots.rpc import add_rpc
from roundtrip.bots.service import BotRunner
from roundtrip.bus.connection import open_bus, serve_on
from roundtrip.bus.rpc_client import RpcClient
from roundtrip.mesh.membership import ENGINE
from roundtrip.runtime.process import Process
from roundtrip.v1.games_pb2 import Board
from roundtrip.v1.gateway_pb2 import GetBoardRequest, GetBoardResponse


async def run(process: Process) -> None:
    async with open_bus(process) as bus:
        rpc_client = RpcClient(bus.node.membership)

        async def fetch_board(board_hash: str) -> Board:
            request = GetBoardRequest(hash=board_hash)
            return (await rpc_client.call(ENGINE, request, GetBoardResponse)).board

        bot_cache, random, scale = BotCache(fetch_board), Random(), process.settings.time_scale
        bus.node.listener = BotRunner(bus.node, bus.tasks, bot_cache, random, scale)
        add_rpc(process.server, rpc_client, bot_cache, random)
        await serve_on(bus, process)
