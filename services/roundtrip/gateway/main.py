"""Starts a gateway."""

from functools import partial
from pathlib import Path

from roundtrip.bus.chat import ChatStream
from roundtrip.bus.connection import open_bus, serve_on
from roundtrip.bus.peers import Peers
from roundtrip.bus.transfers import TransferStream
from roundtrip.gateway import metrics
from roundtrip.gateway.calls import TRANSFER_S, Calls
from roundtrip.gateway.chat import Chat
from roundtrip.gateway.limits import Limits
from roundtrip.gateway.rpc import PublicRpc
from roundtrip.gateway.site import Site
from roundtrip.gateway.switchboard import Switchboard
from roundtrip.gateway.tokens import Tokens
from roundtrip.gateway.web import Web
from roundtrip.mesh.roster import MATCHMAKING
from roundtrip.runtime.process import Process
from roundtrip.runtime.rpc import as_caller
from roundtrip.v1.matchmaking_pb2 import GetPlaceResponse, Place
from roundtrip.v1.table_pb2 import Player


async def run(process: Process) -> None:
    settings = process.settings
    tokens = Tokens(settings)
    site = Site(Path(__file__).parent / "page")
    async with open_bus(process) as bus:
        peers, limits = Peers(bus.node.roster), Limits(settings, bus.node.now)
        chat_stream, transfers = ChatStream(bus.store), TransferStream(bus.store)
        chat = Chat(chat_stream, bus.tasks, settings.max_chat_length)
        await chat_stream.open(settings.keep_chat_hours, chat.hear)
        await transfers.declare(TRANSFER_S)
        switchboard = bus.node.listener = Switchboard(
            bus.node,
            settings,
            bus.tasks,
            limits=limits,
            chat=chat,
            identify=tokens.check,
            fetch_place=partial(_fetch_place, peers),
            page_version=site.version,
        )
        metrics.ROOMS_FOLLOWED.set_function(lambda: len(switchboard.rooms))
        calls = Calls(tokens, limits, partial(_relay, peers), transfers)
        PublicRpc(switchboard, calls, limits, settings.max_backlog_bytes).add_to(process.server)
        web = await Web(settings, site, switchboard, calls, limits, bus.tasks).listen()
        try:
            await serve_on(bus, process)
        finally:
            web.close()


async def _relay(
    peers: Peers, service: str, path: str, request: bytes, caller: Player | None
) -> bytes:
    return await peers.relay(service, path, request, as_caller(caller) if caller else ())


async def _fetch_place(peers: Peers, player: Player) -> Place:
    path = "/roundtrip.v1.MatchmakingService/GetPlace"
    return GetPlaceResponse.FromString(await _relay(peers, MATCHMAKING, path, b"", player)).place
