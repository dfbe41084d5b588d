"""A browser that is alone with a bot."""

from tests.page.browser_user import SMALL_PHONE
from tests.page.unhurried import start_unhurried

from roundtrip.v1.table_pb2 import PHASE_PAUSED


async def play_a_bot(stack, open_browser, connect, **browser):
    """The user, and a spectator's client."""
    user = await open_browser(stack, size=SMALL_PHONE, **browser)
    for key in ("home.create", "bot.easy"):
        await user.press(key)
    await start_unhurried(user)
    await user.wait_for_table()
    return user, await connect(stack, room_id=user.page.url.rpartition("/")[2])


def is_paused(update):
    return update.table.phase == PHASE_PAUSED and update.table.pause_left_ms
