"""Trades, and what could not be paid or need not be: each says how much, to whom and why."""

import json
import re

import pytest
from playwright.async_api import expect
from tests.fixtures.crossroads import eager_move
from tests.page.scripted_game import (
    RIVAL,
    USER,
    asked,
    buy_two_cities,
    cities,
    default,
    has_two_cities,
    start_game,
    write_boards,
)

TOLL_PASS = {"id": "toll-pass", "name": {"ko": "면제권", "en": "Pass"}, "effect": "EFFECT_PASS"}


@pytest.fixture(scope="module")
def stack(stack_factory, tmp_path_factory):
    folder = tmp_path_factory.mktemp("boards")
    write_boards(folder)
    board = json.loads((folder / "highway.json").read_bytes())
    board["cards"].append(TOLL_PASS)
    (folder / "highway.json").write_text(json.dumps(board), encoding="utf-8")
    with stack_factory(boards_dir=folder, commands_per_minute=60_000) as running:
        yield running


def name_of(game):
    return f"P2 {game.clients[USER].player.nickname}"


async def check_told(user, sentence):
    """On the table, and in the history after a reload."""
    isolates = "[\u2068\u2069]?"
    pattern = isolates.join(map(re.escape, sentence))
    await expect(user.page.locator(".latest")).to_contain_text(re.compile(pattern))
    await user.page.reload()
    await user.wait_for_table()
    await user.press("sheet.history")
    await expect(user.page.locator(".history-list")).to_contain_text(re.compile(pattern))
    await user.press("sheet.history")


async def test_a_trades_terms_outlast_a_reload(stack, open_browser, connect):
    game = await start_game(stack, open_browser, connect, "travel")
    user, me = game.user, name_of(game)
    update = await game.skip_to(has_two_cities("roll"), buy_two_cities)
    first, second = cities(update)
    board = await game.rival.get_board(update.table.setup.board_hash)
    given, taken = (board.names[f"square.{square}"].en for square in (first, second))
    await game.reply(USER, "accept", await game.offer(RIVAL, USER, take=[first]))
    accepted = f"{me} accepted the offer from P1 Rival."

    await game.offer(RIVAL, USER, give_cash=60, give=[first], take=[second])
    await expect(user.page.locator(".centre-card .terms > div")).to_contain_text(
        [f"₩60,000 {given}", taken]
    )
    await user.press("travel.move.accept")
    await check_told(user, f"{accepted} P1 Rival gives ₩60,000 + {given}. {me} gives {taken}.")

    await game.offer(RIVAL, USER, take_cash=25)
    await user.press("travel.move.accept")
    await check_told(user, f"{me} paid P1 Rival ₩25,000 in the trade.")
    assert f"{accepted} P1 Rival gives nothing. {me} gives ₩25,000." in await user.read_history()


async def test_an_offer_that_can_no_longer_be_paid_says_so(stack, open_browser, connect):
    game = await start_game(stack, open_browser, connect, "travel")
    user, me = game.user, name_of(game)
    update = await game.skip_to(asked("buy"))
    cash = update.game.travel.players[USER - 1].cash
    await game.offer(RIVAL, USER, take_cash=cash)
    await user.press("travel.move.buy")
    await user.press("travel.skip.build")
    await user.press("travel.move.accept")
    await check_told(
        user,
        f"The trade between P1 Rival and {me} fell through: "
        f"{me} had to give ₩{cash * 1000:,}, and has only ₩{(cash - 100) * 1000:,}.",
    )


def buy_deeds(update):
    return eager_move(update, most_chips=0)


async def test_a_deed_out_of_reach_and_a_toll_pass_are_explained(stack, open_browser, connect):
    game = await start_game(stack, open_browser, connect, "highway")
    user, me = game.user, name_of(game)

    def lacks_the_price(update):
        return any(event.unaffordable.reason == "deed" for event in update.events)

    update = await game.skip_to(lacks_the_price, buy_deeds)
    means = sum(event.unaffordable.means for event in update.events)
    await check_told(user, f"{me} cannot afford the deed at ₩300,000, with only ₩{means * 1000:,}.")

    def has_used_the_pass(update):
        return any(event.waived.payer == RIVAL for event in update.events)

    # The rival needs deeds too, or a pass that the user draws would never go back into the deck.
    await game.skip_to(has_used_the_pass, other_move=buy_deeds)
    await check_told(user, f"A pass saved P1 Rival a toll of ₩5,000, so {me} gets nothing.")


async def test_a_chip_that_loses_the_game_is_confirmed(crossroads, open_browser, connect):
    options = {"victory": "five-routes"}
    game = await start_game(crossroads, open_browser, connect, "highway", options=options)
    user, dialog = game.user, game.user.page.get_by_role("dialog")

    def rival_has_five(update):
        return list(update.game.highway.owners).count(RIVAL) >= 5

    await game.skip_to(
        lambda update: asked("build")(update) and rival_has_five(update),
        lambda update: buy_deeds(update) if rival_has_five(update) else default(update),
        lambda update: default(update) if rival_has_five(update) else buy_deeds(update),
    )
    build = user.answers().get_by_role("button", name="Build 3")
    await build.click()
    await expect(dialog).to_contain_text(re.compile("last route that P1 .Rival. needs to win"))
    await user.press("cancel")
    assert asked("build")(game.update)
    await build.click()
    await dialog.locator(".danger").click()
    await expect(user.page.locator(".result h2").first).to_contain_text("Rival")
