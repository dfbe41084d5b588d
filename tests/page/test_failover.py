from playwright.async_api import expect
from tests.page.duel import RIVAL, is_visitors_roll, start_duel


async def test_the_page_says_reconnecting_until_it_shows_the_missed_move(
    start_stack, visit, connect
):
    stack = start_stack(replicas=2)
    duel = await start_duel(stack, visit, connect)
    visitor = duel.visitor
    await duel.play_until(lambda update: update.table.prompt.seat == RIVAL)
    await expect(visitor.answers("roll")).to_be_hidden()

    # The page knows only the first gateway. The others move on to the second.
    async with stack.down("gateway"):
        await expect(visitor.text("reconnecting")).to_be_visible()
        await duel.play_until(is_visitors_roll)
        await expect(visitor.text("reconnecting")).to_be_visible()
        await expect(visitor.answers("roll")).to_be_hidden()

    await expect(visitor.text("reconnecting")).to_be_hidden()
    await expect(visitor.answers("roll")).to_be_visible()
