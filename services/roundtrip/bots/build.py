"""Puts a bot runner together, for its process and for the simulation."""

from random import Random

from roundtrip.bots import rpc
from roundtrip.bots.bot_cache import BotCache
from roundtrip.bots.service import BotRunner
from roundtrip.bus.rpc_client import RpcClient
from roundtrip.mesh.node import Node
from roundtrip.runtime.rpc import Handlers
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tasks import Tasks


def build(
    node: Node,
    settings: Settings,
    tasks: Tasks,
    rpc_client: RpcClient,
    bot_cache: BotCache,
    random: Random,
) -> Handlers:
    node.listener = BotRunner(node, tasks, bot_cache, random, settings.time_scale)
    return rpc.handlers(rpc_client, bot_cache, random)
