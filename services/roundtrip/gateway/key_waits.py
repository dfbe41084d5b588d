"""Streams whose Hello waits for the issuer's keys, and what their clients have sent meanwhile."""

from collections.abc import Callable

from roundtrip.gateway.authenticator import Authenticator
from roundtrip.gateway.fetched_keys import KeyPending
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
        self._renewals: dict[Session, PlayRequest] = {}

    def begin(self, session: Session, request: PlayRequest, pending: KeyPending) -> None:
        if session.player_id:
            self._renewals[session] = request
            self._tasks.spawn(self._renew_later(session, request, pending))
        else:
            self._held[session] = [request]
            self._tasks.spawn(self._wait(session, request.hello.token))

    def hold(self, session: Session, request: PlayRequest) -> bool:
        """Keeps a request for later. False if its stream is not waiting.

        A welcomed stream never waits, and its Hello replaces any renewal that does.
        """
        self._renewals.pop(session, None)
        if not (held := self._held.get(session)):
            return False
        if len(held) >= _MOST_HELD:
            raise Refused(REFUSAL_CODE_UNAVAILABLE)
        held.append(request)
        return True

    async def _renew_later(
        self, session: Session, request: PlayRequest, pending: KeyPending
    ) -> None:
        """The stream goes on under its old token, so this repeats until that expires."""
        await pending.wait()
        if self._renewals.get(session) is request:
            del self._renewals[session]
            if not session.is_closed:
                self._handle(session, request)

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
