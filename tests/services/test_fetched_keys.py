"""An issuer's keys, from its JWKS URL."""

import asyncio
import contextlib
import json

import jwt
import nats
import pytest
from aiohttp import web
from structlog.testing import capture_logs
from tests.fixtures.stacks import eventually
from tests.services.connections import RawSocket
from tests.services.issuer import ISSUER, Issuer

from roundtrip.bus.issuer_keys import StoredKeySet
from roundtrip.bus.store import Store
from roundtrip.gateway import fetched_keys, jwk_set
from roundtrip.gateway.fetched_keys import KeyPending
from roundtrip.gateway.key_waits import KeyWaits
from roundtrip.gateway.session import Session
from roundtrip.gateway.tokens import Tokens
from roundtrip.refusal import Refused, code_name
from roundtrip.runtime.errors import CannotRun, StoreUnavailable
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1.gateway_pb2 import LinkAccountRequest, PlayRequest
from roundtrip.v1.matchmaking_pb2 import GetPlaceRequest
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_BAD_TOKEN, REFUSAL_CODE_UNAVAILABLE


@pytest.fixture
async def issuer():
    async with Issuer().serving() as issuer:
        yield issuer


class LastKeySet:
    content, is_down = b"", False

    async def load(self):
        if self.is_down:
            raise StoreUnavailable
        return self.content

    async def save(self, content):
        await self.load()
        self.content = content


@pytest.fixture
def last():
    return LastKeySet()


@contextlib.contextmanager
def started(issuer, last):
    tokens = Tokens(Settings(guests=False, issuer=ISSUER, issuer_keys_url=issuer.url))
    fetching = asyncio.create_task(tokens.keep_keys_fresh(last))
    try:
        yield tokens
    finally:
        fetching.cancel()


@pytest.fixture
async def tokens(issuer, last, monkeypatch):
    """They have fetched the issuer's first key."""
    monkeypatch.setattr(fetched_keys, "PAUSE_S", 0.001)
    monkeypatch.setattr(fetched_keys, "TIMEOUT_S", 60)
    monkeypatch.setattr(fetched_keys, "ABSENT_S", 600)
    with started(issuer, last) as tokens:
        assert await verdict(tokens, issuer.token()) == "accepted"
        yield tokens


async def verdict(tokens, token):
    try:
        try:
            tokens.check(token)
        except KeyPending as pending:
            await pending.wait()
            tokens.check(token)
    except Refused as refused:
        return code_name(refused.code)
    return "accepted"


async def test_known_keys_cost_no_fetch_and_a_new_one_costs_one(issuer, tokens):
    assert [await verdict(tokens, issuer.token()) for _ in range(3)] == ["accepted"] * 3
    assert issuer.fetches == 1

    issuer.published = ["second"]
    assert await verdict(tokens, issuer.token(key_id="second")) == "accepted"
    assert issuer.fetches == 2
    assert await verdict(tokens, issuer.token(key_id="first")) == "bad_token"


async def test_unknown_keys_share_a_fetch_and_are_then_refused_without_one(issuer, tokens):
    strangers = [issuer.token(key_id=f"other-{number}") for number in range(50)]
    unsigned = jwt.encode({"sub": "user"}, None, "none", {"kid": "none"})

    for _ in range(2):
        verdicts = await asyncio.gather(*(verdict(tokens, each) for each in strangers))
        assert {*verdicts, await verdict(tokens, unsigned)} == {"bad_token"}
    assert issuer.fetches == 2


async def test_no_fetch_comes_before_the_pause_has_passed(issuer, tokens, monkeypatch):
    monkeypatch.setattr(fetched_keys, "PAUSE_S", 600)
    assert await verdict(tokens, issuer.token(key_id="other")) == "bad_token"
    monkeypatch.setattr(fetched_keys, "TIMEOUT_S", 0.05)

    assert await verdict(tokens, issuer.token(key_id="another")) == "unavailable"
    assert issuer.fetches == 2


