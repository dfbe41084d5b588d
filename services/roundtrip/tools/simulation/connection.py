"""A client's connection to a gateway. Like TCP it keeps order, and loses only what ends it."""

from collections.abc import Callable

from roundtrip.gateway.limits import Source
from roundtrip.gateway.service import Gateway
from roundtrip.gateway.session import Session
from roundtrip.tools.simulation.cluster import Replica
from roundtrip.tools.simulation.network import CLIENT_LATENCY_S
from roundtrip.tools.simulation.scheduler import Scheduler
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse


class SimulatedConnection:
    """To the gateway, a Connection."""

    def __init__(
        self,
        scheduler: Scheduler,
        gateway: Replica,
        address: str,
        on_response: Callable[[PlayResponse], None],
        on_end: Callable[[], None],
    ) -> None:
        """`on_end` is called when the gateway has closed it, has died, or has long been silent."""
        assert isinstance(gateway.node.listener, Gateway)
        self.gateway = gateway
        self._service = gateway.node.listener
        self._scheduler = scheduler
        self._address = address
        self._on_response = on_response
        self._on_end = on_end
        self._session: Session
        self._is_disconnected = False
        self._at_gateway(self._open)
        gateway.connections[self] = None

    def send_request(self, request: PlayRequest) -> None:
        self._at_gateway(self._handle, request)

    def disconnect(self) -> None:
        self._is_disconnected = True
        del self.gateway.connections[self]
        self._at_gateway(lambda: self._service.close(self._session))

    def time_out(self) -> None:
        """The client's keepalive gives up, unless the gateway has thawed."""
        if self.gateway.machine.is_frozen:
            self._deliver(None)

    def send(self, response: bytes) -> None:
        self._scheduler.after(CLIENT_LATENCY_S, self._deliver, response)

    def close(self) -> None:
        self._scheduler.after(CLIENT_LATENCY_S, self._deliver, None)

    def _at_gateway(self, function: Callable[..., None], *arguments: object) -> None:
        self._scheduler.after(CLIENT_LATENCY_S, function, *arguments, on=self.gateway.machine)

    def _open(self) -> None:
        self._session = self._service.open(self, Source(self._address))

    def _handle(self, request: PlayRequest) -> None:
        if self._service.admit(self._session):
            self._service.handle(self._session, request)

    def _deliver(self, response: bytes | None) -> None:
        if self._is_disconnected:
            return
        if response is None:
            self._on_end()
        else:
            self._on_response(PlayResponse.FromString(response))
