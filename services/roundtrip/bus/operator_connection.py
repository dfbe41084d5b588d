"""An operator's connection to NATS. It receives the replicas' heartbeats, and sends none."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

import nats.errors
from nats.aio.msg import Msg

from roundtrip.bus.connection import HEARTBEATS, connect
from roundtrip.bus.rpc_client import RpcClient
from roundtrip.bus.store import Store
from roundtrip.mesh.membership import Membership, Peer
from roundtrip.mesh.node import HEARTBEAT_S, PEER_TIMEOUT_S
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1.mesh_pb2 import Heartbeat

_CONNECT_S = 3


@dataclass(frozen=True)
class OperatorConnection:
    membership: Membership
    rpc_client: RpcClient
    store: Store


@contextlib.asynccontextmanager
async def connect_as_operator(
    settings: Settings,
    name: str = "operator",
    timeout_s: float = _CONNECT_S,
    on_close: Callable[[CannotRun], None] = lambda _: None,
) -> AsyncIterator[OperatorConnection]:
    """Raises CannotRun."""
    client = await connect(settings, name, timeout_s, on_close)
    # Calls go to each replica in turn until one answers, so the partitions do not matter.
    membership = Membership(partitions=1)
    rpc_client, tasks = RpcClient(membership), Tasks()
    awake_s = 0.0
    """Counted in rounds, so that a blocked event loop is not held against a peer."""

    async def on_heartbeat(message: Msg) -> None:
        heartbeat = Heartbeat.FromString(message.data)
        peer = membership.peers.get(heartbeat.replica)
        if heartbeat.serving:
            if peer is None:
                membership.add(
                    peer := Peer(heartbeat.replica, heartbeat.service, heartbeat.address)
                )
            peer.heard_at = awake_s
        elif peer:
            membership.remove(peer)

    async def drop_silent_peers() -> None:
        nonlocal awake_s
        while True:
            await asyncio.sleep(HEARTBEAT_S)
            awake_s += HEARTBEAT_S
            for peer in list(membership.peers.values()):
                if awake_s - peer.heard_at > PEER_TIMEOUT_S:
                    membership.remove(peer)

    try:
        await client.subscribe(HEARTBEATS, cb=on_heartbeat)
        tasks.spawn(drop_silent_peers())
        await asyncio.sleep(HEARTBEAT_S)
        yield OperatorConnection(membership, rpc_client, Store(client, settings.store_replicas))
    finally:
        await tasks.cancel()
        await rpc_client.close()
        with contextlib.suppress(nats.errors.Error, OSError):
            await client.close()
