"""Starts a matchmaker."""

import time

from roundtrip.bus.connection import open_bus, serve_on
from roundtrip.bus.kv import LOBBIES, NatsBucket
from roundtrip.bus.outcomes import Outcomes
from roundtrip.bus.personal_data import PersonalDataStreams
from roundtrip.bus.restrictions import open_restrictions
from roundtrip.bus.rpc_client import RpcClient
from roundtrip.matchmaking.build import build, build_moderation
from roundtrip.matchmaking.closed_lobbies import KEEP_CLOSED_S
from roundtrip.matchmaking.service import Buckets
from roundtrip.nicknames import load_look_alikes
from roundtrip.runtime.process import Process
from roundtrip.runtime.rpc import add_handlers

_DAY_S = 86_400
_KEEP_REMATCH_S = 1800


async def run(process: Process) -> None:
    settings = process.settings
    load_look_alikes()
    async with open_bus(process) as bus:
        # The bucket keeps the name under which it was released.
        reservations = NatsBucket(bus.store, "claims")
        lobbies = NatsBucket(bus.store, LOBBIES)
        rematches = NatsBucket(bus.store, "rematches", _KEEP_REMATCH_S)
        guests = NatsBucket(bus.store, "profiles", settings.keep_guests_days * _DAY_S)
        accounts = NatsBucket(bus.store, "accounts")
        leaderboards = NatsBucket(bus.store, "leaderboards")
        closed = NatsBucket(bus.store, "closed_lobbies", KEEP_CLOSED_S)
        outcomes = Outcomes(bus.store)
        buckets = (reservations, lobbies, rematches, guests, accounts, leaderboards, closed)
        for stream in (*buckets, outcomes):
            await stream.declare()

        rpc_client = RpcClient(bus.node.membership)
        matchmaker, handlers = build(
            bus.node,
            settings,
            bus.tasks,
            Buckets(*buckets, await open_restrictions(bus.store)),
            outcomes.consume,
            rpc_client,
            time.time,
        )
        stores = PersonalDataStreams(bus.store, settings)
        moderation = build_moderation(
            bus.node, settings, bus.tasks, matchmaker, stores, rpc_client, time.time
        )
        add_handlers(process.server, {**handlers, **moderation})
        bus.tasks.spawn(outcomes.monitor())
        await serve_on(bus, process, matchmaker.is_loaded)
