"""The page's socket against a busy gateway: a real one, behind a relay that delays or refuses."""

import asyncio
import itertools
import time

from playwright.async_api import expect
from tests.fixtures.stacks import eventually
from tests.page.bot_game import is_paused, play_a_bot

from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.gateway_pb2 import PlayResponse
from roundtrip.v1.refusal_pb2 import Refusal
from roundtrip.v1.socket_pb2 import SocketRequest, SocketResponse


class Relay:
    """Stands between the page and its gateway, from the next load on."""

    def __init__(self):
        self.opened_at, self.requests = [], []
        self.keeps = lambda request: False
        """Whether a request is kept from the gateway."""

    async def attach(self, user):
        await user.page.route_web_socket("**/socket", self._on_socket)
        await user.page.reload()

    def send(self, **play):
        response = SocketResponse(play=PlayResponse(**play).SerializeToString())
        self._socket.send(response.SerializeToString())

    def refuse(self, call, refusal):
        self._socket.send(
            SocketResponse(reply={"id": call.id, "refusal": refusal}).SerializeToString()
        )

    def _on_socket(self, socket):
        self._socket, gateway = socket, socket.connect_to_server()
        self.opened_at.append(time.monotonic())

        def on_request(data):
            self.requests.append(request := SocketRequest.FromString(data))
            if not self.keeps(request):
                gateway.send(data)

        socket.on_message(on_request)


def gaps(times):
    return [later - earlier for earlier, later in itertools.pairwise(times)]


async def test_a_refused_call_waits_as_long_as_it_is_asked(stack, open_browser):
    user, relay, asked_at = await open_browser(stack), Relay(), []
    await relay.attach(user)
    refusals = [
        Refusal(code=codes.REFUSAL_CODE_UNAVAILABLE, retry_after_ms=800),
        None,
        Refusal(code=codes.REFUSAL_CODE_SERVICE_FULL, retry_after_ms=600_000),
    ]

    def refuse_creating(request):
        if request.call.method.endswith("/CreateLobby"):
            asked_at.append(time.monotonic())
            if refusal := refusals.pop(0):
                relay.refuse(request.call, refusal)
                return True
        return False

    relay.keeps = refuse_creating
    await user.press("home.create")
    await user.press("leave")
    assert gaps(asked_at)[0] >= 0.8

    # A long wait is not sat out: the player is told, and a second tap sends nothing.
    for _ in range(2):
        await user.press("home.create")
        await expect(user.text("refusal.service_full")).to_be_visible()
    await user.press("tables.title")
    await expect(user.text("tables.lobbies")).to_be_visible()
    assert len(asked_at) == 3


async def test_reconnecting_backs_off_names_the_room_and_takes_any_snapshot(
    stack, open_browser, connect
):
    user, spectator = await play_a_bot(stack, open_browser, connect)
    await user.press("pause")
    paused, relay = await spectator.wait_for_update(is_paused), Relay()
    await user.open("/leaderboard")
    goodbyes = [
        Refusal(code=codes.REFUSAL_CODE_UNAVAILABLE, retry_after_ms=ms) for ms in (900, 0, 0)
    ]

    def refuse_hello(request):
        if is_refused := request.play.HasField("hello") and bool(goodbyes):
            relay.send(goodbye=goodbyes.pop(0))
        return is_refused

    relay.keeps = refuse_hello
    await relay.attach(user)
    await eventually(lambda: len(relay.opened_at) == 4)
    await user.press("back.game")
    await expect(user.button("pause.end")).to_be_visible()
    assert all(
        gap >= least for gap, least in zip(gaps(relay.opened_at), (0.9, 0.5, 1), strict=True)
    )
    hellos = [each.play.hello for each in relay.requests if each.play.HasField("hello")]
    assert {hello.room_id for hello in hellos} == {paused.room_id}

    # As after an older store has been restored.
    first, *_ = await spectator.get_history(paused.room_id)
    assert first.number < paused.number
    first.snapshot, first.table.round = True, 77
    del first.events[:]
    relay.send(update=first)
    await expect(user.page.get_by_text("Round 77").first).to_be_visible()


async def test_a_slow_gateway_is_kept_while_it_sends_and_left_when_silent(stack, open_browser):
    user, relay = await open_browser(stack), Relay()
    relay.keeps = lambda request: request.play.HasField("ping")
    await relay.attach(user)
    await eventually(lambda: any(each.play.HasField("ping") for each in relay.requests))

    # The ping is never answered, and other messages come for longer than its timeout.
    for _ in range(7):
        relay.send(chat={})
        await asyncio.sleep(1)
    assert len(relay.opened_at) == 1
    await eventually(lambda: len(relay.opened_at) == 2)
