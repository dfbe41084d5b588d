"""Starts a bot runner."""

from functools import partial
from random import Random

from roundtrip.bots.bot_cache import BotCache
from roundtrip.bots.build import build
from roundtrip.bots.review_service.replays import Replays
from roundtrip.bots.review_service.reviews import Reviews
from roundtrip.bots.review_service.storage import sweep_daily
from roundtrip.bots.review_service.worker import Worker
from roundtrip.bots.rpc import review_handlers
from roundtrip.bus.connection import open_bus, serve_on
from roundtrip.bus.reviews import StoredReviews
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
        replays, storage = Replays(partial(rpc_client.relay, ENGINE)), StoredReviews(bus.store)
        reviews = Reviews(bus.tasks, replays, storage, Worker(bus.tasks), bus.node.now)
        add_handlers(process.server, review_handlers(reviews))
        bus.tasks.spawn(sweep_daily(storage, replays, bus.node.owns))
        await serve_on(bus, process)
