import re
from dataclasses import dataclass

from playwright.async_api import expect
from tests.fixtures.crossroads import eager_move
from tests.page.duel import RIVAL, VISITOR
from tests.page.visitor import DESK, MESSENGER, Visitor

from roundtrip.client import Client, has_ended
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import Result

FITS = """() => [".highway-board", ".answers", ".deed"].every((selector) => {
    const part = document.querySelector(selector);
    const { top, left, bottom, right } = part.getBoundingClientRect();
    const isInside = top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
    return isInside && (selector !== ".deed" || part.scrollHeight <= part.clientHeight);
})"""


@dataclass
class Race:
    """A browser against a gRPC client, on real time. `twin` is the browser's player over gRPC."""

    visitor: Visitor
    rival: Client
    twin: Client

    async def skip_to(self, reached, own_move):
        """Plays on until the visitor's prompt is as wanted. The rival takes its defaults."""
        await self.twin.connect()
        number = self.rival.state.update.number
        while True:
            seen = [
                await client.wait_for_update(lambda update, last=number: update.number >= last)
                for client in (self.rival, self.twin)
            ]
            prompt = seen[0].table.prompt
            if prompt.seat == RIVAL:
                number = await self.rival.move(prompt.default_move, seen[0])
            elif reached(seen[1]):
                break
            else:
                number = await self.twin.move(own_move(seen[1]), seen[1])
        await self.twin.disconnect()
        await self.visitor.page.reload()
        await self.visitor.answers(prompt.kind).wait_for()
        return seen[1]


async def start_race(stack, visit, connect, options, **browser):
    rival = await connect(stack, nickname="Rival")
    place = await rival.create_lobby(LobbyRules(game="highway", options=options))
    visitor = await visit(stack, f"/r/{place.lobby.code}", **browser)
    await visitor.press("door.join")
    await rival.wait_for_place(lambda place: len(place.lobby.members) == 2)
    await rival.start_game()
    await rival.wait_for_update(lambda update: all(seat.connected for seat in update.table.seats))
    return Race(visitor, rival, await connect(stack, token=await visitor.token()))


def asked(kind):
    return lambda update: update.table.prompt.kind == kind


def default(update):
    return update.table.prompt.default_move


def buy(update):
    return eager_move(update, most_chips=0)


async def test_a_browser_plays_highway_to_five_routes(crossroads, visit, connect):
    options = {"victory": "five-routes", "salary": "claim"}
    race = await start_race(crossroads, visit, connect, options, language="ko", size=MESSENGER)
    visitor, rival = race.visitor, race.rival
    await expect(visitor.page.locator(".progress b")).to_have_text(["0/5", "0/5"])
    await visitor.check_screen()

    while not has_ended(update := rival.state.update):
        prompt, chips = update.table.prompt, update.game.highway.chips
        if prompt.seat == RIVAL:
            await rival.move(default(update) if RIVAL in chips else eager_move(update, 1), update)
        else:
            # Two chips of one's own, and the rival's one, complete every route.
            buttons = visitor.answers(prompt.kind).locator("button:not([aria-busy=true])")
            declines = prompt.kind == "gift" or (
                prompt.kind == "build" and list(chips).count(VISITOR) == 2
            )
            await (buttons.last if declines else buttons.first).press("Enter")
        await rival.wait_for_update(lambda later, was=update: later.number > was.number)

    result = update.table.result
    assert (result.reason, result.standings[0].seat) == (Result.REASON_GOAL, VISITOR)
    await expect(visitor.text("result.you_won")).to_be_visible()
    await expect(visitor.text("result.goal")).to_be_visible()
    await visitor.check_screen()


