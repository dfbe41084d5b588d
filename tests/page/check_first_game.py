"""What a newcomer meets: the lessons, and the reason for a win."""

import re

import pytest
from playwright.async_api import expect
from tests.page import scripted_game
from tests.page.bot_game import is_paused, play_a_bot
from tests.page.scripted_game import USER, asked, start_game
from tests.page.travel_game import is_running

from roundtrip.client import has_ended


@pytest.fixture(scope="module")
def stack(stack_factory, tmp_path_factory):
    folder = tmp_path_factory.mktemp("boards")
    scripted_game.write_boards(folder)
    with stack_factory(boards_dir=folder) as running:
        yield running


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
                scripted_game.has_two_cities("roll"),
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
