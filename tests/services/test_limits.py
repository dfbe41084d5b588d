"""Each limit refuses quickly, by its name, and harms nobody else."""

import asyncio

import grpc
import pytest
from tests.fixtures.stacks import eventually
from tests.services.connections import RawSocket
from tests.services.gameplay import ROLL, mover, refusal, sit_down, table_of

from roundtrip.gateway.limits import Limits, Rate, Source
from roundtrip.refusal import Refused, code_name
from roundtrip.runtime.settings import Settings
from roundtrip.text import clean_text
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.gateway_pb2 import (
    CreateGuestRequest,
    CreateGuestResponse,
    GetHistoryRequest,
    GetReviewRequest,
    PlayRequest,
    Say,
)
from roundtrip.v1.gateway_pb2_grpc import GatewayServiceStub
from roundtrip.v1.matchmaking_pb2 import (
    CreateLobbyRequest,
    CreateLobbyResponse,
    JoinLobbyRequest,
    LobbyRules,
)
from roundtrip.v1.table_pb2 import Command

LOAD_KEY = "a key for load tests"


@pytest.fixture(scope="module")
def tight(stack_factory):
    """Its tests tell themselves apart by X-Forwarded-For."""
    with stack_factory(
        trusted_proxies="127.0.0.0/8",
        load_key=LOAD_KEY,
        guests_per_hour=30,
        rooms_per_hour=10,
        histories_per_minute=4,
        reviews_per_minute=5,
        wrong_codes_per_hour=3,
        commands_per_minute=5,
        chat_lines_per_minute=3,
        max_connections_per_address=30,
        max_connections_per_player=2,
        max_spectators=1,
        max_backlog_bytes=65536,
    ) as stack:
        yield stack


async def guest_at(stack, address, **headers):
    socket = await RawSocket.open(stack.web, X_Forwarded_For=address, **headers)
    reply = await socket.call("GatewayService/CreateGuest", CreateGuestRequest())
    return socket, CreateGuestResponse.FromString(reply.response)


def limit_of(refused):
    return refused.code, refused.arguments.get("limit")


def test_a_rate_allows_its_count_at_once_and_then_refills():
    now, source = [0.0], Source("a")
    rate = Rate("rate", 3, 60, lambda: now[0])

    def allowed():
        try:
            rate.spend(source, "key")
        except Refused:
            return False
        return True

    assert [allowed() for _ in range(4)] == [True, True, True, False]
    now[0] = 20
    assert [allowed(), allowed()] == [True, False]


@pytest.mark.parametrize(
    ("peer", "forwarded_for", "address"),
    [
        ("192.0.2.1", "198.51.100.1", "192.0.2.1"),
        ("10.0.0.1", "203.0.113.9, 198.51.100.1", "198.51.100.1"),
        ("10.0.0.1", "203.0.113.9, 198.51.100.1, 10.0.0.2", "198.51.100.1"),
        ("10.0.0.1", "203.0.113.9, nonsense", "10.0.0.1"),
        ("10.0.0.1", "203.0.113.9, unknown:80", "10.0.0.1"),
        ("10.0.0.1", "203.0.113.5:4711", "203.0.113.5"),
        ("10.0.0.1", '"203.0.113.5:4711",10.0.0.2:80', "203.0.113.5"),
        ("10.0.0.1", "[::ffff:203.0.113.5]:4711", "203.0.113.5"),
        ("10.0.0.1", "::ffff:203.0.113.5:4711", "203.0.113.5"),
        ("10.0.0.1", "[2001:db8::1]", "2001:db8::/64"),
        ("10.0.0.1", "[2001:db8::1%eth0]:4711", "2001:db8::/64"),
        ("10.0.0.1", "2001:db8:0:0:1:2:3:4:47110", "2001:db8::/64"),
        ("::ffff:10.0.0.1", "2001:db8::1:2", "2001:db8::/64"),
    ],
)
def test_an_address_comes_only_from_a_trusted_proxy(peer, forwarded_for, address):
    limits = Limits(Settings(trusted_proxies="10.0.0.0/8"), float)

    assert limits.source(peer, forwarded_for, "a guess") == Source(address)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("  두\n 줄\t", "두 줄"),
        ("\x1b[2Jred\u202e", "[2Jred"),
        ("\u1112\u1161\u11ab", "한"),
        ("<b>👨‍👩‍👧</b>", "<b>👨‍👩‍👧</b>"),
    ],
)
def test_text_is_kept_as_one_line_of_text(typed, shown):
    assert clean_text(typed, "text", 20) == shown


@pytest.mark.parametrize("typed", [" ", "\u3164", "\u200b\u200d", "x" * 21])
async def test_a_blank_or_long_nickname_is_refused(stack, connect, typed):
    refused = await refusal(connect(stack, nickname=typed))

    assert refused.code in (codes.REFUSAL_CODE_BLANK_TEXT, codes.REFUSAL_CODE_TOO_LONG)
    assert refused.arguments["field"] == "nickname"


