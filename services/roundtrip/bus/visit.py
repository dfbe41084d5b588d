"""A tool's connection to NATS. It hears the replicas' beats, and sends none."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass

import nats.errors
from nats.aio.msg import Msg

from roundtrip.bus.connection import BEATS, connect
from roundtrip.bus.peers import Peers
from roundtrip.bus.store import Store
from roundtrip.mesh.node import BEAT_S
from roundtrip.mesh.roster import Peer, Roster
from roundtrip.runtime.settings import Settings
from roundtrip.v1.mesh_pb2 import Beat

_CONNECT_S = 3


@dataclass(frozen=True)
class Visit:
    roster: Roster
    peers: Peers
    store: Store


@contextlib.asynccontextmanager
async def visit(settings: Settings) -> AsyncIterator[Visit]:
    """Raises CannotRun."""
    client = await connect(settings, "operator", _CONNECT_S, on_close=lambda _: None)
    # Calls go to each replica in turn until one answers, so the partitions do not matter.
    roster = Roster(partitions=1)
    peers = Peers(roster)

    async def hear(message: Msg) -> None:
        beat = Beat.FromString(message.data)
        if beat.serving and beat.replica not in roster.peers:
            roster.add(Peer(beat.replica, beat.service, beat.address))

    try:
        await client.subscribe(BEATS, cb=hear)
        await asyncio.sleep(BEAT_S)
        yield Visit(roster, peers, Store(client, settings.store_replicas))
    finally:
        await peers.close()
        with contextlib.suppress(nats.errors.Error, OSError):
            await client.close()
