import re

from playwright.async_api import expect
from tests.page.duel import RIVAL, VISITOR, rolls_of, start_duel
from tests.page.visitor import DESK, MESSENGER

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


async def test_countdowns_ignore_the_browsers_clock(stack, visit, connect):
    duel = await start_duel(stack, visit, connect, script=WRONG_CLOCK)
    page, watcher = duel.visitor.page, await connect(stack)
    countdown = page.get_by_label(duel.visitor.words["clock.prompt"])

    async def seconds_left():
        watcher.unfollow()
        return (await watcher.follow(duel.update.room_id)).table.prompt.left_ms / 1000

    for skew in (300_000, -300_000):
        await page.evaluate(f"skew = {skew}")
        before = await seconds_left()
        await expect(countdown).not_to_have_text(await countdown.inner_text())
        shown = int((await countdown.inner_text()).removesuffix("s"))
        assert await seconds_left() - 1 <= shown <= before + 1


async def test_a_hidden_tab_jumps_to_now(stack, visit, connect):
    duel = await start_duel(stack, visit, connect)
    page, first_round = duel.visitor.page, duel.update.table.round
    await page.evaluate(SET_HIDDEN, True)
    await duel.play_until(lambda update: update.table.prompt.seat == RIVAL)
    await expect(page).to_have_title("Roundtrip")
    await duel.play_until(
        lambda update: (
            update.table.round >= first_round + 3
            and (update.table.prompt.seat, update.table.prompt.kind) == (VISITOR, "roll")
        )
    )
    # Whatever comes on the stream after this has come after the last move.
    await duel.rival.say("Your go")
    await expect(page.locator(".chat-holder .badge")).to_have_text("1")
    await expect(page).to_have_title(re.compile("Your turn"))

    await page.evaluate(SET_HIDDEN, False)
    assert await page.evaluate(PIECES) == [each.square for each in duel.update.game.travel.players]
    assert await duel.visitor.answers("roll").is_visible()
    prompt = duel.update.table.prompt.id
    await duel.visitor.press("travel.move.roll")
    rolled = await duel.rival.wait_for_update(lambda update: update.table.prompt.id != prompt)
    assert rolled.events[0].answered.seat == VISITOR


async def test_enter_in_mid_syllable_sends_one_whole_line(stack, visit, connect):
    duel = await start_duel(stack, visit, connect, language="ko", size=MESSENGER)
    visitor, page = duel.visitor, duel.visitor.page
    await visitor.press("chat")
    box = page.get_by_label(visitor.words["chat.message"])
    await box.click()
    keyboard = await page.context.new_cdp_session(page)

    async def compose(syllable):
        composition = {"text": syllable, "selectionStart": 1, "selectionEnd": 1}
        await keyboard.send("Input.imeSetComposition", composition)

    # On a Mac the same Enter comes again once the syllable is done; on Windows it need not.
    for count, comes_again in enumerate((True, False), 1):
        await page.keyboard.insert_text("안")
        await compose("녀")
        await duel.play_until(lambda update, was=duel.update: update.number > was.number)
        await duel.rival.say(f"line {count}")
        await expect(visitor.chat_lines().last).to_have_text(f"line {count}")
        await compose("녕")
        enter = {"key": "Process", "code": "Enter", "windowsVirtualKeyCode": 229}
        await keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", **enter})
        await keyboard.send("Input.insertText", {"text": "녕"})
        if comes_again:
            await page.keyboard.press("Enter")
        await expect(visitor.chat_lines().last).to_have_text("안녕")
        await expect(box).to_have_value("")
    await visitor.say("끝")
    await expect(visitor.chat_lines()).to_have_text(["line 1", "안녕", "line 2", "안녕", "끝"])

    # A phone's keyboard takes the lower half of the window.
    await page.set_viewport_size({"width": 360, "height": 260})
    await expect(box).to_be_in_viewport(ratio=1)


