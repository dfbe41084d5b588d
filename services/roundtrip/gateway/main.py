"""Starts a gateway."""

from functools import partial
from pathlib import Path

from roundtrip.bus.chat import ChatStream
from roundtrip.bus.connection import open_bus, serve_on
from roundtrip.bus.rpc_client import RpcClient
from roundtrip.bus.transfers import TransferStream
from roundtrip.gateway import metrics
from roundtrip.gateway.admission import Admission, Priority
from roundtrip.gateway.chat import Chat
from roundtrip.gateway.keepalive import Keepalive
from roundtrip.gateway.limits import Limits
from roundtrip.gateway.rpc import PublicRpc
from roundtrip.gateway.service import Gateway
from roundtrip.gateway.static import StaticSite
from roundtrip.gateway.tokens import Tokens
from roundtrip.gateway.unary import TRANSFER_S, UnaryCalls
from roundtrip.gateway.web import Callers, serve_web
from roundtrip.gateway.websocket import WebSockets
from roundtrip.mesh.membership import MATCHMAKING
from roundtrip.runtime.process import Process
from roundtrip.v1.matchmaking_pb2 import GetPlaceRequest, GetPlaceResponse, Place
from roundtrip.v1.table_pb2 import Player


async def run(process: Process) -> None:
    settings = process.settings
    tokens = Tokens(settings)
    site = StaticSite(Path(__file__).parent / "page")
    async with open_bus(process) as bus:
        rpc_client, limits = RpcClient(bus.node.membership), Limits(settings, bus.node.now)
        chat_stream, transfers = ChatStream(bus.store), TransferStream(bus.store)
        admission = Admission()
        may_read = partial(admission.admits, Priority.BROWSING)
        chat = Chat(chat_stream, bus.tasks, settings.max_chat_length, may_read)
        await chat_stream.open(settings.keep_chat_hours, chat.on_line)
        await transfers.declare(TRANSFER_S)
        gateway = bus.node.listener = Gateway(
            bus.node,
            settings,
            bus.tasks,
            limits=limits,
            admission=admission,
            chat=chat,
            identify=tokens.check,
            fetch_place=partial(_fetch_place, rpc_client),
            page_version=site.version,
        )
        metrics.ROOMS_FOLLOWED.set_function(lambda: len(gateway.subscriptions))
        calls = UnaryCalls(tokens, limits, admission, rpc_client.relay, transfers)
        PublicRpc(gateway, calls, limits, settings.max_backlog_bytes).add_to(process.server)
        keepalive, callers = Keepalive(), Callers(settings, limits)
        bus.tasks.spawn(keepalive.run())
        routes = [
            *WebSockets(settings, gateway, calls, callers, keepalive, bus.tasks).routes(),
        ]

        def is_ready() -> bool:
            return bus.node.serving and bus.store.is_usable and not process.stopping.is_set()

        async with serve_web(settings, site, is_ready, routes):
            await serve_on(bus, process)


async def _fetch_place(rpc_client: RpcClient, player: Player) -> Place:
    return (await rpc_client.call(MATCHMAKING, GetPlaceRequest(), GetPlaceResponse, player)).place
