"""examples/app, played through in a browser."""

import asyncio
import contextlib
import os
import socket
import subprocess
import sys
import urllib.request

import pytest
from playwright.async_api import TimeoutError as BrowserTimeout
from playwright.async_api import expect
from tests.admin.operators import WITH_ADMIN, Operator
from tests.fixtures.stacks import eventually
from tests.page.app_host import FramedUser, new_tab
from tests.page.browser_user import SERVICES

from roundtrip.v1.admin_pb2 import ROLE_SERVER, CreateCredentialRequest
from roundtrip.v1.webhooks_pb2 import (
    ListDeliveriesRequest,
    ResendDeliveryRequest,
    SetWebhookRequest,
)

APP = SERVICES.parent / "examples/app"
TIME_SCALE = 4
"""The app's games last five minutes."""
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_ports(count):
    with contextlib.ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


@contextlib.asynccontextmanager
async def running(command, port, **options):
    """Runs the app for a block."""

    def answers():
        assert process.poll() is None, "The app has stopped."
        with contextlib.suppress(OSError), OPENER.open(f"http://127.0.0.1:{port}", timeout=10):
            return True

    process = await asyncio.to_thread(subprocess.Popen, [*map(str, command)], **options)
    try:
        await eventually(answers, within_s=120)
        yield
    finally:
        process.terminate()
        await asyncio.to_thread(process.wait, 60)


async def start_a_game(user, name, play):
    await user.tab.goto(user.app_origin)
    await user.tab.get_by_role("textbox").fill(name)
    await user.tab.get_by_role("textbox").press("Enter")
    await user.tab.get_by_role("button", name=play).click()
    await user.enter()
    await expect(user.page.locator(".seat", has=user.page.locator(".you"))).to_contain_text(name)


async def play_to_the_end(user):
    """Takes each prompt's first answer. A prompt may run out before the tap lands."""
    answer = user.page.locator(".prompt .answers button:enabled, [data-prompt] button:enabled")
    while not await user.page.locator(".result").is_visible():
        with contextlib.suppress(BrowserTimeout):
            await answer.first.click(timeout=2000)


@pytest.mark.timeout(600)
async def test_a_reward_comes_once_past_an_expired_token_and_a_missed_webhook(
    start_stack, chromium, page_errors, tmp_path
):
    [port] = free_ports(1)
    stack = start_stack(
        services=WITH_ADMIN,
        time_scale=TIME_SCALE,
        guests=False,
        issuer="example-app",
        issuer_keys_url=f"http://127.0.0.1:{port}/jwks.json",
        embed_origins=f"http://localhost:{port}",
    )
    owner = Operator(stack)
    credential = await owner.call(CreateCredentialRequest(name="app", role=ROLE_SERVER))
    url = f"http://127.0.0.1:{port}/webhook"
    webhook = await owner.call(SetWebhookRequest(name="app", url=url, types=["game.ended"]))
    (tmp_path / "server.key").write_text(credential.key)
    (tmp_path / "webhook.secret").write_text(webhook.secret)
    tab = await new_tab(chromium, tips=True)
    user = FramedUser(tab, stack, page_errors, f"http://localhost:{port}")
    coins, banner = user.tab.locator("#coins"), ".connection p"

    def app(token_seconds):
        flags = ["--data", tmp_path, "--port", port, "--token-seconds", token_seconds]
        addresses = ["--page", user.origin, "--admin", stack.admin.console]
        return running([sys.executable, APP / "server.py", *flags, *addresses], port)

    async def delivery(condition):
        async def find():
            found = (await owner.call(ListDeliveriesRequest())).deliveries
            assert len(found) <= 1
            return next(filter(condition, found), None)

        return await eventually(find, within_s=120)

    async with app(token_seconds=1):
        await start_a_game(user, "민아", "Play Travel")
        await user.press("tips.off")
        await user.press("travel.move.roll")
        await user.press("pause")
        room_url = user.page.url

    # Nobody renews the token, so the gateway ends the stream when its 30 s of leeway have passed.
    expired = {"code": "token_expired"}
    await eventually(lambda: stack.metric("gateway", "roundtrip_refusals_total", **expired), 90)
    await expect(user.page.locator(banner)).to_be_visible()
    async with app(token_seconds=600):
        await expect(user.page.locator(banner)).to_be_hidden(timeout=60_000)
        assert user.page.url == room_url

    await tab.evaluate("heard = []; addEventListener('message', ({ data }) => heard.push(data))")
    await play_to_the_end(user)
    await expect(user.tab.get_by_role("status")).to_contain_text("The game is over")
    has_won = await user.text("result.you_won").is_visible()
    [ended] = await tab.evaluate("heard.filter(({ type }) => type === 'roundtrip:game-ended')")
    ranks = {each["seat"]: each["rank"] for each in ended["standings"]}
    assert (ended["game"], ended["roomId"]) == ("travel", room_url.rpartition("/")[2])
    assert ranks.keys() == {1, 2} and (ranks[ended["seat"]] == 1) == has_won
    missed = await delivery(lambda each: each.attempt_count >= 2)
    assert missed.state == "pending"
    await expect(coins).to_have_text("0")

    reward = "100" if has_won else "10"
    async with app(token_seconds=600):
        await delivery(lambda each: each.state == "delivered")
        await expect(coins).to_have_text(reward)
    async with app(token_seconds=600):
        await owner.call(ResendDeliveryRequest(delivery_id=missed.id))
        await delivery(lambda each: [one.status for one in each.attempts].count(204) >= 2)
        await user.press("back.app")
        await expect(user.tab.locator("iframe")).to_have_count(0)
        await user.tab.reload()
        await expect(coins).to_have_text(reward)
        unsigned = await user.tab.evaluate(
            "fetch('/webhook', { method: 'POST', body: '{}' }).then(({ status }) => status)"
        )
        assert unsigned == 401


@pytest.mark.timeout(300)
async def test_the_script_starts_it_all_and_a_second_run_returns_to_the_game(chromium, tmp_path):
    ports = dict(zip(("APP_PORT", "PAGE_PORT", "ADMIN_PORT"), free_ports(3), strict=True))
    environment = os.environ | {"APP_DATA": str(tmp_path)} | {k: str(v) for k, v in ports.items()}
    tab, rooms = await new_tab(chromium, locale="ko"), set()
    frame = tab.frame_locator("iframe")

    for is_first in (True, False):
        async with running([APP / "run.sh"], ports["APP_PORT"], env=environment):
            await tab.goto(f"http://localhost:{ports['APP_PORT']}")
            if is_first:
                await tab.get_by_label("이름").fill("민아")
                await tab.get_by_role("button", name="가입하기").click()
            await tab.get_by_role("button", name="여행 한 판 하기").click()
            await expect(frame.locator(".seat").first).to_contain_text("민아")
            assert (await tab.frames[1].title()).endswith("Example Club")
            rooms.add(tab.frames[1].url)
    assert len(rooms) == 1
