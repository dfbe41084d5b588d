"""Streams whose Hello waits for the issuer's keys, and what their clients have sent meanwhile."""

from collections.abc import Callable

from roundtrip.gateway.authenticator import Authenticator
from roundtrip.gateway.session import Session
from roundtrip.refusal import Refused
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1.gateway_pb2 import PlayRequest
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE

_MOST_HELD = 16
"""A client that returns sends up to 8 commands straight after its Hello."""


class KeyWaits:
    def __init__(
        self,
        authenticator: Authenticator,
        tasks: Tasks,
        handle: Callable[[Session, PlayRequest], None],
        disconnect: Callable[[Session, Refused], None],
    ) -> None:
        self._authenticator = authenticator
        self._tasks = tasks
        self._handle = handle
        self._disconnect = disconnect
        self._held: dict[Session, list[PlayRequest]] = {}

    def begin(self, session: Session, request: PlayRequest) -> None:
        self._held[session] = [request]
        self._tasks.spawn(self._wait(session, request.hello.token))

    def hold(self, session: Session, request: PlayRequest) -> bool:
        """Keeps a request for later. False if its stream is not waiting."""
        if not (held := self._held.get(session)):
            return False
        if len(held) >= _MOST_HELD:
            raise Refused(REFUSAL_CODE_UNAVAILABLE)
        held.append(request)
        return True

    async def _wait(self, session: Session, token: str) -> None:
        try:
            await self._authenticator.wait_and_identify(token)
        except Refused as refused:
            self._disconnect(session, refused)
        finally:
            held = self._held.pop(session)
        for request in held:
            if not session.is_closed:
                self._handle(session, request)
