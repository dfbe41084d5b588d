"""Starts a gateway."""

import sys
import time
from functools import partial
from pathlib import Path

from roundtrip.bus.chat import ChatStream
from roundtrip.bus.connection import open_bus, serve_on
from roundtrip.bus.indexed_data import ask_for_indexed_data
from roundtrip.bus.issuer_keys import StoredKeySet
from roundtrip.bus.reports import ReportStream
from roundtrip.bus.restrictions import open_restrictions
from roundtrip.bus.rpc_client import RpcClient
from roundtrip.bus.transfers import TransferStream
from roundtrip.gateway import metrics
from roundtrip.gateway.brand import Brand
from roundtrip.gateway.build import build
from roundtrip.gateway.guest_cookie import GuestCookie
from roundtrip.gateway.identity_calls import TRANSFER_S, IdentityCalls
from roundtrip.gateway.keepalive import Keepalive
from roundtrip.gateway.own_data import OwnData
from roundtrip.gateway.poller import Poller
from roundtrip.gateway.reports import Reports
from roundtrip.gateway.result_previews import ResultPreviews
from roundtrip.gateway.rpc import PublicRpc
from roundtrip.gateway.static import StaticSite
from roundtrip.gateway.tokens import Tokens
from roundtrip.gateway.unary import UnaryCalls
from roundtrip.gateway.web import Callers, serve_web
from roundtrip.gateway.websocket import WebSockets
from roundtrip.gateway.well_known import read_well_known
from roundtrip.runtime.process import Process
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.runtime.settings import listed


async def run(process: Process) -> None:
    settings = process.settings
    tokens = Tokens(settings)
    site = StaticSite(
        Path(__file__).parent / "page",
        Brand.of(settings),
        listed(settings.embed_origins),
        read_well_known(settings.well_known_dir),
    )
    async with open_bus(process) as bus:
        if settings.issuer_keys_url:
            last_key_set = StoredKeySet(bus.store, settings.issuer)
            await last_key_set.declare()
            bus.tasks.spawn(tokens.keep_keys_fresh(last_key_set))
        rpc_client = RpcClient(bus.node.membership)
        chat_stream, transfers = ChatStream(bus.store, bus.node.outbox), TransferStream(bus.store)
        restrictions = Restrictions(await open_restrictions(bus.store), time.time)
        gateway, limits, admission, chat, authenticator, nicknames, standings = build(
            bus.node,
            settings,
            bus.tasks,
            rpc_client,
            chat_stream,
            restrictions,
            tokens.check,
            site.version,
            process.tracer,
            tokens.hashes_of,
        )
        await chat_stream.open(settings.keep_chat_hours, chat.on_line)
        await transfers.declare(TRANSFER_S)
        report_stream = ReportStream(bus.store)
        await report_stream.declare(settings.keep_events_days)
        metrics.ROOMS_FOLLOWED.set_function(lambda: len(gateway.subscriptions))
        await bus.store.retry_at_startup("the restrictions", restrictions.wait_until_loaded)
        relay, ask_admin = rpc_client.relay, partial(ask_for_indexed_data, bus.store.client)
        address_bans = standings.address_bans
        local = (
            IdentityCalls(
                tokens,
                authenticator,
                restrictions,
                nicknames,
                limits,
                relay,
                transfers,
                address_bans,
            ).handlers()
            | Reports(report_stream, chat_stream, relay, limits).handlers()
            | OwnData(authenticator, restrictions, limits, relay, chat_stream, ask_admin).handlers()
        )
        calls = UnaryCalls(authenticator, limits, admission, relay, standings, local)
        keepalive, callers = Keepalive(), Callers(settings, limits)
        bus.tasks.spawn(keepalive.run())
        rpc = PublicRpc(gateway, calls, limits, keepalive, settings.max_backlog_bytes)
        rpc.add_to(process.server)
        routes = [
            *WebSockets(settings, gateway, calls, callers, keepalive, bus.tasks).routes(),
            *GuestCookie(authenticator, limits, callers).routes(),
        ]

        def is_ready() -> bool:
            return bus.node.serving and bus.store.is_usable and not process.stopping.is_set()

        poller = Poller(bus.node.batcher) if sys.platform == "linux" else None
        previews = ResultPreviews(relay, admission, restrictions, bus.tasks, bus.node.now)
        async with serve_web(settings, site, previews, callers, is_ready, routes, poller):
            await serve_on(bus, process)
