"""One signed request to a webhook, in the Standard Webhooks format."""

import asyncio
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

import aiohttp
from standardwebhooks.webhooks import Webhook

from roundtrip.admin.fields import to_json
from roundtrip.v1.backend_pb2 import BackendEvent

TIMEOUT_S = 10

_ERRORS = (
    (TimeoutError, "timeout"),
    (aiohttp.ClientConnectorDNSError, "dns"),
    (aiohttp.ClientSSLError, "tls"),
    ((aiohttp.ClientConnectionError, OSError), "connection"),
)


class Attempt(NamedTuple):
    at_ms: int
    status: int
    error: str
    duration_ms: int

    @property
    def has_succeeded(self) -> bool:
        return 200 <= self.status < 300


def new_session() -> aiohttp.ClientSession:
    """It has no limit on connections, which one slow receiver could use up."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
        headers={"User-Agent": "Roundtrip", "Content-Type": "application/json"},
        auto_decompress=False,
    )


async def post(
    session: aiohttp.ClientSession,
    url: str,
    secrets: Iterable[str],
    event: BackendEvent,
    at_ms: int,
) -> Attempt:
    """Only the answer's status is read, so a receiver can neither fill memory nor be quoted."""
    body, now, began = to_json(event), datetime.now(UTC), time.monotonic()
    headers = {
        "webhook-id": event.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Webhook(each).sign(event.id, now, body) for each in secrets),
    }
    status, error = 0, ""
    try:
        async with (
            asyncio.timeout(TIMEOUT_S),
            session.post(url, data=body.encode(), headers=headers, allow_redirects=False) as answer,
        ):
            status = answer.status
    except (aiohttp.ClientError, OSError, ValueError) as failure:
        error = next((name for kind, name in _ERRORS if isinstance(failure, kind)), "protocol")
    return Attempt(at_ms, status, error, round((time.monotonic() - began) * 1000))
