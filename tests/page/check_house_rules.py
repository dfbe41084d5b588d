"""A host picks a board and house rules, and every screen tells that room's figures."""

import json
import re

import pytest
from playwright.async_api import expect
from tests.page.browser_user import SMALL_PHONE

from roundtrip.games.board_files import built_in_file

NAME = {"ko": "<b>큰손</b> 판", "en": "<b>High</b> rollers"}
FIGURES = {
    "en": ("₩3,000,000", "₩1,500,000", "at 7 minutes", "at 37 minutes", "120 seconds", "180 to"),
    "ko": ("300만원", "150만원", "7분째", "37분이", "120초", "정리는 180초"),
}


@pytest.fixture(scope="module")
def stack(stack_factory, tmp_path_factory):
    folder = tmp_path_factory.mktemp("boards")
    board = json.loads(built_in_file("travel").read_text(encoding="utf-8"))
    board |= {"name": NAME, "starting_cash": 3000}
    board["cards"][0]["name"] = {"ko": "Jackpot", "en": "Jackpot"}
    (folder / "travel-rich.json").write_text(json.dumps(board))
    with stack_factory(boards_dir=folder) as running:
        yield running


def field(user, key):
    return user.page.locator(".settings").get_by_label(user.texts[key])


async def check_rules_screen(user, figures):
    await user.press("rules")
    for figure in (*figures, "Jackpot", NAME[user.language]):
        await expect(user.page.locator("main")).to_contain_text(figure)
    await user.check_screen()
    await user.page.go_back()


@pytest.mark.parametrize("language", FIGURES)
async def test_every_screen_tells_the_rooms_own_figures(stack, open_browser, language):
    boards_cash, cash, *times = FIGURES[language]
    host = await open_browser(stack, size=SMALL_PHONE, language=language, tips=True)
    await host.press("home.create")
    await field(host, "option.board").select_option(label=NAME[language])
    await expect(field(host, "option.starting_cash").locator(":checked")).to_have_text(boards_cash)
    await field(host, "option.starting_cash").select_option(label=cash)
    await field(host, "option.choice_seconds").select_option("120")
    await field(host, "travel.option.minutes").fill("7")
    await field(host, "travel.option.minutes").blur()
    await host.check_screen()

    code = await host.page.locator(".code").inner_text()
    guest = await open_browser(stack, f"/r/{code}", size=SMALL_PHONE, language=language)
    await expect(guest.page.locator(".option-summary dd")).to_have_text(
        [NAME[language], "7", cash, re.compile("^120")]
    )
    await guest.check_screen()
    await guest.press("invitation.join")
    await expect(field(guest, "option.starting_cash")).to_be_disabled()
    await check_rules_screen(guest, (cash, *times))

    await host.press("lobby.start")
    await expect(host.page.locator(".how-to-win .goal")).to_contain_text("7")
    await guest.wait_for_table()
    await expect(guest.page.locator(".game-clock")).to_contain_text("/ 7:00")
    left = guest.page.get_by_label(guest.texts["clock.prompt"])
    await expect(left).to_have_text(re.compile(r"^([6-9]|1[0-2])\d\D"))
    await guest.check_screen()
    assert cash in (await guest.read_history())[0]
    await guest.page.reload()
    await guest.press("menu")
    await check_rules_screen(guest, (cash, *times))


async def test_start_takes_a_figure_that_was_just_typed(stack, open_browser):
    host = await open_browser(stack)
    for key in ("home.create", "bot.easy"):
        await host.press(key)
    await field(host, "travel.option.minutes").fill("500")
    await host.press("lobby.start")
    await expect(host.page.locator(".game-clock")).to_contain_text(re.compile("/ (120|2:00):00"))


async def test_the_rules_screen_takes_from_its_address_only_what_a_room_could_have(
    stack, open_browser
):
    user = await open_browser(stack, "/rules/travel#minutes=call+us&starting_cash=5")
    for figure in ("₩1,000,000 each", "at 20 minutes", "20 seconds for each choice, 30 to"):
        await expect(user.page.locator("main")).to_contain_text(figure)
    await expect(user.page.locator(".option-summary")).to_have_count(0)
    gone = await user.new_tab("/rules/travel#board=gone")
    await expect(gone.text("refusal.no_such_board")).to_be_visible()
