"""Whole games on boards with little cash and high tolls, read back from the history and result."""

import itertools
import json
import random
import re
from decimal import Decimal
from importlib import resources

import pytest
from playwright.async_api import expect
from tests.page.browser_user import SMALL_PHONE, signed_in_as
from tests.page.unhurried import unhurried

from roundtrip.client import has_ended
from roundtrip.v1.games_pb2 import Move

USER = "Mina"
_PAYMENTS = {
    "en": r"(?P<payer>.+) paid (?P<payee>.+) (?P<amount>₩[\d,]+\d),? \w.+",
    "ko": r"(?P<payer>.+) → (?P<payee>[^:]+): [가-힣 ]+ (?P<amount>[\d,.]+만원)",
}


@pytest.fixture(scope="module")
def stack(stack_factory, tmp_path_factory):
    folder = tmp_path_factory.mktemp("boards")
    for game, cash in (("travel", 700), ("highway", 1500)):
        file = resources.files("roundtrip.games") / game / "board.json"
        board = json.loads(file.read_text(encoding="utf-8"))
        for each in board.get("groups", board["squares"]):
            if len(each.get("tolls", ())) > 1:
                each["tolls"] = [toll * 5 for toll in each["tolls"]]
        board |= {"starting_cash": cash, "salary": 50}
        (folder / f"{game}.json").write_text(json.dumps(board), encoding="utf-8")
    with stack_factory(
        boards_dir=folder, commands_per_minute=10**5, messages_per_minute=10**5
    ) as running:
        yield running


async def sit_down(stack, connect, game):
    clients = [await connect(stack, nickname=name) for name in (USER, "Joon", "Sora")]
    code = (await clients[0].create_lobby(unhurried(game))).lobby.code
    for client in clients[1:]:
        await client.join_lobby(code)
    await clients[0].start_game()
    await all_connected(clients)
    return clients


async def all_connected(clients):
    for client in clients:
        await client.wait_for_update(lambda it: all(seat.connected for seat in it.table.seats))


async def catch_up(clients, number):
    for client in clients:
        await client.wait_for_update(lambda update: update.number >= number)


async def play_until(clients, reached):
    """Everybody spends eagerly, and sells only in debt."""
    while not (reached(update := clients[0].state.update) or has_ended(update)):
        mover = next(it for it in clients if it.state.update.own.seat == update.table.prompt.seat)
        choices = mover.state.update.own.choices
        weights = [0 if choice.proceeds else 1 + choice.cost for choice in choices]
        choice = random.choices(choices, weights if any(weights) else None)[0]
        await catch_up(clients, await mover.choose(choice))
    return update


async def trade(clients, **terms):
    """The first seat's offer to the second, which accepts."""
    offer = Move(travel={"offer": {"receiver": 2, "terms": terms}})
    await catch_up(clients, await clients[0].move(offer, aside=True))
    accept = Move(travel={"accept": {"offer": clients[1].state.update.own.game.travel.offer.id}})
    await catch_up(clients, await clients[1].move(accept, aside=True))


async def open_as(client, stack, open_browser, **browser):
    path = f"/play/{client.state.update.room_id}"
    return await open_browser(stack, path, script=signed_in_as(client), size=SMALL_PHONE, **browser)


def amount_of(text):
    """In thousands of won."""
    found = re.search(r"₩([\d,]+),000|([\d,.]+)만원|₩0|0원", text)
    english, korean = (each and each.replace(",", "") for each in found.groups())
    return int(english or Decimal(korean or 0) * 10)


def balances_in(sentences, language):
    cash = amount_of(sentences[0])
    yield cash
    for sentence in sentences:
        if payment := re.fullmatch(_PAYMENTS[language], sentence):
            sign = (USER in payment["payee"]) - (USER in payment["payer"])
            cash += sign * amount_of(payment["amount"])
            yield cash


