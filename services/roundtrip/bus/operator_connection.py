"""A tool's connection to NATS. It receives the replicas' heartbeats, and sends none."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass

import nats.errors
from nats.aio.msg import Msg

from roundtrip.bus.connection import HEARTBEATS, connect
from roundtrip.bus.rpc_client import RpcClient
from roundtrip.bus.store import Store
from roundtrip.mesh.membership import Membership, Peer
from roundtrip.mesh.node import HEARTBEAT_S
from roundtrip.runtime.settings import Settings
from roundtrip.v1.mesh_pb2 import Heartbeat

_CONNECT_S = 3


@dataclass(frozen=True)
class OperatorConnection:
    membership: Membership
    rpc_client: RpcClient
    store: Store


@contextlib.asynccontextmanager
async def connect_as_operator(settings: Settings) -> AsyncIterator[OperatorConnection]:
    """Raises CannotRun."""
    client = await connect(settings, "operator", _CONNECT_S, on_close=lambda _: None)
    # Calls go to each replica in turn until one answers, so the partitions do not matter.
    membership = Membership(partitions=1)
    rpc_client = RpcClient(membership)

    async def on_heartbeat(message: Msg) -> None:
        heartbeat = Heartbeat.FromString(message.data)
        if heartbeat.serving and heartbeat.replica not in membership.peers:
            membership.add(Peer(heartbeat.replica, heartbeat.service, heartbeat.address))

    try:
        await client.subscribe(HEARTBEATS, cb=on_heartbeat)
        await asyncio.sleep(HEARTBEAT_S)
        yield OperatorConnection(membership, rpc_client, Store(client, settings.store_replicas))
    finally:
        await rpc_client.close()
        with contextlib.suppress(nats.errors.Error, OSError):
            await client.close()