async def test_a_key_is_not_judged_by_an_answer_that_is_older(issuer, tokens):
    issuer.may_answer.clear()
    first = asyncio.create_task(verdict(tokens, issuer.token(key_id="other")))
    await eventually(lambda: issuer.fetches == 2)
    issuer.published.append("second")
    second = asyncio.create_task(verdict(tokens, issuer.token(key_id="second")))
    issuer.may_answer.set()

    assert [await first, await second] == ["bad_token", "accepted"]


async def test_a_withdrawn_key_stops_working_though_no_token_asks(issuer, tokens, monkeypatch):
    monkeypatch.setattr(fetched_keys, "REFRESH_S", 0.01)
    await verdict(tokens, issuer.token(key_id="other"))
    issuer.published = ["second"]

    async def is_refused():
        return await verdict(tokens, issuer.token()) == "bad_token"

    await eventually(is_refused)


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        ({"status": 503}, "HTTP 503"),
        ({"status": 302, "headers": {"Location": "/jwks.json"}}, "redirects are not followed"),
        ({"text": "<html>Sign in</html>"}, "not JSON at line 1"),
        ({"text": '{"keys": []}'}, "1 to 100 keys"),
        ({"text": " " * (jwk_set.MOST_BYTES + 1)}, "larger than"),
    ],
    ids=range(5),
)
async def test_a_failed_fetch_keeps_the_keys_and_blames_no_token(issuer, tokens, response, cause):
    issuer.published.append("second")
    issuer.fault, new = lambda: web.Response(**response), issuer.token(key_id="second")

    with capture_logs() as logs:
        assert [await verdict(tokens, new) for _ in range(2)] == ["unavailable"] * 2
    assert [cause in each["cause"] for each in logs] == [True]
    assert await verdict(tokens, issuer.token()) == "accepted"
    issuer.fault = None
    assert await verdict(tokens, new) == "accepted"


async def test_an_issuer_that_never_answers_is_given_up_on(issuer, tokens, monkeypatch):
    monkeypatch.setattr(fetched_keys, "TIMEOUT_S", 0.05)
    issuer.may_answer.clear()

    with capture_logs() as logs:
        assert await verdict(tokens, issuer.token(key_id="other")) == "unavailable"
        await eventually(lambda: logs)
    assert logs[0]["cause"] == "no answer came in 0.05 s"


@pytest.mark.parametrize("lacks_id", [None, "token", "key"])
async def test_a_rotation_with_no_new_id_is_noticed_at_once(issuer, tokens, monkeypatch, lacks_id):
    def token():
        if lacks_id != "token":
            return issuer.token()
        claims = jwt.decode(issuer.token(), options={"verify_signature": False})
        return jwt.encode(claims, issuer._key("first"), "EdDSA")

    if lacks_id == "key":
        public = issuer._public
        monkeypatch.setattr(issuer, "_public", lambda key_id: public(key_id) | {"kid": None})
    for _ in range(2):
        old, fetches = token(), issuer.fetches
        issuer.replace_key("first")
        assert await verdict(tokens, token()) == "accepted"
        assert [await verdict(tokens, old) for _ in range(3)] == ["bad_token"] * 3
        assert issuer.fetches == fetches + 2


async def test_a_gateway_that_starts_while_the_url_is_down_has_the_last_keys(issuer, tokens, last):
    issuer.fault, last.is_down = lambda: web.Response(status=503), True
    with started(issuer, last) as restarted:
        assert await verdict(restarted, issuer.token()) == "unavailable"
        last.is_down = False
        assert await verdict(restarted, issuer.token()) == "accepted"

        issuer.fault, issuer.published = None, ["second"]
        assert await verdict(restarted, issuer.token(key_id="second")) == "accepted"
        assert await verdict(restarted, issuer.token()) == "bad_token"
    assert [key.key_id for key in jwk_set.parse(last.content)] == ["second"]


def test_no_secret_in_a_set_is_stored():
    [public] = json.loads(Issuer().key_set())["keys"]
    leaky = json.dumps({"keys": [public | {"d": "private"}, {"kty": "oct", "k": "secret"}, 1]})
    assert json.loads(jwk_set.public_part(leaky.encode())) == {"keys": [public, {"kty": "oct"}]}


