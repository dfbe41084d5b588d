from playwright.async_api import expect
from tests.page.travel_game import OPPONENT_SEAT, is_users_roll, start_travel_game


async def test_the_page_says_reconnecting_until_it_shows_the_missed_move(
    start_stack, open_browser, connect
):
    stack = start_stack(replicas=2)
    game = await start_travel_game(stack, open_browser, connect)
    user = game.user
    await game.play_until(lambda update: update.table.prompt.seat == OPPONENT_SEAT)
    await expect(user.answers("roll")).to_be_hidden()

    # The page knows only the first gateway. The others move on to the second.
    async with stack.down("gateway"):
        await expect(user.text("reconnecting")).to_be_visible()
        await game.play_until(is_users_roll)
        await expect(user.text("reconnecting")).to_be_visible()
        await expect(user.answers("roll")).to_be_hidden()

    await expect(user.text("reconnecting")).to_be_hidden()
    await expect(user.answers("roll")).to_be_visible()