async def test_the_table_fits_a_small_phone_and_is_accessible(stack, visit, connect):
    duel = await start_duel(stack, visit, connect, size=MESSENGER, language="ko")
    visitor, page = duel.visitor, duel.visitor.page
    for part in (".board-area", ".prompt", ".sheet-tabs"):
        await expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert await page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    await page.get_by_role("button", name=re.compile("^서울")).click()
    tolls = ["3만원", "6만원", "12만원", "21만원"]
    await expect(page.locator(".tolls .short")).to_have_text(tolls)
    await visitor.check_screen()
    await visitor.press("close")
    for key in ("sheet.trades", "sheet.history", "chat"):
        await visitor.press(key)
        await visitor.check_screen()
    await page.set_viewport_size(DESK)
    await visitor.press("sheet.assets")
    await visitor.check_screen()


async def test_the_keyboard_alone_plays_and_reads_the_board(stack, visit, connect):
    duel = await start_duel(stack, visit, connect, size=DESK)
    visitor, page = duel.visitor, duel.visitor.page
    await expect(visitor.button("travel.move.roll")).to_be_focused()
    for key in ("Shift+Tab", "ArrowRight", "Enter"):
        await page.keyboard.press(key)
    await expect(page.locator(".square-card h2")).to_contain_text("Bangkok")
    await page.keyboard.press("Escape")
    await expect(page.locator(".square-card")).to_be_hidden()
    for key in ("Tab", "Enter"):
        await page.keyboard.press(key)
    await expect(page.get_by_role("log").first).to_contain_text(re.compile("P2 .* rolled"))
    assert await rolls_of(VISITOR, duel.rival) == 1


async def test_offers_are_declined_and_cancelled_and_a_player_is_muted(stack, visit, connect):
    duel = await start_duel(stack, visit, connect)
    visitor, page, rival = duel.visitor, duel.visitor.page, duel.rival
    demand = {"offer": {"receiver": VISITOR, "terms": {"take_cash": 75}}}
    await rival.move(Move(travel=demand), aside=True)
    await expect(page.locator(".offer")).to_contain_text("You give₩75,000")
    await visitor.press("travel.move.decline")
    await rival.wait_for_update(lambda update: not update.own.game.travel.offer.id)

    await visitor.press("sheet.trades")
    await visitor.press("trade.more")
    await visitor.press("travel.move.offer")
    await rival.wait_for_update(lambda update: update.own.game.travel.offer.terms.give_cash == 10)
    await visitor.press("travel.move.cancel")
    await rival.wait_for_update(lambda update: not update.own.game.travel.offer.id)

    await rival.say(EMOTICON_CLAP)
    await visitor.press("chat")
    await expect(visitor.chat_lines()).to_have_text(["👏 Well played"])
    await visitor.press("chat.muting")
    await page.get_by_role("button", name=re.compile("Mute.*Rival")).click()
    await rival.say("Hello?")
    await visitor.say("Peace")
    await expect(visitor.chat_lines()).to_have_text(["Peace"])


async def test_leaving_asks_first(stack, visit, connect):
    duel = await start_duel(stack, visit, connect)
    visitor = duel.visitor
    await duel.rival.disconnect()
    hold = visitor.page.locator(".seat").first.get_by_role("timer")
    await expect(hold).to_have_text(re.compile(r"1:00|0:[3-5]\d"))
    await duel.rival.connect()
    await expect(hold).to_be_hidden()

    for key in ("menu", "leave.game", "leave.stay", "menu", "leave.game"):
        await visitor.press(key)
    await visitor.check_screen()
    assert duel.update.table.seats[VISITOR - 1].control != CONTROL_BOT
    await visitor.press("leave")
    await expect(visitor.button("home.create")).to_be_visible()
    await duel.rival.wait_for_update(lambda u: u.table.seats[VISITOR - 1].control == CONTROL_BOT)
    await visitor.open(f"/watch/{duel.update.room_id}")
    await expect(visitor.text("seat.lost")).to_be_visible()
