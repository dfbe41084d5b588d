"""Every call of the admin API, whatever carries it: who calls, whether they may, and the audit."""

import contextlib
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator

import structlog
from google.protobuf.message import Message

from roundtrip.admin import audit, metrics
from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.fields import check_texts
from roundtrip.admin.roles import ACCESS, may_call
from roundtrip.refusal import Refused, code_name
from roundtrip.runtime.errors import StoreUnavailable, internal_error
from roundtrip.runtime.rpc import method_of
from roundtrip.v1 import refusal_pb2 as codes

log = structlog.get_logger()

CALLS_PER_MINUTE = 3000
"""Of one credential, on one replica."""
_MINUTE_MS = 60_000


class Admin:
    def __init__(self, context: Context, handlers: Handlers) -> None:
        self.requests = list(handlers)
        """The types of request that have a method."""
        self._context = context
        self._handlers = handlers
        self._minute = 0
        self._calls: Counter[str] = Counter()

    async def answer(
        self,
        kind: type[Message],
        identify: Callable[[], Awaitable[Caller]],
        parse: Callable[[], Message],
    ) -> Message:
        """A stranger's request is not even parsed. Raises Refused."""
        method, began, outcome = method_of(kind).name, time.monotonic(), "cancelled"
        try:
            with refusing(method):
                caller = await identify()
                self._count_call(caller)
                response = await self._answer(caller, method, parse())
            outcome = audit.DONE
            return response
        except Refused as refused:
            outcome = code_name(refused.code)
            raise
        finally:
            metrics.CALLS.labels(method, outcome).inc()
            metrics.CALL_TIME.labels(method).observe(time.monotonic() - began)

    async def _answer(self, caller: Caller, method: str, request: Message) -> Message:
        context, handler = self._context, self._handlers[type(request)]
        check_texts(request)
        if not may_call(caller.role, type(request)):
            denial = code_name(codes.REFUSAL_CODE_ROLE_TOO_LOW)
            await audit.record(context, caller, method, request, denial)
            raise Refused(codes.REFUSAL_CODE_ROLE_TOO_LOW)
        if not ACCESS[type(request)].is_audited:
            return await handler(context, caller, request)
        entry_id = await audit.record(context, caller, method, request)
        try:
            with refusing(method):
                response = await handler(context, caller, request)
        except Refused as refused:
            await self._finish(entry_id, code_name(refused.code))
            raise
        await self._finish(entry_id, audit.DONE)
        return response

    async def _finish(self, entry_id: int, outcome: str) -> None:
        # The call has had its effect, so its caller must hear of that all the same.
        with contextlib.suppress(StoreUnavailable):
            await audit.finish(self._context, entry_id, outcome)

    def _count_call(self, caller: Caller) -> None:
        minute, into_ms = divmod(self._context.now_ms(), _MINUTE_MS)
        if minute != self._minute:
            self._minute, self._calls = minute, Counter()
        self._calls[caller.name] += 1
        if self._calls[caller.name] > CALLS_PER_MINUTE:
            raise Refused(codes.REFUSAL_CODE_TOO_FAST, _MINUTE_MS - into_ms, limit="admin_calls")


@contextlib.contextmanager
def refusing(method: str) -> Iterator[None]:
    """Turns every failure into a refusal."""
    try:
        yield
    except Refused:
        raise
    except StoreUnavailable as error:
        log.warning("a call found a store unavailable", method=method, cause=str(error))
        raise Refused(codes.REFUSAL_CODE_UNAVAILABLE) from None
    except Exception:
        raise internal_error("a call failed", method=method) from None
