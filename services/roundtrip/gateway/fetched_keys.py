"""An issuer's public keys, fetched from its JWKS URL.

One task does all the fetching, so no number of tokens can hurry it. Checking a token never blocks:
one that no known key verifies asks for a fetch, and its sender can wait for that and try again.
"""

import asyncio
import contextlib
import time
from typing import Protocol

import aiohttp
import jwt
import structlog

from roundtrip.gateway import jwk_set
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import Conflict, StoreUnavailable
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE

log = structlog.get_logger()

REFRESH_S = 300.0
RETRY_S = 15.0
"""In place of that, after a failure."""
PAUSE_S = 2.0
"""The least time between two fetches."""
TIMEOUT_S = 5.0
ABSENT_S = 10.0
"""How long a key that the issuer lacked is refused without asking again."""
_MOST_WANTED = 1000


class KeyPending(Refused):
    """Only the next fetch can tell whether a token is good."""

    def __init__(self, fetched: asyncio.Event) -> None:
        super().__init__(REFUSAL_CODE_UNAVAILABLE, int(PAUSE_S * 1000))
        self._fetched = fetched

    async def wait(self) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._fetched.wait(), TIMEOUT_S)


class LastKeySet(Protocol):
    """Shared by all gateways. Either method may raise StoreUnavailable, and `save` Conflict."""

    async def load(self) -> bytes:
        """Empty if none was saved."""

    async def save(self, content: bytes) -> None: ...


class FetchedKeys:
    def __init__(self, url: str) -> None:
        self._url = url
        self._content: bytes | None = None
        self._keys: list[jwt.PyJWK] = []
        self._fault = ""
        self._wanted: set[int] = set()
        """Hashes of the unknown keys and unverified tokens since the last fetch began."""
        self._absent_until: dict[int, float] = {}
        self._asked = asyncio.Event()
        self._next_fetch = asyncio.Event()

    def matching(self, key_id: str | None, algorithm: object) -> list[jwt.PyJWK]:
        """Raises KeyPending."""
        keys = jwk_set.matching(self._keys, key_id, algorithm)
        if not keys and jwk_set.is_supported(algorithm):
            self._ask_for(hash((key_id, algorithm)))
        return keys

    def suspect_rotation(self, token: str) -> None:
        """For a token that its keys do not verify. Raises KeyPending, unless they are fresh.

        It is remembered by itself, not by its key's id, so that it gets no good token refused.
        """
        self._ask_for(hash(token))

    def _ask_for(self, wanted: int) -> None:
        if time.monotonic() < self._absent_until.get(wanted, float("-inf")):
            return
        if len(self._wanted) < _MOST_WANTED:
            self._wanted.add(wanted)
        self._asked.set()
        raise KeyPending(self._next_fetch)

    async def run(self, last: LastKeySet) -> None:
        while True:
            # An answer that is already on its way may be older than a token's key.
            wanted, fetched = self._wanted, self._next_fetch
            self._wanted, self._next_fetch = set(), asyncio.Event()
            self._asked.clear()
            if await self._refresh():
                now = time.monotonic()
                still = {key: until for key, until in self._absent_until.items() if until > now}
                self._absent_until = still | dict.fromkeys(wanted, now + ABSENT_S)
            elif not self._keys:
                await self._load(last)
            fetched.set()
            if self._content and not self._fault:
                with contextlib.suppress(StoreUnavailable, Conflict):  # The next fetch tries again.
                    await last.save(jwk_set.public_part(self._content))
            await asyncio.sleep(PAUSE_S)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._asked.wait(), RETRY_S if self._fault else REFRESH_S)

    async def _load(self, last: LastKeySet) -> None:
        with contextlib.suppress(StoreUnavailable, jwk_set.Unusable):
            self._keys = jwk_set.parse(await last.load())
            log.warning("using the issuer's keys as they were last fetched")

    async def _refresh(self) -> bool:
        """A failure leaves the keys as they were."""
        try:
            if (content := await _download(self._url)) != self._content:
                self._keys, self._content = jwk_set.parse(content), content
            elif not self._fault:
                return True
        except jwk_set.Unusable as fault:
            if str(fault) != self._fault:
                log.error("the issuer's keys cannot be fetched", cause=str(fault))
            self._fault = str(fault)
            return False
        log.info("fetched the issuer's keys")
        self._fault = ""
        return True


async def _download(url: str) -> bytes:
    headers = {"Accept": "application/json", "Accept-Encoding": "identity"}
    try:
        async with (
            asyncio.timeout(TIMEOUT_S),
            aiohttp.ClientSession(headers=headers, auto_decompress=False) as session,
            session.get(url, allow_redirects=False) as response,
        ):
            if response.status != 200:
                advice = ", and redirects are not followed" * (300 <= response.status < 400)
                raise jwk_set.Unusable(f"the answer is HTTP {response.status}{advice}")
            content = bytearray()
            async for chunk in response.content.iter_any():
                content += chunk
                jwk_set.check_size(len(content))
            return bytes(content)
    except TimeoutError:
        raise jwk_set.Unusable(f"no answer came in {TIMEOUT_S:g} s") from None
    except aiohttp.ClientConnectorError as error:
        raise jwk_set.Unusable(str(error)) from None
    except (aiohttp.ClientError, OSError, ValueError) as error:
        # Its message could quote the address, and so a password.
        raise jwk_set.Unusable(f"the request failed ({type(error).__name__})") from None
