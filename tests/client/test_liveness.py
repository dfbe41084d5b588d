"""Frozen ends, blocked loops and overload. tests/deploy/check_proxy.py has a real proxy between."""

import asyncio
import time
from itertools import pairwise

import grpc
import pytest
from tests.client.test_client import FaultyLink
from tests.fixtures.stacks import eventually

from roundtrip.client import Refused, liveness
from roundtrip.client.failover import Backoff
from roundtrip.gateway import keepalive
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.gateway_pb2 import PlayRequest
from roundtrip.v1.gateway_pb2_grpc import GatewayServiceStub

ROUND_S = 0.1


class DeafLink(FaultyLink):
    """Loses the kinds of message in `deaf_to` and stays open, like a proxy to a frozen gateway."""

    deaf_to = ()

    async def open(self):
        stream = await super().open()
        receive = stream.receive

        async def filtered():
            while (response := await receive()).WhichOneof("kind") in self.deaf_to:
                pass
            return response

        stream.receive = filtered
        return stream


@pytest.fixture
def quick_rounds(monkeypatch):
    monkeypatch.setattr(liveness, "ROUND_S", ROUND_S)
    monkeypatch.setattr(keepalive, "ROUND_S", ROUND_S)


def block_the_loop():
    time.sleep(12 * ROUND_S)


@pytest.mark.parametrize("transport", ["grpc", "web"])
async def test_a_client_leaves_a_silent_gateway_and_no_other(
    stack, connect, quick_rounds, transport
):
    link = DeafLink(getattr(stack, transport))
    client, heard = await connect([link]), []
    client.observers.append(lambda response: heard.append(response.WhichOneof("kind")))
    hellos = link.sent_of("hello")

    await eventually(lambda: link.sent_of("ping"))
    block_the_loop()
    await eventually(lambda: len(link.sent_of("ping")) > 3)
    link.deaf_to = ["pong"]
    while len(link.sent_of("ping")) < 8:  # It is sending, though no ping is answered.
        with pytest.raises(Refused):
            await client.follow("nowhere-at-all")
        await asyncio.sleep(ROUND_S)
    assert link.sent_of("hello") == hellos
    assert hellos[-1].pings
    assert "pong" not in heard

    await eventually(lambda: len(link.sent_of("hello")) > len(hellos))


async def test_the_gateway_ends_a_silent_stream_only_if_it_promised_pings(stack, connect):
    client = await connect(stack)
    welcome = client.state.welcome
    # gRPC's own keepalive is answered throughout, as a proxy would answer it.
    async with grpc.aio.insecure_channel(stack.grpc) as channel:
        promising, silent = (GatewayServiceStub(channel).Play() for _ in range(2))
        for stream, pings in ((silent, False), (promising, True)):
            await stream.write(
                PlayRequest(hello=PlayRequest.Hello(token=client.token, pings=pings))
            )

        async with asyncio.timeout(30):
            while await promising.read() is not grpc.aio.EOF:
                pass
        await silent.write(PlayRequest(ping=PlayRequest.Ping()))

        while not (await silent.read()).HasField("pong"):
            pass
    assert client.state.welcome is welcome


async def test_the_gateway_counts_a_blocked_loop_as_one_round(quick_rounds):
    class Connection:
        def __init__(self, may_be_silent):
            self.silent_rounds, self.may_be_silent, self.events = 0, may_be_silent, []

        def ping(self):
            self.events.append(("ping", self.silent_rounds))

        def drop(self):
            self.events.append(("drop", self.silent_rounds))

    rounds, pinging, quiet = keepalive.Keepalive(), Connection(False), Connection(True)
    rounds.connections = {pinging, quiet}
    running = asyncio.create_task(rounds.run())
    await asyncio.sleep(0)
    block_the_loop()
    await asyncio.sleep(ROUND_S / 2)
    assert pinging.events == []

    await eventually(lambda: quiet.events)
    running.cancel()
    assert (pinging.events, quiet.events[0]) == ([("ping", 6), ("drop", 9)], ("ping", 15))


def test_the_wait_is_never_less_than_asked_and_grows_with_jitter():
    overloaded, backoffs = Refused(codes.REFUSAL_CODE_UNAVAILABLE, 2000), [Backoff(), Backoff()]

    waits = [[backoff.after(overloaded) for _ in range(4)] for backoff in backoffs]

    assert waits[0] != waits[1]
    for wait, least in zip(waits[0], (2, 4, 8, 8), strict=True):
        assert least <= wait <= 1.5 * least
    assert Backoff().after(Refused(codes.REFUSAL_CODE_TOO_FAST, 30_000)) >= 30
    assert Backoff().after(Refused(codes.REFUSAL_CODE_SERVICE_FULL)) >= 1
    assert max(backoffs[0].after(Refused(codes.REFUSAL_CODE_UNAVAILABLE)) for _ in range(20)) <= 1


@pytest.mark.parametrize("method", ["call", "open"])
async def test_a_refused_call_or_stream_waits_as_long_as_it_is_told(stack, connect, method):
    link, tried_at = FaultyLink(stack.grpc), []
    real = getattr(link, method)

    async def shed_twice(*arguments):
        tried_at.append(time.monotonic())
        if len(tried_at) <= 2:
            raise Refused(codes.REFUSAL_CODE_UNAVAILABLE, 200)
        return await real(*arguments)

    setattr(link, method, shed_twice)
    await connect([link])

    first, second = (after - before for before, after in pairwise(tried_at[:3]))
    assert (first > 0.19, second > 0.39) == (True, True)
