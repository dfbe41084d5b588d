"""Two browsers and a gRPC client share a game, from the invitation to the rematch."""

import json
import re

import pytest
from playwright.async_api import expect
from tests.page.browser_user import DESKTOP, SERVICES, SMALL_PHONE
from tests.page.travel_game import take_default
from tests.page.unhurried import start_unhurried

from roundtrip.client import has_ended
from roundtrip.v1.games_pb2 import Move

CLIENT = 3
LAN = "http://laptop.invalid:8080"


@pytest.fixture
def many_taxes_stack(start_stack, tmp_path):
    """Any first roll reaches a city, and then come too many taxes to jump."""
    built_in = SERVICES / "roundtrip" / "games" / "travel" / "board.json"
    board = json.loads(built_in.read_text(encoding="utf-8"))
    start, city, _, tax, *_ = squares = board["squares"]
    board["squares"] = [start, *[city] * 12, *[tax] * 17, squares[8], squares[24]]
    board["groups"] = [board["groups"][0] | {"land_sale": tax["amount"]}]
    board["salary"] = 1
    (tmp_path / "travel.json").write_text(json.dumps(board), encoding="utf-8")
    return start_stack(boards_dir=tmp_path, public_url=LAN)


async def play_until(reached, browsers, client, *, buying=False):
    """Each browser presses a button for each of its prompts, and the client takes defaults."""
    while not reached(update := client.state.update):
        prompt = update.table.prompt
        if prompt.seat == CLIENT:
            await take_default(client, update, client)
            continue
        buttons = browsers[prompt.seat].answers(prompt.kind).get_by_role("button")
        declines = prompt.kind in ("build", "travel") or (prompt.kind == "buy" and not buying)
        await (buttons.last if declines else buttons.first).click()
        await client.wait_for_update(lambda later, was=prompt: later.table.prompt.id != was.id)
    return update


def cash(update, seat):
    return update.game.travel.players[seat - 1].cash


async def test_a_game_is_shared_to_its_result(many_taxes_stack, open_browser, connect):
    mina = await open_browser(many_taxes_stack, language="ko", size=SMALL_PHONE)
    assert not await mina.page.evaluate("isSecureContext")
    await mina.set_nickname("미나")
    await mina.press("home.create")
    link = await mina.page.get_by_label(mina.texts["lobby.link"]).input_value()
    assert link.startswith(f"{LAN}/r/")
    theo = await open_browser(many_taxes_stack, link.removeprefix(LAN), size=DESKTOP)
    await theo.set_nickname("Theo")
    await theo.press("invitation.join")
    await expect(mina.page.locator(".members")).to_contain_text("Theo")
    client = await connect(many_taxes_stack, nickname="Robin")
    await client.join_lobby(link)
    await expect(mina.page.locator(".members")).to_contain_text("Robin")
    await start_unhurried(mina)
    await client.wait_for_update(lambda update: all(s.connected for s in update.table.seats))
    browsers = {1: mina, 2: theo}
    await expect(mina.page.locator(".seat").first).to_contain_text("100만원")
    await expect(theo.page.locator(".seat").first).to_contain_text("₩1,000,000")

    # Chat reaches everyone, and outlasts a refresh.
    await mina.press("chat")
    await mina.say("잘 부탁해요")
    await client.wait_for_chat(lambda line: line.say.text == "잘 부탁해요")
    await mina.press("close")
    await theo.page.reload()
    await theo.wait_for_table()
    await theo.press("chat")
    await expect(theo.chat_lines()).to_have_text(["잘 부탁해요"])
    await theo.press("close")

    # The first to buy a city gives the other browser all of its cash.
    update = await play_until(lambda u: u.game.travel.cities, browsers, client, buying=True)
    poor = update.game.travel.cities[0].owner
    rich = 3 - poor
    await play_until(lambda update: update.table.prompt.kind == "roll", browsers, client)
    await expect(browsers[poor].page.locator(".centre-card")).to_be_hidden()
    await browsers[poor].press("sheet.trades")
    await browsers[poor].page.get_by_role("slider").first.press("End")
    await browsers[poor].press("travel.move.offer")
    offer = browsers[rich].page.locator(".centre-card .offer")
    await expect(offer.get_by_role("timer")).to_have_text(re.compile(r"^(30|[12]\d)"))
    await browsers[rich].press("travel.move.accept")
    await client.wait_for_update(lambda update: cash(update, poor) == 0)

    # So its first tax is a debt.
    await play_until(lambda update: update.table.prompt.kind == "debt", browsers, client)
    sale = browsers[poor].page.locator(".debt").get_by_role("button")
    await expect(browsers[poor].button("travel.move.auto_sell")).to_be_visible()
    await sale.click()
    await browsers[poor].page.locator("dialog .danger").click()
    await client.wait_for_update(lambda update: not update.game.travel.cities)

    # The client gives its cash away too, which leaves one who can pay.
    update = await play_until(lambda update: update.table.prompt.kind == "roll", browsers, client)
    gift = {"offer": {"receiver": rich, "terms": {"give_cash": cash(update, CLIENT)}}}
    await client.move(Move(travel=gift), aside=True)
    await browsers[rich].press("travel.move.accept")
    await client.wait_for_update(lambda update: cash(update, CLIENT) == 0)
    result = (await play_until(has_ended, browsers, client)).table.result

    assert result.standings[0].seat == rich
    await expect(browsers[rich].text("result.you_won")).to_be_visible()
    names = [["미나", "Theo", "Robin"][standing.seat - 1] for standing in result.standings]
    for browser in browsers.values():
        await expect(browser.page.locator(".standings .name")).to_have_text(names)
        await expect(browser.text("margin.bankruptcy")).to_be_visible()
        await expect(browser.page.locator(".chart polyline")).to_have_count(3)
    await mina.check_screen()

    # What a browser kept for the dice check is what the game recorded of it.
    (kept,) = await theo.page.evaluate("JSON.parse(localStorage.getItem('roundtrip.kept'))")
    events = [event for each in await client.get_history(update.room_id) for event in each.events]
    assert kept["commandIds"] == [e.answered.command_id for e in events if e.answered.seat == 2]

    # The review is one tap away, and leads into the replay and back.
    await mina.press("review.open")
    review = await client.review(update.room_id)
    verdict = mina.page.locator(".review-verdict").first
    await expect(verdict).to_contain_text("미나")
    await expect(verdict.locator(".sentence")).to_contain_text(
        re.compile("이긴|이겼" if rich == 1 else "진 |졌")
    )
    await expect(mina.text("review.custom_board")).to_be_visible()
    await mina.check_screen()
    await mina.page.locator(".turning-points a").first.click()
    await expect(mina.page.locator(".timeline input")).to_have_value(
        str(review.turning_points[0].update)
    )
    await mina.page.go_back()
    await mina.press("result.show")

    await mina.press("result.rematch")
    await theo.press("result.join_rematch")
    await expect(mina.page.locator(".members .name")).to_contain_text(["미나", "Theo"])
