"""A player who is not at the table: pauses, other screens, lost connections and holds."""

import asyncio
import re
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect
from tests.fixtures.stacks import eventually
from tests.page.bot_game import is_paused, play_a_bot
from tests.page.browser_user import SMALL_PHONE, signed_in_as
from tests.page.scripted_game import RIVAL, USER, asked, default, start_game, write_boards
from tests.page.travel_game import is_running

from roundtrip.client import has_ended
from roundtrip.tools.chaos.proxy import Condition, Proxy
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import BOT_LEVEL_EASY

NOTE_FIRST_CLOSE = """const close = WebSocket.prototype.close;
WebSocket.prototype.close = function () {
    window.wasToldBeforeClose ??= !!document.querySelector(".held-seat");
    close.call(this);
}"""


@pytest.fixture(scope="module")
def stack(stack_factory, tmp_path_factory):
    folder = tmp_path_factory.mktemp("boards")
    write_boards(folder)
    with stack_factory(boards_dir=folder, commands_per_minute=60_000) as running:
        yield running


async def test_the_button_and_the_rules_pause_a_game_against_bots(stack, open_browser, connect):
    user, spectator = await play_a_bot(stack, open_browser, connect)
    for key in ("menu", "rules"):
        await user.press(key)
    await spectator.wait_for_update(is_paused)
    await expect(user.text("pause.on")).to_be_visible()
    await user.press("back.game")
    await spectator.wait_for_update(is_running)

    # A pause by the button outlasts the rules, and a closed page.
    await user.press("pause")
    paused = await spectator.wait_for_update(is_paused)
    for key in ("menu", "rules", "back.game"):
        await user.press(key)
    await user.page.goto("about:blank")
    gone = await spectator.wait_for_update(lambda update: not update.table.seats[0].connected)
    assert gone.table.seats[0].hold_left_ms > 29 * 60_000
    await user.open("/")
    await expect(user.text("pause.on")).to_be_visible()
    for key in ("menu", "rules", "back.game"):
        await user.press(key)
    await expect(user.page.locator(".prompt")).to_contain_text("It goes on by itself")
    assert is_paused(spectator.state.update)
    assert spectator.state.update.table.time_ms == paused.table.time_ms
    await user.check_screen()
    await user.press("pause.end")
    await expect(user.answers("roll")).to_be_visible()

    elsewhere = await connect(stack, token=await user.token())
    await elsewhere.wait_for_update()
    await elsewhere.leave()
    await expect(user.text("closed.abandoned")).to_be_visible()


async def test_a_phone_that_is_put_away_pauses_its_game(stack, open_browser, connect):
    user, spectator = await play_a_bot(stack, open_browser, connect, has_touch=True)
    await user.set_hidden(True)
    await spectator.wait_for_update(is_paused)
    await user.set_hidden(False)
    await expect(user.text("pause.on")).to_be_visible()
    await user.press("pause.end")
    await spectator.wait_for_update(is_running)


async def test_a_reader_is_told_when_the_pause_has_ended(stack, open_browser, connect):
    user, spectator = await play_a_bot(stack, open_browser, connect, tips=True)
    elsewhere = await connect(stack, token=await user.token())
    await elsewhere.wait_for_update(is_paused)
    await expect(user.text("pause.reading")).to_be_visible()
    await elsewhere.unpause()
    await expect(user.answers("roll")).to_be_visible()
    await user.press("tips.off")

    for key in ("menu", "rules"):
        await user.press(key)
    await elsewhere.wait_for_update(is_paused)
    await elsewhere.unpause()
    await expect(user.page.locator(".off-table")).to_contain_text(user.texts["turn.yours"])
    assert is_running(spectator.state.update)


async def test_a_pause_runs_out_and_another_is_refused(
    stack_factory, open_browser, connect, tmp_path
):
    with stack_factory(data=tmp_path, time_scale=100) as fast:
        client = await connect(fast)
        user = await open_browser(fast, "/leaderboard", script=signed_in_as(client))
        rules = LobbyRules(game="highway", options={"victory": "last-standing"})
        await client.create_lobby(rules, [BOT_LEVEL_EASY] * 3, start=True)
        await client.wait_for_update(lambda update: update.table.seats[0].connected)
        await client.pause()
        await expect(user.text("pause.on")).to_be_visible()
        await client.wait_for_update(is_running)
        await client.disconnect()
        await expect(user.text("pause.on")).to_be_hidden()
        await user.page.context.close()

    with stack_factory(data=tmp_path) as slow:
        user = await open_browser(slow, script=signed_in_as(client))
        await user.press("pause")
        await expect(user.page.locator(".toast")).to_contain_text("its 60 minutes of pause")
        for key in ("menu", "rules"):
            await user.press(key)
        await expect(user.page.locator(".chapter").first).to_be_visible()
        await expect(user.text("pause.on")).to_be_hidden()


async def test_an_invitation_offers_to_leave_a_game_for_it(stack, open_browser, connect):
    user, spectator = await play_a_bot(stack, open_browser, connect)
    host = await connect(stack, nickname="Mina")
    code = (await host.create_lobby(LobbyRules(game="highway"), [BOT_LEVEL_EASY])).lobby.code
    await user.open(f"/r/{code}")
    await expect(user.text("invitation.seated")).to_be_visible()
    await spectator.wait_for_update(is_paused)
    names = await user.page.locator(".invitation .name").all_inner_texts()
    assert names[1] in user.texts["bot.names"].split(", ")
    await user.check_screen()
    for key in ("invitation.leave_and_join", "cancel", "back.game"):
        await user.press(key)
    await spectator.wait_for_update(is_running)

    await user.page.go_back()
    await user.press("invitation.leave_and_join")
    await user.page.locator("dialog .danger").click()
    await expect(user.page.locator(".members .name")).to_have_count(3)
    await expect(user.page.locator(".members .name")).to_contain_text(names)
    await spectator.wait_for_update(has_ended)


