"""An issuer's keys, from its JWKS URL."""

import asyncio

import jwt
import pytest
from aiohttp import web
from structlog.testing import capture_logs
from tests.fixtures.stacks import eventually
from tests.services.connections import RawSocket
from tests.services.issuer import ISSUER, Issuer

from roundtrip.gateway import fetched_keys, jwk_set
from roundtrip.gateway.fetched_keys import KeyPending
from roundtrip.gateway.tokens import Tokens
from roundtrip.refusal import Refused, code_name
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.settings import Settings
from roundtrip.v1.gateway_pb2 import LinkAccountRequest, PlayRequest
from roundtrip.v1.matchmaking_pb2 import GetPlaceRequest
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_BAD_TOKEN, REFUSAL_CODE_UNAVAILABLE


@pytest.fixture
async def issuer():
    async with Issuer().serving() as issuer:
        yield issuer


@pytest.fixture
async def tokens(issuer, monkeypatch):
    """They have fetched the issuer's first key."""
    monkeypatch.setattr(fetched_keys, "PAUSE_S", 0.001)
    monkeypatch.setattr(fetched_keys, "TIMEOUT_S", 60)
    monkeypatch.setattr(fetched_keys, "ABSENT_S", 600)
    tokens = Tokens(Settings(guests=False, issuer=ISSUER, issuer_keys_url=issuer.url))
    fetching = asyncio.create_task(tokens.keep_keys_fresh())
    assert await verdict(tokens, issuer.token()) == "accepted"
    yield tokens
    fetching.cancel()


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
    arriving.hello(issuer.token("arriving", "third"))
    goodbye = await arriving.next("goodbye")
    assert (goodbye.code, goodbye.retry_after_ms) == (REFUSAL_CODE_UNAVAILABLE, 2000)
    playing.close()