@pytest.mark.parametrize(
    ("method", "request_", "most", "limit"),
    [
        ("GatewayService/CreateGuest", CreateGuestRequest(), 29, "guests_per_hour"),
        (
            "MatchmakingService/CreateLobby",
            CreateLobbyRequest(rules=LobbyRules(game="travel")),
            10,
            "rooms_per_hour",
        ),
        ("MatchmakingService/JoinLobby", JoinLobbyRequest(code="?"), 3, "wrong_codes_per_hour"),
        ("GatewayService/GetHistory", GetHistoryRequest(), 4, "histories_per_minute"),
        ("GatewayService/GetReview", GetReviewRequest(), 5, "reviews_per_minute"),
    ],
)
async def test_an_address_is_limited_unless_it_has_the_load_key(
    tight, method, request_, most, limit
):
    address = f"192.0.2.{most}"
    socket, guest = await guest_at(tight, address)

    refusals = [(await socket.call(method, request_, guest.token)).refusal for _ in range(most + 1)]

    assert [each.code == codes.REFUSAL_CODE_TOO_FAST for each in refusals[-2:]] == [False, True]
    assert refusals[-1].arguments["limit"] == limit
    for other in (
        await guest_at(tight, f"198.51.100.{most}"),
        await guest_at(tight, address, roundtrip_load_key=LOAD_KEY),
    ):
        reply = await other[0].call(method, request_, other[1].token)
        assert reply.refusal.code != codes.REFUSAL_CODE_TOO_FAST


async def test_previews_and_joins_share_the_limit_on_wrong_codes(tight):
    socket, guest = await guest_at(tight, "203.0.113.77")
    create = CreateLobbyRequest(rules={"game": "travel"})
    reply = await socket.call("MatchmakingService/CreateLobby", create, guest.token)
    code = CreateLobbyResponse.FromString(reply.response).place.lobby.code

    async def outcome(method, code):
        request = JoinLobbyRequest(code=code)  # GetInvitationRequest has the same bytes.
        reply = await socket.call(f"MatchmakingService/{method}", request, guest.token)
        return code_name(reply.refusal.code) if reply.HasField("refusal") else "answered"

    assert [await outcome("GetInvitation", code) for _ in range(5)] == ["answered"] * 5
    for method in ("GetInvitation", "JoinLobby", "GetInvitation"):
        assert await outcome(method, "ZZZZZZ") == "bad_code"
    for method in ("GetInvitation", "JoinLobby"):
        assert [await outcome(method, each) for each in (code, "ZZZZZZ")] == ["too_fast"] * 2


async def test_connections_are_limited_by_address_and_by_player(tight):
    first, guest = await guest_at(tight, "203.0.113.1")
    sockets = [await RawSocket.open(tight.web, X_Forwarded_For="203.0.113.1") for _ in range(30)]
    for socket in (first, *sockets[:2]):
        socket.hello(guest.token)
        await socket.next("welcome")

    too_many = codes.REFUSAL_CODE_TOO_MANY
    assert limit_of(await sockets[-1].next("goodbye")) == (too_many, "max_connections_per_address")
    assert limit_of(await first.next("goodbye")) == (too_many, "max_connections_per_player")
    assert not any(socket.is_closed for socket in sockets[:-1])


async def test_commands_chat_and_spectators_are_limited(tight, connect):
    playing, waiting = mover(await table_of(connect, tight, 2))
    room_id, too_fast = playing.state.room_id, codes.REFUSAL_CODE_TOO_FAST

    commands = [await refusal(waiting.move(ROLL)) for _ in range(6)]
    assert (await refusal(waiting.say("가" * 201))).code == codes.REFUSAL_CODE_TOO_LONG
    await waiting.say("가" * 200)
    await waiting.say("둘")
    spectator = await connect(tight)
    await spectator.follow(room_id)

    assert [each.code == too_fast for each in commands[-2:]] == [False, True]
    assert limit_of(await refusal(waiting.say("셋"))) == (too_fast, "chat_lines_per_minute")
    assert (await refusal(spectator.say("hello"))).code == codes.REFUSAL_CODE_NOT_SEATED
    crowded = await refusal((await connect(tight)).follow(room_id))
    assert limit_of(crowded) == (codes.REFUSAL_CODE_TOO_MANY, "max_spectators")
    returned = await connect(tight, token=playing.token)
    assert (
        await returned.wait_for_chat(lambda line: line.say.text == "둘")
    ).player == waiting.player
    await returned.wait_for_update()
    assert await returned.move(ROLL)
    assert not spectator.state.chat


