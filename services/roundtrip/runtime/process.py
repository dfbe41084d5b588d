"""A service's process: its gRPC server, health, metrics and signals."""

import asyncio
import contextlib
import gc
import resource
import signal
from collections.abc import Awaitable, Callable

import grpc
import prometheus_client
import structlog
import uvloop
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.logs import configure_logs
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tls import grpc_credentials
from roundtrip.runtime.tracing import Tracer, open_tracer

log = structlog.get_logger()

LIVENESS = "live"
"""The health service's name for "the process answers". The empty name is readiness."""

READY = prometheus_client.Gauge("roundtrip_ready", "1 while this replica can work.")

_READINESS_POLL_S = 0.1
_STOP_GRACE_S = 2
_SPARE_FILES = 1024
_SPARE_CALLS = 256
"""Past a limit on streams there is still room to be told of it, and for probes."""
_IDLE_CONNECTION_MS = 60_000
_ALLOCATIONS_PER_COLLECTION = 10_000
_SERVER_OPTIONS = (
    # Without this, a second server binds a port that is in use and takes half of its calls.
    ("grpc.so_reuseport", 0),
    # A client that has gone silent is noticed within the sum of these two.
    ("grpc.keepalive_time_ms", 5000),
    ("grpc.keepalive_timeout_ms", 3000),
    ("grpc.http2.ping_timeout_ms", 3000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.http2.min_ping_interval_without_data_ms", 1000),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.bdp_probe", 0),
)


class Process:
    """What a service's `run` is handed. It adds its servicers, then awaits `serve`."""

    def __init__(
        self,
        service: str,
        settings: Settings,
        *,
        is_public: bool = False,
        tracer: Tracer | None = None,
    ) -> None:
        """A public process serves clients: its gRPC has TLS and limits on connections."""
        self.service = service
        self.settings = settings
        self.tracer = tracer
        self.stopping = asyncio.Event()
        self.failure: CannotRun | None = None
        self.server = grpc.aio.server(
            options=(
                *_SERVER_OPTIONS,
                ("grpc.max_receive_message_length", settings.max_message_bytes),
                *(_public_options(settings) if is_public else ()),
            )
        )
        self._health = health.aio.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self.server)
        self._tls = grpc_credentials(settings) if is_public else None
        # A port that is bound before it is served leaves callers hanging, when they could have
        # gone elsewhere. Only a free one is bound now, since its number is needed.
        port = settings.grpc_port or self._bind()
        self.address = host_port(settings.advertise_host or settings.host, port)

    async def serve(self, ready: Callable[[], bool]) -> None:
        """Answers calls until told to stop. They go on being answered until `run` returns."""
        await self._report(LIVENESS, True)
        await self._report("", False)
        if self.settings.grpc_port:
            self._bind()
        await self.server.start()
        # What start-up made lives for ever, and nearly all the rest is freed by its count.
        gc.freeze()
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        was_ready = False
        while not self.stopping.is_set():
            if ready() != was_ready:
                was_ready = not was_ready
                await self._report("", was_ready)
                READY.set(was_ready)
                log.info("ready" if was_ready else "not ready", address=self.address)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_READINESS_POLL_S * (5 if was_ready else 1)):
                    await self.stopping.wait()
        await self._report("", False)
        READY.set(False)

    async def stop_server(self) -> None:
        """Lets calls in progress finish. It may be repeated."""
        await self.server.stop(_STOP_GRACE_S)

    def fail(self, failure: CannotRun) -> None:
        """Stops the process with an error, from a callback that cannot raise one."""
        self.failure = self.failure or failure
        self.stopping.set()

    def _bind(self) -> int:
        host, port = self.settings.host, self.settings.grpc_port
        try:
            if self._tls:
                return self.server.add_secure_port(host_port(host, port), self._tls)
            return self.server.add_insecure_port(host_port(host, port))
        except RuntimeError:
            raise cannot_listen("gRPC", host, port) from None

    async def _report(self, name: str, healthy: bool) -> None:
        status = health_pb2.HealthCheckResponse
        await self._health.set(name, status.SERVING if healthy else status.NOT_SERVING)


def run_process(
    service: str, settings: Settings, run: Callable[[Process], Awaitable[None]], *, is_public: bool
) -> None:
    """Runs a service until SIGTERM or SIGINT. Raises CannotRun if it cannot start or go on."""
    gc.freeze()
    gc.enable()
    configure_logs(service, settings.log_level)
    # WebSockets, gRPC and plain HTTP may each have that many.
    _allow_open_files(3 * settings.max_connections + _SPARE_FILES)
    try:
        prometheus_client.start_http_server(settings.metrics_port, settings.metrics_host)
    except OSError:
        raise cannot_listen("metrics", settings.metrics_host, settings.metrics_port) from None

    async def main(tracer: Tracer | None) -> None:
        process = Process(service, settings, is_public=is_public, tracer=tracer)
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, process.stopping.set)
        try:
            await run(process)
        finally:
            await process.stop_server()
        if process.failure:
            raise process.failure

    with open_tracer(service, settings) as tracer:
        uvloop.run(main(tracer))


def _public_options(settings: Settings) -> tuple[tuple[str, int], ...]:
    """The gateway counts streams and calls. These bound the connections that carry them."""
    return (
        ("grpc.max_connection_idle_ms", _IDLE_CONNECTION_MS),
        ("grpc.max_concurrent_streams", settings.max_connections_per_address + _SPARE_CALLS),
        ("grpc.max_allowed_incoming_connections", settings.max_connections + _SPARE_CALLS),
    )


def _allow_open_files(wanted: int) -> None:
    """Shells and container runtimes often allow 1,024 until a process asks for more."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with contextlib.suppress(ValueError, OSError):  # macOS has a ceiling of its own.
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def host_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def cannot_listen(what: str, host: str, port: int) -> CannotRun:
    return CannotRun(
        f"Cannot listen for {what} on {host_port(host, port)}: "
        "the port is in use, or the address is not this machine's."
    )
