"""A service's connection to NATS, which carries its node's heartbeats and batches."""

import asyncio
import contextlib
import secrets
import ssl
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

import nats.errors
import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg

from roundtrip.bus import versions
from roundtrip.bus.events import EventStream
from roundtrip.bus.failover import FailoverClient
from roundtrip.bus.store import Store
from roundtrip.mesh.membership import Peer
from roundtrip.mesh.node import Node
from roundtrip.runtime.errors import CannotRun, internal_error
from roundtrip.runtime.outbox import RetryingOutbox
from roundtrip.runtime.process import Process
from roundtrip.runtime.settings import Settings, listed
from roundtrip.runtime.tasks import Tasks

log = structlog.get_logger()

HEARTBEATS = "roundtrip.beat"
_BATCHES = "roundtrip.parcel"
CONNECT_S = 30
_MOST_UNSENT = 4096


@dataclass(frozen=True)
class Bus:
    node: Node
    store: Store
    tasks: Tasks
    """Cancelled when the bus closes."""


class _NatsTransport:
    """Lets the node, which never waits, publish in order."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._unsent: asyncio.Queue[tuple[str, bytes]] = asyncio.Queue(_MOST_UNSENT)

    def broadcast(self, heartbeat: bytes) -> None:
        self._queue(HEARTBEATS, heartbeat)

    def send(self, receiver: str, batch: bytes) -> None:
        self._queue(f"{_BATCHES}.{receiver}", batch)

    async def run(self) -> None:
        while True:
            subject, data = await self._unsent.get()
            try:
                # What was said during an outage would only be stale when it arrived.
                if self._client.is_connected:
                    await self._client.publish(subject, data)
            except nats.errors.Error as error:
                log.warning("a message was not sent", subject=subject, cause=repr(error))
            self._unsent.task_done()

    async def drain(self) -> None:
        with contextlib.suppress(TimeoutError, nats.errors.Error):
            async with asyncio.timeout(1):
                await self._unsent.join()
                await self._client.flush()

    def _queue(self, subject: str, data: bytes) -> None:
        # The receiver of a dropped batch sees the gap and asks for a resync.
        with contextlib.suppress(asyncio.QueueFull):
            self._unsent.put_nowait((subject, data))


@contextlib.asynccontextmanager
async def open_bus(process: Process) -> AsyncIterator[Bus]:
    """Connects. The node stays silent until the service passes it to `serve_on`."""
    name = f"{process.service}-{secrets.token_hex(4)}"

    def fail(failure: CannotRun) -> None:
        if not process.stopping.is_set():
            process.fail(failure)

    client = await connect(process.settings, name, CONNECT_S, fail)
    transport = _NatsTransport(client)
    node = Node(
        Peer(name, process.service, process.address), transport, time.monotonic, process.settings
    )
    tasks = Tasks()
    tasks.spawn(transport.run())
    await _subscribe(client, HEARTBEATS, node.on_heartbeat_message)
    await _subscribe(client, f"{_BATCHES}.{name}", node.on_batch_message)
    store = Store(client, process.settings.store_replicas, process.settings.store_folder)
    outbox = node.outbox = RetryingOutbox(EventStream(store, process.settings).publish)
    tasks.spawn(outbox.run())
    try:
        yield Bus(node, store, tasks)
    finally:
        node.leave()
        await asyncio.gather(transport.drain(), outbox.drain())
        await tasks.cancel()
        process.stopping.set()
        with contextlib.suppress(nats.errors.Error, OSError):
            await client.close()


async def serve_on(bus: Bus, process: Process, ready: Callable[[], bool] = lambda: True) -> None:
    """Joins the other replicas and serves until told to stop. Set the node's listener first."""

    async def heartbeat() -> None:
        try:
            await bus.node.run()
        except CannotRun as failure:
            process.fail(failure)
        except Exception:
            process.fail(CannotRun("The replica's heartbeat failed; the log has the cause."))
            raise

    bus.tasks.spawn(heartbeat())
    await process.serve(lambda: bus.node.serving and bus.store.is_usable and ready())


async def _subscribe(client: Client, subject: str, handle: Callable[[bytes], None]) -> None:
    async def deliver(message: Msg) -> None:
        try:
            handle(message.data)
        except Exception:
            internal_error("a message could not be handled", subject=subject)

    await client.subscribe(subject, cb=deliver)


async def connect(
    settings: Settings, name: str, timeout_s: float, on_close: Callable[[CannotRun], None]
) -> Client:
    """Raises CannotRun. Once connected, the client reconnects for as long as NATS allows."""
    client = FailoverClient()
    authority = settings.nats_ca_file
    last_error = ""

    async def report(error: Exception) -> None:
        nonlocal last_error
        if repr(error) != last_error:
            last_error = repr(error)
            log.warning("trouble with NATS", cause=last_error)

    async def closed() -> None:
        on_close(CannotRun(f"NATS closed the connection for good: {last_error}"))

    try:
        async with asyncio.timeout(timeout_s):
            await client.connect(
                listed(settings.nats.get_secret_value()),
                name=name,
                user=settings.nats_user or None,
                password=settings.nats_password.get_secret_value() or None,
                tls=ssl.create_default_context(cafile=authority) if authority else None,
                error_cb=report,
                closed_cb=closed,
                max_reconnect_attempts=-1,
                reconnect_time_wait=0.2,  # type: ignore[arg-type]
                connect_timeout=1,
            )
    except (TimeoutError, nats.errors.Error, OSError) as error:
        raise CannotRun(f"Cannot connect to NATS: {last_error or error!r}") from None
    _check_version(client)
    return client


def _check_version(client: Client) -> None:
    server = client.connected_server_version
    version = (server.major, server.minor)
    if version < versions.OLDEST:
        raise CannotRun(f"nats-server {server.major}.{server.minor} is too old: use 2.9 or later.")
    if version < versions.OLDEST_THAT_SYNCS:
        log.info("this nats-server cannot sync every write: use 2.10 or later in production")
