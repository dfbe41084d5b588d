"""A client's connection to a gateway. Like TCP it keeps order, and loses only what ends it."""

from collections.abc import Callable

from roundtrip.gateway.limits import Source
from roundtrip.gateway.service import Gateway
from roundtrip.gateway.session import Session
from roundtrip.tools.simulation.cluster import Replica
from roundtrip.tools.simulation.scheduler import Scheduler
from roundtrip.v1.gateway_pb2 import PlayRequest, PlayResponse

_LATENCY_S = 0.015


class Line:
    """To the gateway, a Connection."""

    def __init__(
        self,
        scheduler: Scheduler,
        gateway: Replica,
        hear: Callable[[PlayResponse], None],
        on_end: Callable[[], None],
    ) -> None:
        assert isinstance(gateway.node.listener, Gateway)
        self.gateway = gateway
        self._switchboard = gateway.node.listener
        self._scheduler = scheduler
        self._hear = hear
        self._on_end = on_end
        self._session: Session
        self._is_hung_up = False
        self._at_gateway(self._open)

    def say(self, request: PlayRequest) -> None:
        self._at_gateway(self._take, request)

    def hang_up(self) -> None:
        self._is_hung_up = True
        self._at_gateway(lambda: self._switchboard.close(self._session))

    def send(self, response: bytes) -> None:
        self._scheduler.after(_LATENCY_S, self._arrive, response)

    def close(self) -> None:
        self._scheduler.after(_LATENCY_S, self._arrive, None)

    def _at_gateway(self, function: Callable[..., None], *arguments: object) -> None:
        self._scheduler.after(_LATENCY_S, function, *arguments, on=self.gateway.machine)

    def _open(self) -> None:
        self._session = self._switchboard.open(self, Source("client"))

    def _take(self, request: PlayRequest) -> None:
        if self._switchboard.admit(self._session):
            self._switchboard.handle(self._session, request)

    def _arrive(self, response: bytes | None) -> None:
        if self._is_hung_up:
            return
        if response is None:
            self._on_end()
        else:
            self._hear(PlayResponse.FromString(response))
