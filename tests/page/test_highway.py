import re
from dataclasses import dataclass

from playwright.async_api import expect
from tests.fixtures.crossroads import eager_move
from tests.page.browser_user import DESKTOP, SMALL_PHONE, BrowserUser
from tests.page.first_load import check_first_load
from tests.page.travel_game import OPPONENT_SEAT, USER_SEAT
from tests.page.unhurried import unhurried

from roundtrip.client import Client, has_ended
from roundtrip.v1.table_pb2 import Result

FITS = """() => [".highway-board", ".answers", ".deed"].every((selector) => {
    const part = document.querySelector(selector);
    const { top, left, bottom, right } = part.getBoundingClientRect();
    const isInside = top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
    return isInside && (selector !== ".deed" || part.scrollHeight <= part.clientHeight);
})"""


@dataclass
class HighwayGame:
    """A browser against a gRPC client, on real time. `user_client` is the browser's player."""

    user: BrowserUser
    opponent: Client
    user_client: Client

    async def skip_to(self, reached, own_move):
        """Plays on until the user's prompt is as wanted. The opponent takes its defaults."""
        await self.user_client.connect()
        number = self.opponent.state.update.number
        while True:
            seen = [
                await client.wait_for_update(lambda update, last=number: update.number >= last)
                for client in (self.opponent, self.user_client)
            ]
            prompt = seen[0].table.prompt
            if prompt.seat == OPPONENT_SEAT:
                number = await self.opponent.move(prompt.default_move, seen[0])
            elif reached(seen[1]):
                break
            else:
                number = await self.user_client.move(own_move(seen[1]), seen[1])
        await self.user_client.disconnect()
        await self.user.page.reload()
        await self.user.answers(prompt.kind).wait_for()
        return seen[1]


async def start_highway_game(stack, open_browser, connect, options, **browser):
    opponent = await connect(stack, nickname="Rival")
    place = await opponent.create_lobby(unhurried("highway", options))
    user = await open_browser(stack, f"/r/{place.lobby.code}", **browser)
    await user.press("invitation.join")
    await opponent.wait_for_place(lambda place: len(place.lobby.members) == 2)
    await opponent.start_game()
    await opponent.wait_for_update(
        lambda update: all(seat.connected for seat in update.table.seats)
    )
    return HighwayGame(user, opponent, await connect(stack, token=await user.token()))


def asked(kind):
    return lambda update: update.table.prompt.kind == kind


def default(update):
    return update.table.prompt.default_move


def buy(update):
    return eager_move(update, most_chips=0)


async def test_a_browser_plays_highway_to_five_routes(crossroads, open_browser, connect):
    options = {"victory": "five-routes", "salary": "claim"}
    game = await start_highway_game(
        crossroads, open_browser, connect, options, language="ko", size=SMALL_PHONE
    )
    user, opponent = game.user, game.opponent
    await expect(user.page.locator(".progress b")).to_have_text(["0/5", "0/5"])
    await user.check_screen()

    while not has_ended(update := opponent.state.update):
        prompt, chips = update.table.prompt, update.game.highway.chips
        if prompt.seat == OPPONENT_SEAT:
            await opponent.move(
                default(update) if OPPONENT_SEAT in chips else eager_move(update, 1), update
            )
        else:
            # Two chips of one's own, and the opponent's one, complete every route.
            buttons = user.answers(prompt.kind).locator("button:not([aria-busy=true])")
            declines = prompt.kind == "gift" or (
                prompt.kind == "build" and list(chips).count(USER_SEAT) == 2
            )
            await (buttons.last if declines else buttons.first).press("Enter")
        await opponent.wait_for_update(lambda later, was=update: later.number > was.number)

    result = update.table.result
    assert (result.reason, result.standings[0].seat) == (Result.REASON_GOAL, USER_SEAT)
    await expect(user.text("result.you_won")).to_be_visible()
    await expect(user.page.locator(".result > header")).to_contain_text("5개 노선을 완전 개통")
    await user.check_screen()


