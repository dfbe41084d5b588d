"""Starts a bot runner."""

from random import Random

from roundtrip.bots.bot_cache import BotCache
from roundtrip.bots.build import build
from roundtrip.bus.connection import open_bus, serve_on
from roundtrip.bus.rpc_client import RpcClient
from roundtrip.mesh.membership import ENGINE
from roundtrip.runtime.process import Process
from roundtrip.runtime.rpc import add_handlers
from roundtrip.v1.games_pb2 import Board
from roundtrip.v1.gateway_pb2 import GetBoardRequest, GetBoardResponse


async def run(process: Process) -> None:
    async with open_bus(process) as bus:
        rpc_client = RpcClient(bus.node.membership)

        async def fetch_board(board_hash: str) -> Board:
            request = GetBoardRequest(hash=board_hash)
            return (await rpc_client.call(ENGINE, request, GetBoardResponse)).board

        bot_cache = BotCache(fetch_board)
        handlers = build(bus.node, process.settings, bus.tasks, rpc_client, bot_cache, Random())
        add_handlers(process.server, handlers)
        await serve_on(bus, process)
