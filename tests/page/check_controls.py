"""No tap is lost or doubled, no choice is changed by others, and nothing needed is hidden."""

import re

import pytest
from playwright.async_api import expect
from tests.page.scripted_game import (
    CHIPS,
    RIVAL,
    USER,
    asked,
    build_chips,
    buy_two_cities,
    chips,
    cities,
    has_two_cities,
    start_game,
    write_boards,
)

# The page's timers send the later taps, so that a busy machine cannot delay them past the guard.
TAP_AGAIN = """() => {
    window.presses = new Promise((resolve) => addEventListener("click", (first) => {
        const { clientX, clientY } = first;
        const counting = new AbortController();
        let count = 0;
        const note = ({ target }) => { count += +!!target.closest("button, a, .tappable"); };
        document.addEventListener("click", note, { capture: true, signal: counting.signal });
        const click = () => new MouseEvent("click", { bubbles: true, detail: 1, clientX, clientY });
        const tap = () => document.elementFromPoint(clientX, clientY).dispatchEvent(click());
        setTimeout(tap, 200);
        setTimeout(() => { tap(); counting.abort(); resolve(count); }, 350);
    }, { capture: true, once: true }));
}"""
SMALL_TEXT = """() => [...document.querySelectorAll(".table *")]
    .filter((each) => [...each.childNodes].some((node) => node.data?.trim()))
    .filter((each) => each.offsetWidth > 1 && !each.closest(".sr-only"))
    .filter((each) => parseFloat(getComputedStyle(each).fontSize) < 11)
    .map((each) => each.outerHTML)"""
# Whatever is wholly inside its scrolling parent, and has no panel over its middle.
HIDDEN = """(selector) => [...document.querySelectorAll(selector)].filter((each) => {
    const { x, y, width, height, bottom } = each.getBoundingClientRect();
    const [left, top] = [x + width / 2, y + height / 2];
    const panels = ".chat, .sheet.open, .centre-card, .deed, .upcoming, .bubble:not(.emoticon)";
    return [...document.querySelectorAll(panels)].some((panel) => {
        const box = panel.getBoundingClientRect();
        if (panel.contains(each)) return bottom > box.bottom + 1;
        return box.left < left && left < box.right && box.top < top && top < box.bottom;
    });
}).map((each) => each.outerHTML)"""
NEEDED = ".seat .cash, .piece, .offer-summary, .answers .button"
MOTIONS = pytest.mark.parametrize("motion", ["no-preference", "reduce"])