async def test_building_is_previewed_on_a_map_that_zooms_on_a_phone(stack, open_browser, connect):
    game = await start_highway_game(stack, open_browser, connect, {}, size=SMALL_PHONE)
    user, page = game.user, game.user.page
    update = await game.skip_to(asked("build"), buy)
    previews = [choice.preview.highway for choice in update.own.choices[:3]]
    square = update.game.highway.players[USER_SEAT - 1].square

    await expect(page.locator(".road-map.zoomed")).to_be_visible()
    await check_first_load(page)
    for number, site in enumerate(previews[-1].sites, 1):
        await expect(page.locator(f".site.gain[data-site={site}]")).to_have_text(str(number))
    await expect(page.locator(".builds b")).to_have_text([f"₩{each.toll}k" for each in previews])
    current_row = page.locator(".toll-table [aria-current=true]")
    await expect(current_row).to_have_text(f"0₩{update.game.highway.tolls[square]}k")
    assert await page.evaluate(FITS)
    await user.check_screen()
    await user.answers().get_by_role("button", name="Build 2").click()

    await expect(page.locator(".road-map .chip.seat-2")).to_have_count(2)
    await page.set_viewport_size(DESKTOP)
    await page.locator(".square").nth(square).press("Enter")
    await expect(current_row).to_have_text(f"2₩{previews[1].toll}k")
    await expect(page.locator(".road-map:not(.zoomed) .road.focused")).to_have_count(1)
    await user.check_screen()


async def test_a_free_chip_and_a_sale_are_chosen_from_lists_or_the_map(
    crossroads, open_browser, connect
):
    game = await start_highway_game(crossroads, open_browser, connect, {}, size=SMALL_PHONE)
    user, page = game.user, game.user.page

    async def tap(site):
        await page.locator(f"[data-site={site}]").click(force=True)
        await expect(page.locator(".tap-cover")).to_have_count(0)

    await page.emulate_media(reduced_motion="reduce")
    await game.skip_to(asked("gift"), default)
    sites = page.get_by_label(user.texts["highway.pick_site"])
    await tap("hannam")
    await expect(sites).to_have_value("hannam")
    await user.press("highway.place")
    await game.opponent.wait_for_update(lambda update: update.game.highway.chips[0] == USER_SEAT)

    await game.skip_to(asked("gift"), default)
    # A tap on a taken site picks nothing, however near its neighbour is.
    await tap("hannam")
    await expect(sites).to_have_value("")
    await user.answers().get_by_role("button").first.press("Enter")
    await expect(sites).to_be_focused()
    await sites.select_option(label="Pangyo JC")
    await user.check_screen()
    await user.press("highway.place")
    await game.opponent.wait_for_update(lambda update: update.game.highway.chips[2] == USER_SEAT)

    update = await game.skip_to(asked("debt"), buy)
    square = update.own.choices[-1].move.highway.sell.square
    await page.get_by_label(user.texts["highway.pick_deed"]).select_option(str(square))
    await expect(page.locator(".site.lose")).to_have_count(2)
    await page.locator(".keepable").get_by_role("button", name="Pangyo").click()
    await expect(page.locator(".site.keep")).to_have_attribute("data-site", "pangyo")
    await tap("pangyo")
    await tap("hannam")
    await expect(page.locator(".keepable [aria-pressed=true]")).to_contain_text("Hannam")
    await expect(page.locator(".proceeds")).to_have_text("+₩650,000")
    assert await page.evaluate(FITS)
    await user.check_screen()
    await user.answers().get_by_role("button", name=re.compile("^Sell")).click()
    await expect(page.get_by_role("dialog")).to_contain_text("and its chips (1)?")
    await page.locator("dialog .danger").click()

    sold = await game.opponent.wait_for_update(
        lambda later: not later.game.highway.owners[square] and later.number > update.number
    )
    assert sold.game.highway.chips == [USER_SEAT, 0, 0]


async def test_the_rules_page_shows_any_deed_and_says_whose_board_it_is(stack, open_browser):
    reader = await open_browser(stack, "/rules/highway", size=SMALL_PHONE)

    await expect(reader.page.get_by_text("are our own")).to_be_visible()
    await expect(reader.page.get_by_text("Natural Earth")).to_be_visible()
    await reader.page.get_by_label("Look up a deed").select_option(label="Seoul Ring Expressway")
    await expect(reader.page.locator(".toll-table dd").last).to_have_text("₩1,280k")
    await expect(reader.page.locator(".road-map .site:not(.dim)")).to_have_count(9)
    await reader.check_screen()
