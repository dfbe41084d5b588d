"""Starts a matchmaker."""

from roundtrip.bus.connection import open_bus, serve_on
from roundtrip.bus.kv import LOBBIES, NatsBucket
from roundtrip.bus.outcomes import Outcomes
from roundtrip.bus.rpc_client import RpcClient
from roundtrip.matchmaking.engine_client import GrpcEngineClient
from roundtrip.matchmaking.rpc import add_rpc
from roundtrip.matchmaking.service import Buckets, Matchmaker
from roundtrip.runtime.process import Process

_DAY_S = 86_400
_KEEP_REMATCH_S = 1800


async def run(process: Process) -> None:
    settings = process.settings
    async with open_bus(process) as bus:
        # The bucket keeps the name under which it was released.
        reservations = NatsBucket(bus.store, "claims")
        lobbies = NatsBucket(bus.store, LOBBIES)
        rematches = NatsBucket(bus.store, "rematches", _KEEP_REMATCH_S)
        guests = NatsBucket(bus.store, "profiles", settings.keep_guests_days * _DAY_S)
        accounts = NatsBucket(bus.store, "accounts")
        leaderboards = NatsBucket(bus.store, "leaderboards")
        outcomes = Outcomes(bus.store)
        buckets = (reservations, lobbies, rematches, guests, accounts, leaderboards)
        for stream in (*buckets, outcomes):
            await stream.declare()

        engine = GrpcEngineClient(RpcClient(bus.node.membership))
        matchmaker = Matchmaker(bus.node, Buckets(*buckets), engine, bus.tasks, settings)
        bus.node.listener = matchmaker
        bus.tasks.spawn(reservations.watch(matchmaker.reservations))
        bus.tasks.spawn(lobbies.watch(matchmaker.lobbies))
        bus.tasks.spawn(outcomes.monitor())
        # Only a serving replica can tell the players that they are free.
        bus.tasks.spawn(outcomes.consume(matchmaker.record_outcome, lambda: bus.node.serving))
        add_rpc(process.server, matchmaker)
        await serve_on(bus, process, matchmaker.is_loaded)
