import re

from playwright.async_api import expect
from tests.page.browser_user import DESKTOP, SMALL_PHONE
from tests.page.travel_game import OPPONENT_SEAT, USER_SEAT, rolls_of, start_travel_game

from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.gateway_pb2 import EMOTICON_CLAP
from roundtrip.v1.table_pb2 import CONTROL_BOT

WRONG_CLOCK = """{
    const Real = Date;
    window.skew = 300000;
    window.Date = class extends Real {
        constructor(...given) { super(...(given.length ? given : [Real.now() + skew])); }
        static now() { return Real.now() + skew; }
    };
}"""
# A tab under a test's control is never hidden of itself.
SET_HIDDEN = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""
PIECES = "[...document.querySelectorAll('.piece')].map((piece) => +piece.dataset.square)"


async def test_countdowns_ignore_the_browsers_clock(stack, open_browser, connect):
    game = await start_travel_game(stack, open_browser, connect, script=WRONG_CLOCK)
    page, watcher = game.user.page, await connect(stack)
    countdown = page.get_by_label(game.user.texts["clock.prompt"])

    async def seconds_left():
        watcher.unfollow()
        return (await watcher.follow(game.update.room_id)).table.prompt.left_ms / 1000

    for skew in (300_000, -300_000):
        await page.evaluate(f"skew = {skew}")
        before = await seconds_left()
        await expect(countdown).not_to_have_text(await countdown.inner_text())
        shown = int((await countdown.inner_text()).removesuffix("s"))
        assert await seconds_left() - 1 <= shown <= before + 1


async def test_a_hidden_tab_jumps_to_now(stack, open_browser, connect):
    game = await start_travel_game(stack, open_browser, connect)
    page, first_round = game.user.page, game.update.table.round
    await page.evaluate(SET_HIDDEN, True)
    await game.play_until(lambda update: update.table.prompt.seat == OPPONENT_SEAT)
    await expect(page).to_have_title("Roundtrip")
    await game.play_until(
        lambda update: (
            update.table.round >= first_round + 3
            and (update.table.prompt.seat, update.table.prompt.kind) == (USER_SEAT, "roll")
        )
    )
    # Whatever comes on the stream after this has come after the last move.
    await game.opponent.say("Your go")
    await expect(page.locator(".chat-container .badge")).to_have_text("1")
    await expect(page).to_have_title(re.compile("Your turn"))

    await page.evaluate(SET_HIDDEN, False)
    assert await page.evaluate(PIECES) == [each.square for each in game.update.game.travel.players]
    assert await game.user.answers("roll").is_visible()
    prompt = game.update.table.prompt.id
    await game.user.press("travel.move.roll")
    rolled = await game.opponent.wait_for_update(lambda update: update.table.prompt.id != prompt)
    assert rolled.events[0].answered.seat == USER_SEAT


async def test_enter_in_mid_syllable_sends_one_whole_line(stack, open_browser, connect):
    game = await start_travel_game(stack, open_browser, connect, language="ko", size=SMALL_PHONE)
    user, page = game.user, game.user.page
    await user.press("chat")
    box = page.get_by_label(user.texts["chat.message"])
    await box.click()
    keyboard = await page.context.new_cdp_session(page)

    async def compose(syllable):
        composition = {"text": syllable, "selectionStart": 1, "selectionEnd": 1}
        await keyboard.send("Input.imeSetComposition", composition)

    # On a Mac the same Enter comes again once the syllable is done; on Windows it need not.
    for count, comes_again in enumerate((True, False), 1):
        await page.keyboard.insert_text("안")
        await compose("녀")
        await game.play_until(lambda update, was=game.update: update.number > was.number)
        await game.opponent.say(f"line {count}")
        await expect(user.chat_lines().last).to_have_text(f"line {count}")
        await compose("녕")
        enter = {"key": "Process", "code": "Enter", "windowsVirtualKeyCode": 229}
        await keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", **enter})
        await keyboard.send("Input.insertText", {"text": "녕"})
        if comes_again:
            await page.keyboard.press("Enter")
        await expect(user.chat_lines().last).to_have_text("안녕")
        await expect(box).to_have_value("")
    await user.say("끝")
    await expect(user.chat_lines()).to_have_text(["line 1", "안녕", "line 2", "안녕", "끝"])

    # A phone's keyboard takes the lower half of the window.
    await page.set_viewport_size({"width": 360, "height": 260})
    await expect(box).to_be_in_viewport(ratio=1)