async def test_a_flood_closes_its_own_connection_and_no_other(tight, connect):
    playing, _ = mover(await table_of(connect, tight, 2))
    flooder, guest = await guest_at(tight, "203.0.113.2")
    flooder.hello(guest.token, playing.state.room_id)
    for _ in range(5000):
        flooder.send(command=Command(id="flooding-id", room_id=playing.state.room_id, move=ROLL))

    assert await playing.move(ROLL)
    await eventually(lambda: flooder.is_closed)
    assert len(flooder.received("answer")) < 1300


async def test_a_client_that_never_reads_is_dropped(tight, connect):
    playing, other = mover(await table_of(connect, tight, 2))
    follow = PlayRequest.Follow(room_id="!" * 200)  # Its refusal repeats it.
    deaf, guest = await guest_at(tight, "203.0.113.3", roundtrip_load_key=LOAD_KEY)
    deaf.hello(guest.token)
    deaf.transport.underlying_transport.pause_reading()
    options = [("grpc.http2.bdp_probe", 0)]
    async with grpc.aio.insecure_channel(tight.grpc, options) as channel:
        stream = GatewayServiceStub(channel).Play(metadata=[("roundtrip-load-key", LOAD_KEY)])
        await stream.write(PlayRequest(hello=PlayRequest.Hello(token=guest.token)))

        def dropped():
            return tight.metric("gateway", "roundtrip_slow_clients_total")

        async with asyncio.timeout(60):
            while not stream.done() and not dropped():
                for _ in range(200):
                    await asyncio.gather(
                        stream.write(PlayRequest(follow=follow)), return_exceptions=True
                    )
            while dropped() < 2:
                for _ in range(2000):
                    deaf.send(follow=follow)
                await asyncio.sleep(0.05)

    assert await playing.move(ROLL)
    assert other.state.connected


async def test_the_socket_checks_its_origin_and_the_size_of_a_message(stack):
    host = stack.web.removeprefix("http://")
    with pytest.raises(Refused) as refused:
        await RawSocket.open(stack.web, Origin="http://elsewhere.example")
    assert "403" in str(refused.value.__cause__)
    socket = await RawSocket.open(stack.web, Origin=f"http://{host}")

    socket.send(say=Say(text="x" * 20_000))

    await eventually(lambda: socket.is_closed)


async def test_the_socket_opens_for_a_browser_that_also_asks_to_keep_alive(stack):
    host = stack.web.removeprefix("http://")
    reader, writer = await asyncio.open_connection(*host.split(":"))
    writer.write(
        f"GET /socket HTTP/1.1\r\nHost: {host}\r\nConnection: keep-alive, Upgrade\r\n"
        "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode()
    )

    assert (await reader.readline()).startswith(b"HTTP/1.1 101")
    writer.close()


@pytest.mark.parametrize("setting", [{"max_rooms": 1}, {"store_budget_mb": 100 / 2**20}])
async def test_a_full_service_refuses_new_rooms_and_keeps_its_games(start_stack, connect, setting):
    stack = start_stack(**setting)
    playing, _ = mover(await table_of(connect, stack, 2))
    await eventually(lambda: stack.metric("engine", "roundtrip_store_bytes") > 100)

    refused = await refusal(sit_down([await connect(stack)], bots=1))

    assert refused.code == codes.REFUSAL_CODE_SERVICE_FULL
    assert await playing.move(ROLL)


async def test_a_full_gateway_refuses_a_connection_and_a_busy_address_its_calls(start_stack):
    stack = start_stack(max_connections=2, calls_per_minute=5)
    first, _ = await RawSocket.open(stack.web), await RawSocket.open(stack.web)

    third = await RawSocket.open(stack.web)
    replies = [await first.call("GatewayService/ListGames", b"") for _ in range(4)]

    assert (await third.next("goodbye")).code == codes.REFUSAL_CODE_SERVICE_FULL
    assert [reply.HasField("response") for reply in replies] == [True, True, True, False]
    assert limit_of(replies[-1].refusal) == (codes.REFUSAL_CODE_TOO_FAST, "calls_per_minute")


async def test_pings_count_as_messages(tight):
    socket = await RawSocket.open(tight.web, X_Forwarded_For="203.0.113.4")

    assert await socket.transport.measure_roundtrip_time(1)
    for _ in range(1300):
        socket.transport.send_ping()

    refused = await socket.next("goodbye")
    assert limit_of(refused) == (codes.REFUSAL_CODE_TOO_FAST, "messages_per_minute")


async def test_the_load_key_lifts_the_limit_on_a_players_connections(tight):
    first, guest = await guest_at(tight, "203.0.113.5", roundtrip_load_key=LOAD_KEY)
    others = [await RawSocket.open(tight.web, roundtrip_load_key=LOAD_KEY) for _ in range(3)]
    for socket in (first, *others):
        socket.hello(guest.token)
        await socket.next("welcome")

    first.send(ping=PlayRequest.Ping())

    await first.until(lambda: first.received("pong") or first.is_closed)
    assert not first.received("goodbye")