async def test_building_is_previewed_on_a_map_that_zooms_on_a_phone(stack, visit, connect):
    race = await start_race(stack, visit, connect, {}, size=MESSENGER)
    visitor, page = race.visitor, race.visitor.page
    update = await race.skip_to(asked("build"), buy)
    previews = [choice.preview.highway for choice in update.own.choices[:3]]
    square = update.game.highway.players[VISITOR - 1].square

    await expect(page.locator(".road-map.zoomed")).to_be_visible()
    for number, site in enumerate(previews[-1].sites, 1):
        await expect(page.locator(f".site.gain[data-site={site}]")).to_have_text(str(number))
    await expect(page.locator(".builds b")).to_have_text([f"₩{each.toll}k" for each in previews])
    current_row = page.locator(".toll-table [aria-current=true]")
    await expect(current_row).to_have_text(f"0₩{update.game.highway.tolls[square]}k")
    assert await page.evaluate(FITS)
    await visitor.check_screen()
    await visitor.answers().get_by_role("button", name="Build 2").click()

    await expect(page.locator(".road-map .chip.seat-2")).to_have_count(2)
    await page.set_viewport_size(DESK)
    await page.locator(".square").nth(square).press("Enter")
    await expect(current_row).to_have_text(f"2₩{previews[1].toll}k")
    await expect(page.locator(".road-map:not(.zoomed) .road.lit")).to_have_count(1)
    await visitor.check_screen()


async def test_a_free_chip_and_a_sale_are_chosen_from_lists_or_the_map(crossroads, visit, connect):
    race = await start_race(crossroads, visit, connect, {}, size=MESSENGER)
    visitor, page = race.visitor, race.visitor.page

    async def tap(site):
        await page.locator(f"[data-site={site}]").click(force=True)

    await page.emulate_media(reduced_motion="reduce")
    await race.skip_to(asked("gift"), default)
    sites = page.get_by_label(visitor.words["highway.pick_site"])
    await tap("hannam")
    await expect(sites).to_have_value("hannam")
    await visitor.press("highway.place")
    await race.rival.wait_for_update(lambda update: update.game.highway.chips[0] == VISITOR)

    await race.skip_to(asked("gift"), default)
    await visitor.answers().get_by_role("button").first.press("Enter")
    await expect(sites).to_be_focused()
    await sites.select_option(label="Pangyo JC")
    await visitor.check_screen()
    await visitor.press("highway.place")
    await race.rival.wait_for_update(lambda update: update.game.highway.chips[2] == VISITOR)

    update = await race.skip_to(asked("debt"), buy)
    square = update.own.choices[-1].move.highway.sell.square
    await page.get_by_label(visitor.words["highway.pick_deed"]).select_option(str(square))
    await expect(page.locator(".site.lose")).to_have_count(2)
    await page.locator(".keepable").get_by_role("button", name="Pangyo").click()
    await expect(page.locator(".site.keep")).to_have_attribute("data-site", "pangyo")
    await tap("pangyo")
    await tap("hannam")
    await expect(page.locator(".keepable [aria-pressed=true]")).to_contain_text("Hannam")
    await expect(page.locator(".proceeds")).to_have_text("+₩650,000")
    assert await page.evaluate(FITS)
    await visitor.check_screen()
    await visitor.answers().get_by_role("button", name=re.compile("^Sell")).click()

    sold = await race.rival.wait_for_update(
        lambda later: not later.game.highway.owners[square] and later.number > update.number
    )
    assert sold.game.highway.chips == [VISITOR, 0, 0]


async def test_the_rules_page_shows_any_deed_and_says_whose_board_it_is(stack, visit):
    reader = await visit(stack, "/rules/highway", size=MESSENGER)

    await expect(reader.page.get_by_text("are our own")).to_be_visible()
    await expect(reader.page.get_by_text("Natural Earth")).to_be_visible()
    await reader.page.get_by_label("Look up a deed").select_option(label="Seoul Ring Expressway")
    await expect(reader.page.locator(".toll-table dd").last).to_have_text("₩1,280k")
    await expect(reader.page.locator(".road-map .site:not(.dim)")).to_have_count(9)
    await reader.check_screen()