@pytest.fixture(scope="module")
def scripted_stack(shared_stack, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scripted")
    write_boards(folder)
    return shared_stack(boards_dir=folder, commands_per_minute=60_000)


@pytest.fixture
def start(scripted_stack, open_browser, connect):
    return lambda game, **more: start_game(scripted_stack, open_browser, connect, game, **more)


async def double_tap(game, control, moves=0):
    """One press gets through, and the game takes this many moves."""
    page, number = game.user.page, game.update.number
    await page.evaluate(TAP_AGAIN)
    await (game.user.button(control) if isinstance(control, str) else control).click()
    assert await page.evaluate("presses") == 1
    await expect(page.locator("[aria-busy=true]")).to_have_count(0)
    assert (await game.seen_by(RIVAL, number + moves)).number == number + moves


async def check_table(user):
    await expect(user.page.locator("[data-settling]")).to_have_count(0)
    await user.check_screen()
    assert await user.page.evaluate(SMALL_TEXT) == []
    assert await user.page.evaluate(HIDDEN, NEEDED) == []


def levels(update):
    return {city.square: city.level for city in update.game.travel.cities}


def deeds(update):
    return list(update.game.highway.owners).count(USER)


@MOTIONS
async def test_a_double_tap_is_one_action_in_travel(start, motion):
    game = await start("travel")
    user, page = game.user, game.user.page
    await page.emulate_media(reduced_motion=motion)
    await game.skip_to(asked("buy"))
    await double_tap(game, "travel.move.buy", 1)
    await double_tap(game, "travel.build.3", 1)
    (city,) = cities(game.update)

    await game.skip_to(asked("roll"))
    await double_tap(game, page.locator(".square").nth(city))
    await double_tap(game, page.locator(".square-card .choice"))
    await expect(page.get_by_role("dialog")).to_contain_text("Sell the hotel")
    await double_tap(game, page.locator("dialog .danger"), 1)
    assert levels(game.update) == {city: 2}
    await game.offer(RIVAL, USER, give_cash=5)
    await double_tap(game, "sheet.trades")
    await double_tap(game, page.locator(".sheet .offer .primary"), 1)
    await user.button("trade.more").first.dblclick()
    await expect(page.locator(".trade-side legend b").first).to_have_text("₩20,000")
    await double_tap(game, "travel.move.offer", 1)
    await game.reply(RIVAL, "decline", game.update.own.game.travel.offer.id)
    await double_tap(game, "travel.move.roll", 1)
    await double_tap(game, "travel.skip.buy", 1)
    await double_tap(game, "chat")
    await double_tap(game, page.locator(".emoticons button").first)
    await expect(user.chat_lines()).to_have_count(1)
    await double_tap(game, "menu")
    await expect(page.get_by_role("dialog")).to_be_visible()


@MOTIONS
async def test_a_double_tap_is_one_action_in_highway(start, motion):
    game = await start("highway", options={"salary": "claim"})
    user, page = game.user, game.user.page
    await page.emulate_media(reduced_motion=motion)
    await game.skip_to(asked("buy"))
    await double_tap(game, "highway.move.buy", 1)
    await double_tap(game, user.answers().get_by_role("button", name="Build 1"), 1)

    def may_claim(update):
        state = update.game.highway
        return asked("buy")(update) and state.unclaimed and not state.doubles

    await game.skip_to(may_claim)
    await double_tap(game, "highway.claim", 1)
    await game.skip_to(lambda update: not may_claim(update))
    await game.skip_to(may_claim)
    await double_tap(game, "highway.skip.buy", 1)
    await double_tap(game, "highway.skip.salary")
    await expect(page.get_by_role("dialog")).to_contain_text("You lose ₩5,000")
    await double_tap(game, "cancel")
    assert asked("salary")(game.update)

    await game.skip_to(lambda update: asked("debt")(update), build_chips)
    await double_tap(game, "highway.move.auto_sell")
    await page.keyboard.press("Escape")
    await double_tap(game, page.locator(".keepable button").first)
    await expect(page.locator(".keepable [aria-pressed=true]")).to_have_count(1)
    await double_tap(game, "highway.keep.all")
    await double_tap(game, "highway.sell")
    await double_tap(game, page.locator("dialog .danger"), 1)


async def test_an_offer_changes_no_choice_and_nothing_hides_it(start):
    game = await start("travel", seats=4)
    user, page = game.user, game.user.page
    update = await game.skip_to(has_two_cities("build"), buy_two_cities)
    other = cities(update)[0]
    await page.locator(".square").nth(other).press("Enter")
    await expect(user.button("travel.build.1")).to_be_focused()
    await game.offer(RIVAL, USER, give_cash=60, take=[cities(update)[1]])
    await expect(page.locator(".offer-summary")).to_contain_text(re.compile("Get ₩60k · Give ."))
    await game.rival.say("Deal?")
    await expect(page.locator(".bubble")).to_be_visible()
    assert await page.evaluate(HIDDEN, NEEDED) == []
    await user.press("chat")
    assert await page.evaluate(HIDDEN, NEEDED) == []
    await page.keyboard.press("Escape")
    await expect(user.button("travel.build.1")).to_be_focused()
    await user.press("travel.build.3")
    await game.rival.wait_for_update(lambda update: levels(update)[other] == 3)

    await expect(page.locator(".centre-card .offer")).to_contain_text("Price ₩100,000")
    await check_table(user)
    await user.press("chat")
    await check_table(user)
    await game.skip_to(lambda u: u.table.prompt.kind == "buy" and u.table.prompt.seat != USER)
    await expect(page.locator(".deciding")).to_contain_text(re.compile("buy .+Price ₩100,000"))


async def test_a_draft_keeps_its_terms_until_it_is_done_with(start):
    game = await start("travel", seats=4)
    user, page = game.user, game.user.page
    amounts, partner = page.locator(".trade-side legend b"), page.locator(".partners button")
    await game.skip_to(has_two_cities("roll"), buy_two_cities)
    await user.press("sheet.trades")
    await expect(page.locator(".purse")).to_contain_text(["Cash ₩80", "Cash ₩"])
    await expect(page.locator(".trade-side .city-chip").first).to_contain_text("Price ₩100k")
    assert await page.locator(".tab-panel").evaluate("(it) => it.scrollHeight <= it.clientHeight")
    await user.press("trade.more")
    await user.press("travel.move.offer")
    offered = await game.rival.wait_for_update(lambda update: update.own.game.travel.offer.id)
    await game.reply(RIVAL, "accept", offered.own.game.travel.offer.id)
    await expect(amounts).to_have_text(["₩0", "₩0"])

    await partner.nth(1).click()
    await page.get_by_role("button", name=user.texts["trade.more"]).last.click()
    offer = await game.offer(3, 4, give_cash=game.update.game.travel.players[2].cash)
    await game.reply(4, "accept", offer)
    await expect(page.locator(".trade-form .warning")).to_contain_text("no longer has ₩10,000")
    await expect(partner.nth(1)).to_have_attribute("aria-pressed", "true")
    await expect(amounts).to_have_text(["₩0", "₩10,000"])
    await user.check_screen()

    await game.skip_to(lambda update: update.table.seats[2].bankrupt)
    await expect(partner).to_have_count(2)
    await expect(amounts).to_have_text(["₩0", "₩0"])


async def test_a_travel_debt_is_settled_by_keyboard(start):
    game = await start("travel", language="ko")
    user, page = game.user, game.user.page
    await game.skip_to(has_two_cities("roll"), buy_two_cities)
    await game.give_away_cash(USER, RIVAL)
    await game.skip_to(asked("debt"))
    await expect(page.locator(".debt h2")).to_have_text("은행에 낼 세금 6만원")
    await check_table(user)
    sales = page.locator(".debt button")
    await sales.first.press("Enter")
    await expect(page.get_by_role("dialog")).to_contain_text("되돌릴 수 없어요")
    await expect(page.locator("dialog[data-settling]")).to_have_count(0)
    await page.locator("dialog .danger").press("Enter")
    await expect(sales).to_have_count(1)
    await expect(sales).to_be_focused()
    await page.keyboard.press("Enter")
    await game.rival.wait_for_update(lambda update: not cities(update))


async def test_highway_labels_its_tolls_and_sells_a_long_route_on_a_small_phone(start):
    game = await start("highway")
    user, page = game.user, game.user.page
    await page.emulate_media(reduced_motion="reduce")
    await game.skip_to(asked("build"), build_chips)
    await expect(page.locator(".new-toll")).to_have_text(["Toll ₩5k", "Toll ₩5k", "Toll ₩10k"])
    await expect(user.answers().locator("small").first).to_have_text("Cost ₩100,000")
    await check_table(user)

    update = await game.skip_to(lambda u: asked("roll")(u) and chips(u) == CHIPS, build_chips)
    await page.locator(".square").nth(list(update.game.highway.owners).index(USER)).click()
    await expect(page.locator(".toll-now")).to_have_text("Toll now ₩20,000 (chips: 12)")
    await expect(page.locator(".toll-table [aria-current=true]")).to_have_text("12₩20k")

    update = await game.skip_to(asked("debt"))
    await expect(page.locator(".keepable button")).to_have_count(CHIPS + 1)
    await check_table(user)
    assert await page.evaluate(HIDDEN, ".keepable button") == []
    await page.get_by_label(user.texts["highway.pick_deed"]).select_option(index=2)
    await user.press("highway.keep.all")
    await user.button("highway.sell").press("Enter")
    await expect(page.locator("dialog[open]:not([data-settling])")).to_be_visible()
    await page.locator("dialog .danger").press("Enter")
    sold = await game.rival.wait_for_update(lambda later: deeds(later) < deeds(update))
    assert asked("debt")(sold)
    assert chips(sold) == CHIPS
    await expect(page.locator(".highway-list option")).to_have_count(deeds(sold) + 1)
    await expect(user.button("highway.sell")).to_be_focused()
    await user.press("highway.sell")
    await game.rival.wait_for_update(lambda later: deeds(later) < deeds(sold))


async def test_the_next_twelve_squares_show_names_tolls_and_odds(start):
    game = await start("highway", options={"salary": "claim"})
    user, page = game.user, game.user.page
    update = await game.skip_to(asked("buy"))
    square = update.game.highway.players[USER - 1].square
    await user.press("highway.move.buy")
    await game.seen_by(RIVAL, update.number + 1)

    def steps(update, seat):
        return (square - update.game.highway.players[seat - 1].square) % 40

    def is_near(seat):
        return lambda update: (
            (update.table.prompt.seat, update.table.prompt.kind) == (seat, "roll")
            and 2 <= steps(update, seat) <= 12
            and update.game.highway.doubles < 2
        )

    def chance(update, seat):
        return f"{round((6 - abs(steps(update, seat) - 7)) / 36 * 100)}%"

    update = await game.skip_to(is_near(RIVAL))
    await expect(page.locator(".deciding")).to_contain_text(f"for you: {chance(update, RIVAL)}")
    update = await game.skip_to(is_near(USER))
    await user.press("upcoming.show")
    rows = page.locator(".upcoming li")
    await expect(rows).to_have_count(12)
    await expect(rows.nth(steps(update, USER) - 1)).to_contain_text(
        re.compile(f"Yours.*{chance(update, USER)}")
    )
    await expect(rows.filter(has_text="Price ₩300k").first).to_be_visible()
    await check_table(user)
    assert await page.evaluate(HIDDEN, ".upcoming li") == []

    await game.skip_to(
        lambda u: asked("salary")(u) or (asked("buy")(u) and u.game.highway.unclaimed)
    )
    await user.button("highway.claim").press("Enter")
    await expect(user.button("highway.claim")).to_be_hidden()
    await expect(page.locator(".prompt:focus-within")).to_be_visible()


async def test_muting_holds_in_every_tab_and_says_so(start):
    game = await start("travel")
    tabs = [game.user, await game.user.new_tab(f"/play/{game.update.room_id}")]
    await game.rival.say("Hello?")
    for tab in tabs:
        await tab.wait_for_table()
        await tab.press("chat")
        await expect(tab.chat_lines()).to_have_text(["Hello?"])
        await tab.press("chat.muting")
    await game.user.page.get_by_role("button", name=re.compile("^Mute.*Rival")).click()
    for tab in tabs:
        await expect(tab.page.get_by_role("button", name=re.compile("^Unmute"))).to_be_visible()
        await expect(tab.page.locator(".chat .lines")).to_have_text(re.compile("Rival.* is muted"))
        await expect(tab.chat_lines()).to_have_count(0)