async def test_the_table_fits_a_small_phone_and_is_accessible(stack, open_browser, connect):
    game = await start_travel_game(stack, open_browser, connect, size=SMALL_PHONE, language="ko")
    user, page = game.user, game.user.page
    for part in (".board-area", ".prompt", ".sheet-tabs"):
        await expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert await page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    await page.get_by_role("button", name=re.compile("^서울")).click()
    tolls = ["3만원", "6만원", "12만원", "21만원"]
    await expect(page.locator(".tolls .short")).to_have_text(tolls)
    await user.check_screen()
    await user.press("close")
    for key in ("sheet.trades", "sheet.history", "chat"):
        await user.press(key)
        await user.check_screen()
    await page.set_viewport_size(DESKTOP)
    await user.press("sheet.assets")
    await user.check_screen()


async def test_the_keyboard_alone_plays_and_reads_the_board(stack, open_browser, connect):
    game = await start_travel_game(stack, open_browser, connect, size=DESKTOP)
    user, page = game.user, game.user.page
    await expect(user.button("travel.move.roll")).to_be_focused()
    for key in ("Shift+Tab", "ArrowRight", "Enter"):
        await page.keyboard.press(key)
    await expect(page.locator(".square-card h2")).to_contain_text("Bangkok")
    await page.keyboard.press("Escape")
    await expect(page.locator(".square-card")).to_be_hidden()
    for key in ("Tab", "Enter"):
        await page.keyboard.press(key)
    await expect(page.get_by_role("log").first).to_contain_text(re.compile("P2 .* rolled"))
    assert await rolls_of(USER_SEAT, game.opponent) == 1


async def test_offers_are_declined_and_cancelled_and_a_player_is_muted(
    stack, open_browser, connect
):
    game = await start_travel_game(stack, open_browser, connect)
    user, page, opponent = game.user, game.user.page, game.opponent
    demand = {"offer": {"receiver": USER_SEAT, "terms": {"take_cash": 75}}}
    await opponent.move(Move(travel=demand), aside=True)
    await expect(page.locator(".offer")).to_contain_text("You give₩75,000")
    await user.press("travel.move.decline")
    await opponent.wait_for_update(lambda update: not update.own.game.travel.offer.id)

    await user.press("sheet.trades")
    await user.press("trade.more")
    await user.press("travel.move.offer")
    await opponent.wait_for_update(
        lambda update: update.own.game.travel.offer.terms.give_cash == 10
    )
    await user.press("travel.move.cancel")
    await opponent.wait_for_update(lambda update: not update.own.game.travel.offer.id)

    await opponent.say(EMOTICON_CLAP)
    await user.press("chat")
    await expect(user.chat_lines()).to_have_text(["👏 Well played"])
    await user.press("chat.muting")
    await page.get_by_role("button", name=re.compile("Mute.*Rival")).click()
    await opponent.say("Hello?")
    await user.say("Peace")
    await expect(user.chat_lines()).to_have_text(["Peace"])


async def test_leaving_asks_first(stack, open_browser, connect):
    game = await start_travel_game(stack, open_browser, connect)
    user = game.user
    await game.opponent.disconnect()
    hold = user.page.locator(".seat").first.get_by_role("timer")
    await expect(hold).to_have_text(re.compile(r"1:00|0:[3-5]\d"))
    await game.opponent.connect()
    await expect(hold).to_be_hidden()

    for key in ("menu", "leave.game", "leave.stay", "menu", "leave.game"):
        await user.press(key)
    await user.check_screen()
    assert game.update.table.seats[USER_SEAT - 1].control != CONTROL_BOT
    await user.press("leave")
    await expect(user.button("home.create")).to_be_visible()
    await game.opponent.wait_for_update(
        lambda u: u.table.seats[USER_SEAT - 1].control == CONTROL_BOT
    )
    await user.open(f"/watch/{game.update.room_id}")
    await expect(user.text("seat.lost")).to_be_visible()
