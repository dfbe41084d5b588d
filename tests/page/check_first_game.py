"""What a newcomer meets: the lessons, the pause, a lost connection, and the reason for a win."""

import re

import pytest
from playwright.async_api import expect
from tests.page import scripted_game
from tests.page.browser_user import SMALL_PHONE
from tests.page.scripted_game import USER, asked, start_game

from roundtrip.client import has_ended
from roundtrip.v1.table_pb2 import PHASE_PAUSED, PHASE_RUNNING


@pytest.fixture(scope="module")
def stack(stack_factory, tmp_path_factory):
    folder = tmp_path_factory.mktemp("boards")
    scripted_game.write_boards(folder)
    with stack_factory(boards_dir=folder) as running:
        yield running


async def play_a_bot(stack, open_browser, connect, **browser):
    """The user, and a spectator's client."""
    user = await open_browser(stack, size=SMALL_PHONE, **browser)
    for key in ("home.create", "bot.easy", "lobby.start"):
        await user.press(key)
    await user.wait_for_table()
    return user, await connect(stack, room_id=user.page.url.rpartition("/")[2])


def is_paused(update):
    return update.table.phase == PHASE_PAUSED and update.table.pause_left_ms


def is_running(update):
    return update.table.phase == PHASE_RUNNING


async def test_lessons_pause_a_game_against_bots_and_come_once(stack, open_browser, connect):
    user, spectator = await play_a_bot(stack, open_browser, connect, tips=True)
    await expect(user.page.locator(".how-to-win")).to_contain_text("after 20 minutes")
    await spectator.wait_for_update(is_paused)
    bot = user.page.locator(".seat", has=user.page.locator(".tag.bot"))
    assert await bot.locator(".name").inner_text() in user.texts["bot.names"].split(", ")
    await user.check_screen()
    await user.press("tip.start")
    await user.press("travel.move.roll")

    # The first roll reaches a city: one that is for sale, or the bot's.
    tips = "|".join(re.escape(user.texts[f"tip.travel.{topic}"]) for topic in ("buy", "toll"))
    await expect(user.page.locator(".lesson")).to_have_text(re.compile(tips))
    await spectator.wait_for_update(is_paused)
    await user.check_screen()
    await user.press("tips.off")
    await spectator.wait_for_update(is_running)
    await user.page.reload()
    await expect(user.answers()).to_be_visible()
    await expect(user.page.locator(".how-to-win, .lesson")).to_have_count(0)


async def test_with_people_the_lessons_leave_the_game_playable(stack, open_browser, connect):
    # The dice decide when a toll is paid, and its tip would take another's place.
    script = """try { localStorage["roundtrip.tips-seen"] ??= '["travel.toll"]' } catch {}"""
    game = await start_game(stack, open_browser, connect, "travel", tips=True, script=script)
    user = game.user
    tip = user.page.locator(".tip")
    await user.press("tip.start")
    await expect(user.button("pause")).to_have_count(0)
    for kind in ("buy", "build", "debt"):
        if kind == "debt":
            await game.skip_to(
                lambda it: len(scripted_game.cities(it)) == 2 and asked("roll")(it),
                scripted_game.buy_two_cities,
            )
            await game.give_away_cash(USER, scripted_game.RIVAL)
        await game.skip_to(asked(kind), scripted_game.buy_two_cities)
        if kind == "debt":
            await expect(tip).to_contain_text("Tap any square")
            await user.press("tip.done")
        await expect(tip).to_contain_text(user.texts[f"tip.travel.{kind}"])
        await expect(user.answers(kind)).to_be_visible()
        assert is_running(game.update)
    await user.check_screen()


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
    assert spectator.state.update.table.time_ms == paused.table.time_ms
    await user.check_screen()
    await user.press("pause.end")
    await expect(user.answers("roll")).to_be_visible()

    elsewhere = await connect(stack, token=await user.token())
    await elsewhere.wait_for_update()
    await elsewhere.leave()
    await expect(user.text("closed.abandoned")).to_be_visible()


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


async def test_a_win_by_five_routes_is_explained_and_added_up(stack, open_browser, connect):
    options = {"victory": "five-routes"}
    game = await start_game(stack, open_browser, connect, "highway", options=options)
    await game.skip_to(winning_choices, lambda it: max(it.own.choices, key=spending).move)
    client = game.clients[USER]
    await client.choose(winning_choices(client.state.update)[0])
    last = await client.wait_for_update(has_ended)
    winner, second = last.table.result.standings
    assert (winner.seat, winner.cash < second.cash) == (USER, True)

    result = game.user.page.locator(".result")
    await expect(result.locator("header")).to_contain_text("completed five routes")
    row = result.locator(".standings li").first
    await expect(row.locator("dt")).to_have_text(
        ["Cash", "Land (deeds)", "Buildings (chips)", "Net worth"]
    )
    land = 300 * winner.holdings
    amounts = (winner.cash, land, winner.worth - winner.cash - land, winner.worth)
    await expect(row.locator("dd")).to_have_text([f"₩{each * 1000:,}" for each in amounts])
    await game.user.check_screen()


def winning_choices(update):
    return [choice for choice in update.own.choices if choice.preview.highway.winner == USER]


def spending(choice):
    return choice.cost, not choice.proceeds


async def test_the_clocks_stop_while_the_connection_is_lost(stack, open_browser, connect):
    game = await start_game(stack, open_browser, connect, "travel")
    await game.skip_to(asked("roll"))
    page = game.user.page
    held, clocks = page.locator(".held-seat"), page.locator(".countdowns, .game-clock")
    async with stack.down("gateway"):
        await expect(held).to_have_text(re.compile(r"Your seat is held for (1:00|0:5\d)"))
        stopped = await clocks.all_inner_texts()
        for _ in range(2):
            await expect(held).not_to_have_text(await held.inner_text())
        assert await clocks.all_inner_texts() == stopped
    await expect(held).to_be_hidden()
    await expect(page.locator(".countdowns")).not_to_have_text(stopped[1], use_inner_text=True)
