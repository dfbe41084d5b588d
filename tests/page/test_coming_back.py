import re

from playwright.async_api import expect
from tests.page.duel import VISITOR, rolls_of, start_duel


async def test_a_tap_outlasts_its_gateway_and_counts_once(start_stack, visit, connect):
    stack = start_stack()
    duel = await start_duel(stack, visit, connect)
    visitor = duel.visitor
    async with stack.down("gateway"):
        await expect(visitor.text("reconnecting")).to_be_visible()
        await visitor.press("travel.move.roll")
        await expect(visitor.button("travel.move.roll")).to_have_attribute("aria-busy", "true")
        await visitor.button("travel.move.roll").dispatch_event("click")
    await expect(visitor.text("reconnecting")).to_be_hidden()
    await expect(visitor.answers("roll")).to_be_hidden()
    updates = await duel.rival.get_history(duel.update.room_id)
    events = [event for update in updates for event in update.events]
    assert sum(event.answered.seat == VISITOR for event in events) == 1
    assert await rolls_of(VISITOR, duel.rival) == 1


async def test_an_outdated_page_reloads_into_its_seat(stack, visit, connect):
    visitor = (await start_duel(stack, visit, connect)).visitor
    page = visitor.page
    await page.evaluate("document.querySelector('[name=page-version]').content = 'older'")
    async with page.expect_event("load"):
        await page.evaluate("dispatchEvent(new Event('online'))")
    await expect(visitor.answers("roll")).to_be_visible()


async def test_a_player_who_was_away_comes_back(shared_stack, visit):
    visitor = await visit(shared_stack(time_scale=20))
    for key in ("home.create", "bot.easy", "lobby.start"):
        await visitor.press(key)
    await expect(visitor.text("away.notice")).to_be_visible()
    await visitor.press("away.resume")
    await expect(visitor.page.get_by_role("log").first).to_contain_text("is back")


async def test_a_hint_marks_a_choice(stack, visit):
    visitor = await visit(stack)
    for key in ("home.create", "bot.easy", "lobby.start"):
        await visitor.press(key)
    await visitor.press("hint")
    await expect(visitor.page.locator(".hinted")).to_have_text(re.compile("Roll"))
    await expect(visitor.page.locator(".prompt")).to_contain_text("Hint: Roll")
