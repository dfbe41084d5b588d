"""What gRPC does: a call reaches its handler at most once, and is cancelled at its deadline."""

import asyncio
from dataclasses import dataclass, field
from typing import cast

from google.protobuf.message import Message

from roundtrip.bus.rpc_client import CALL_S, RpcClient
from roundtrip.mesh.membership import Membership
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.runtime.rpc import IMPLICIT_DEFAULTS, Context, Handlers, as_caller
from roundtrip.runtime.tasks import Tasks
from roundtrip.tools.simulation.network import CLIENT_LATENCY_S, Network
from roundtrip.tools.simulation.scheduler import Machine, Scheduler
from roundtrip.tools.simulation.store import settle
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE
from roundtrip.v1.table_pb2 import Player


@dataclass(frozen=True)
class Server:
    machine: Machine
    handlers: Handlers
    tasks: Tasks


@dataclass(frozen=True)
class _Call:
    """To the handler, its Context."""

    source: Machine
    request: Message
    caller: Player | None
    deadline: float
    reply: asyncio.Future[bytes]

    def invocation_metadata(self) -> tuple[tuple[str, str | bytes], ...]:
        return (IMPLICIT_DEFAULTS, *(as_caller(self.caller) if self.caller else ()))


@dataclass
class RpcNetwork:
    _scheduler: Scheduler
    _network: Network
    servers: dict[str, Server] = field(default_factory=dict)

    async def call(
        self, name: str, request: Message, caller: Player | None, timeout_s: float
    ) -> bytes:
        """Raises Refused."""
        scheduler, source = self._scheduler, self._scheduler.running
        if not (server := self.servers.get(name)):
            raise Refused(REFUSAL_CODE_UNAVAILABLE)
        reply: asyncio.Future[bytes] = scheduler.loop.create_future()
        call = _Call(source, request, caller, scheduler.now + timeout_s, reply)
        for delay_s in self._delays(source, server.machine):
            scheduler.after(delay_s, self._accept, server, call, on=server.machine)
        unanswered = Refused(REFUSAL_CODE_UNAVAILABLE)
        timer = scheduler.after(timeout_s, settle, reply, unanswered, on=source)
        try:
            return await reply
        finally:
            timer.cancel()

    def _accept(self, server: Server, call: _Call) -> None:
        if self._scheduler.now < call.deadline:
            server.tasks.spawn(self._serve(server, call))

    async def _serve(self, server: Server, call: _Call) -> None:
        scheduler, handler = self._scheduler, server.handlers[type(call.request)]
        result: bytes | Refused
        try:
            async with asyncio.timeout(call.deadline - scheduler.now):
                response = await handler(call.request, cast(Context, call))
            result = response if isinstance(response, bytes) else response.SerializeToString()
        except Refused as refused:
            result = Refused.of(refused.refusal)
        except (StoreUnavailable, TimeoutError):
            result = Refused(REFUSAL_CODE_UNAVAILABLE)
        for delay_s in self._delays(server.machine, call.source):
            scheduler.after(delay_s, settle, call.reply, result, on=call.source)

    def _delays(self, sender: Machine, receiver: Machine) -> list[float]:
        if self._scheduler.outside in (sender, receiver):
            return [CLIENT_LATENCY_S]
        return self._network.delays(sender.name, receiver.name)[:1]


class SimulatedRpcClient(RpcClient):
    def __init__(self, membership: Membership, network: RpcNetwork) -> None:
        super().__init__(membership)
        self._network = network

    async def send(self, name: str, request: Message, caller: Player | None) -> bytes:
        return await self._network.call(name, request, caller, CALL_S)