@pytest.mark.parametrize("meanwhile", ["nothing", "newer token", "closed"])
async def test_a_renewal_waits_for_its_key_without_ending_the_stream(issuer, tokens, meanwhile):
    def handle(session, request):
        try:
            if not waits.hold(session, request):
                accepted.append(tokens.check(request.hello.token).token)
        except KeyPending as pending:
            waits.begin(session, request, pending)

    accepted, ended, tasks = [], [], Tasks()
    waits = KeyWaits(None, tasks, handle, lambda *why: ended.append(why))
    session = Session(None, None, player_id="player")
    issuer.published.append("second")
    issuer.fault = lambda: web.Response(status=503)
    renewal, newer = issuer.token(key_id="second"), issuer.token()
    handle(session, PlayRequest(hello={"token": renewal}))
    await eventually(lambda: issuer.fetches > 3)

    if meanwhile == "newer token":
        handle(session, PlayRequest(hello={"token": newer}))
    session.is_closed, issuer.fault = meanwhile == "closed", None
    await eventually(lambda: not tasks._running)
    assert accepted == {"nothing": [renewal], "newer token": [newer], "closed": []}[meanwhile]
    assert not ended


async def test_settings_that_cannot_work_are_named(issuer):
    with pytest.raises(CannotRun, match="not its name"):
        Tokens(Settings(guests=False, issuer_keys_url=issuer.url))
    with pytest.raises(CannotRun, match="not both"):
        both = {"issuer_keys_url": issuer.url, "issuer_keys_file": __file__}
        Tokens(Settings(guests=False, issuer=ISSUER, **both))
    with pytest.raises(ValueError, match="give an address"):
        Settings(issuer_keys_url="jwks.json")


async def test_calls_and_streams_wait_for_a_new_key(issuer, start_stack, connect):
    stack = await asyncio.to_thread(start_stack, issuer=ISSUER, issuer_keys_url=issuer.url)
    guest = await connect(stack)
    playing, arriving, stranger = [await RawSocket.open(stack.web) for _ in range(3)]
    playing.hello(issuer.token("playing"))
    await playing.next("welcome")

    issuer.published.append("second")
    playing.hello(issuer.token("playing", "second"))
    arriving.hello(issuer.token("arriving", "second"))
    arriving.send(follow=PlayRequest.Follow(room_id="?"))
    stranger.hello(issuer.token("stranger", "other"))
    link = LinkAccountRequest(account_token=issuer.token("linked", "second"))
    await asyncio.gather(
        playing.call("MatchmakingService/GetPlace", GetPlaceRequest(), issuer.token("a", "second")),
        playing.call("GatewayService/LinkAccount", link, guest.token),
    )

    await playing.until(lambda: len(playing.received("welcome")) == 2)
    assert (await arriving.next("unfollowed")).room_id == "?"
    assert playing.received("goodbye") == arriving.received("goodbye") == []
    assert (await stranger.next("goodbye")).code == REFUSAL_CODE_BAD_TOKEN

    issuer.fault = lambda: web.Response(status=503)
    playing.hello(issuer.token("playing", "third"))
    late = await RawSocket.open(stack.web)
    late.hello(issuer.token("late", "third"))
    goodbye = await late.next("goodbye")
    assert (goodbye.code, goodbye.retry_after_ms) == (REFUSAL_CODE_UNAVAILABLE, 2000)
    issuer.fault, issuer.published = None, ["third"]
    await playing.until(lambda: len(playing.received("welcome")) == 3)
    assert playing.received("goodbye") == []
    playing.close()
    arriving.close()

    async with await nats.connect(stack.nats_url) as connection:
        stored = StoredKeySet(Store(connection, 1), ISSUER)

        async def is_stored():
            return [key.key_id for key in jwk_set.parse(await stored.load())] == ["third"]

        await eventually(is_stored)
        assert await StoredKeySet(Store(connection, 1), "another issuer").load() == b""