async def test_a_lobby_shows_the_hold_that_its_game_will_have(stack, open_browser, connect):
    user = await open_browser(stack, size=SMALL_PHONE)
    hold = user.page.get_by_label(user.texts["lobby.hold"])
    for key in ("home.create", "bot.easy"):
        await user.press(key)
    await expect(hold.locator(":checked")).to_have_text("30 min")
    friend = await connect(stack)
    await friend.join_lobby(await user.page.locator(".code").inner_text())
    await expect(hold.locator(":checked")).to_have_text("1 min")


async def test_with_people_every_screen_calls_the_player_to_a_turn(stack, open_browser, connect):
    game = await start_game(stack, open_browser, connect, "highway")
    user = game.user
    await game.skip_to(asked("roll"))
    await user.press("menu")
    await expect(user.page.get_by_role("dialog")).to_contain_text(user.texts["turn.yours"])
    await user.press("rules")
    call = user.page.locator(".off-table")
    await expect(call).to_contain_text(re.compile(r"Your turn · \d+s"))
    await user.check_screen()
    await user.open("/leaderboard")
    await call.click()
    await expect(user.answers("roll")).to_be_visible()
    assert is_running(game.update)


async def check_that_clocks_stop(page):
    held, clocks = page.locator(".held-seat"), page.locator(".countdowns, .game-clock")
    await expect(held).to_have_text(re.compile(r"Your seat is held for (1:00|0:5\d)"))
    stopped = await clocks.all_inner_texts()
    for _ in range(2):
        await expect(held).not_to_have_text(await held.inner_text())
    assert await clocks.all_inner_texts() == stopped


async def check_that_clocks_run(page):
    await expect(page.locator(".held-seat")).to_be_hidden()
    clock = page.locator(".game-clock")
    await expect(clock).not_to_have_text(await clock.inner_text(), use_inner_text=True)


async def test_the_clocks_stop_when_the_network_goes_silent(stack, open_browser, connect):
    proxy = Proxy(urlsplit(stack.web).port)
    proxied = SimpleNamespace(web=f"http://127.0.0.1:{await proxy.listen()}")

    def open_proxied(_, path, **browser):
        return open_browser(proxied, path, script=NOTE_FIRST_CLOSE, **browser)

    game = await start_game(stack, open_proxied, connect, "travel")
    await game.skip_to(asked("roll"))
    page = game.user.page
    await expect(page.locator(".effects")).to_be_attached()
    proxy.set_condition(Condition(is_silent=True))
    await check_that_clocks_stop(page)
    await eventually(lambda: page.evaluate("'wasToldBeforeClose' in window"))
    assert await page.evaluate("wasToldBeforeClose")
    proxy.set_condition(Condition())
    await check_that_clocks_run(page)
    proxy.close()


async def test_a_bankrupt_player_outstays_the_hold_and_keeps_the_rematch(
    stack, open_browser, connect
):
    game = await start_game(stack, open_browser, connect, "travel", seats=3)
    user = game.user
    await game.skip_to(asked("roll"))
    await game.give_away_cash(USER, RIVAL)
    await game.skip_to(lambda update: update.table.seats[USER - 1].bankrupt)
    await user.page.goto("about:blank")
    await game.clients[USER].disconnect()

    async def take_default():
        mover = game.update.table.prompt.seat
        seen = await game.seen_by(mover, game.update.number)
        await game.seen_by(RIVAL, await game.clients[mover].move(default(seen), seen))

    while not game.update.table.seats[USER - 1].retired or game.update.table.prompt.kind != "roll":
        await asyncio.sleep(2)
        await take_default()
    await game.give_away_cash(3, RIVAL)
    while not has_ended(game.update):
        await take_default()

    await user.open(f"/play/{game.update.room_id}")
    standing = user.page.locator(".standings li").last
    await expect(standing.locator(".name")).to_have_text(game.clients[USER].player.nickname)
    await expect(standing.locator(".tag")).to_have_text([user.texts["you"]])
    await user.press("result.rematch")
    await game.rival.wait_for_place(lambda place: place.rematch_of == game.update.room_id)


async def test_an_outage_stops_the_clocks_and_is_told_once(stack, open_browser, connect):
    game = await start_game(stack, open_browser, connect, "travel")
    await game.skip_to(asked("roll"))
    user = game.user
    async with stack.down("gateway"):
        await check_that_clocks_stop(user.page)
    await check_that_clocks_run(user.page)

    async def recovered_prompts():
        updates = await game.rival.get_history(game.update.room_id)
        return [
            update.table.prompt.id
            for update in updates
            if any(event.HasField("recovered") for event in update.events)
        ]

    while len(prompts := await recovered_prompts()) == len(set(prompts)):
        await stack.kill("engine")
        await check_that_clocks_run(user.page)
    await user.page.reload()
    assert (await user.read_history()).count(user.texts["event.recovered"]) == len(set(prompts))
