import re

from playwright.async_api import expect
from tests.page.travel_game import USER_SEAT, rolls_of, start_travel_game
from tests.page.unhurried import start_unhurried


async def test_a_tap_outlasts_its_gateway_and_counts_once(start_stack, open_browser, connect):
    stack = start_stack()
    game = await start_travel_game(stack, open_browser, connect)
    user = game.user
    async with stack.down("gateway"):
        await expect(user.text("reconnecting")).to_be_visible()
        await user.press("travel.move.roll")
        await expect(user.button("travel.move.roll")).to_have_attribute("aria-busy", "true")
        await user.button("travel.move.roll").dispatch_event("click")
    await expect(user.text("reconnecting")).to_be_hidden()
    await expect(user.answers("roll")).to_be_hidden()
    updates = await game.opponent.get_history(game.update.room_id)
    events = [event for update in updates for event in update.events]
    assert sum(event.answered.seat == USER_SEAT for event in events) == 1
    assert await rolls_of(USER_SEAT, game.opponent) == 1


async def test_an_outdated_page_reloads_into_its_seat(stack, open_browser, connect):
    user = (await start_travel_game(stack, open_browser, connect)).user
    page = user.page
    await page.evaluate("document.querySelector('[name=page-version]').content = 'older'")
    async with page.expect_event("load"):
        await page.evaluate("dispatchEvent(new Event('online'))")
    await expect(user.answers("roll")).to_be_visible()


async def test_a_player_who_was_away_comes_back(shared_stack, open_browser):
    user = await open_browser(shared_stack(time_scale=20))
    for key in ("home.create", "bot.easy", "lobby.start"):
        await user.press(key)
    await expect(user.text("away.notice")).to_be_visible()
    await user.press("away.resume")
    await expect(user.page.get_by_role("log").first).to_contain_text("is back")


async def test_a_hint_marks_a_choice(stack, open_browser):
    user = await open_browser(stack)
    for key in ("home.create", "bot.easy"):
        await user.press(key)
    await start_unhurried(user)
    await user.press("hint")
    await expect(user.page.locator(".hinted")).to_have_text(re.compile("Roll"))
    await expect(user.page.locator(".prompt")).to_contain_text("Hint: Roll")