@pytest.mark.parametrize("game", ["travel", "highway"])
async def test_the_historys_text_rebuilds_a_players_cash(game, stack, open_browser, connect):
    clients = await sit_down(stack, connect, game)
    if game == "travel":
        await trade(clients, give_cash=61, take_cash=20)
        await trade(clients, take_cash=113)
    last = await play_until(clients, has_ended)
    updates = await clients[0].get_history(last.room_id)
    cash = [getattr(update.game, game).players[0].cash for update in updates]

    for language in ("en", "ko"):
        user = await open_as(clients[0], stack, open_browser, language=language)
        await user.press("result.board")
        rebuilt = list(balances_in(await user.read_history(), language))
        assert (rebuilt[0], rebuilt[-1]) == (cash[0], cash[-1])
        # One update can hold several payments, so the text has more balances than the views.
        remaining = iter(rebuilt)
        assert all(amount in remaining for amount, _ in itertools.groupby(cash))
        await user.page.context.close()


async def test_only_a_trades_parties_see_its_terms(stack, open_browser, connect):
    clients = await sit_down(stack, connect, "travel")
    party, third = [await open_as(clients[at], stack, open_browser) for at in (1, 2)]
    await party.wait_for_table()
    await trade(clients, give_cash=61)
    payment = re.compile(r"P1 .Mina. paid P2 .Joon. ₩61,000 in the trade")
    await expect(party.page.locator(".latest")).to_contain_text(payment)
    await expect(party.page.locator(".seat.leads .name")).to_have_text("Joon")
    await expect(party.page.locator(".seat .worth")).to_have_text(
        ["₩639,000", "₩761,000", "₩700,000"]
    )

    await party.page.reload()
    await expect(party.page.locator(".latest")).to_contain_text(payment)
    terms = "P1 Mina gives ₩61,000. P2 Joon gives nothing."
    assert f"P2 Joon accepted the offer from P1 Mina. {terms}" in await party.read_history()
    await party.press("history.own_money")
    await expect(party.page.locator(".history-list b")).to_have_text(["+₩61,000"])
    await party.check_screen()
    await third.page.reload()
    told = await third.read_history()
    assert "P1 Mina and P2 Joon made a trade." in told
    assert not any("61,000" in sentence or "offer" in sentence for sentence in told)


async def test_a_bankrupt_player_who_goes_keeps_their_name(stack, open_browser, connect):
    clients = await sit_down(stack, connect, "travel")
    update = await play_until(clients, lambda it: any(seat.bankrupt for seat in it.table.seats))
    (reason,) = (event.insolvent for event in update.events if event.HasField("insolvent"))
    gone = clients.pop(reason.payer - 1)
    user = await open_as(gone, stack, open_browser)
    charge = re.compile(f"could not pay .+ of ₩{reason.amount * 1000:,}: ")
    await expect(user.page.locator(".prompt")).to_contain_text(charge)
    await user.page.goto("about:blank")
    await catch_up(clients, await gone.leave())
    await play_until(clients, has_ended)

    await user.open(f"/play/{update.room_id}")
    standing = user.page.locator(".standings li").last
    await expect(standing).to_contain_text(charge)
    await expect(standing.locator(".name")).to_have_text(gone.player.nickname)
    await expect(standing.locator(".tag")).to_have_text([user.texts["you"]])
    await expect(user.button("result.rematch")).to_be_visible()


async def test_a_rated_result_shows_the_change_of_rating(stack, open_browser, connect):
    rounds = 0
    while rounds <= 5:  # Nobody gains from an opponent who is out that early.
        clients = [await connect(stack) for _ in range(2)]
        for client in clients:
            await client.join_queue("travel", 2, humans_only=True)
        await all_connected(clients)
        table = (await play_until(clients, has_ended)).table
        result, rounds = table.result, table.round
    user = await open_as(clients[0], stack, open_browser)
    changes = user.page.locator(".rating-change")
    await expect(changes).to_have_count(2)

    by_seat = {client.state.update.own.seat: client for client in clients}
    profiles = [await by_seat[each.seat].get_profile() for each in result.standings]
    won, lost = (profile.ratings[0].points for profile in profiles)
    await expect(changes).to_have_text(
        [f"Rating 1000 → {won} +{won - 1000}", f"Rating 1000 → {lost} −{1000 - lost}"]
    )
    await user.check_screen()
