"""The screens before and after a game: home, invitations, lobbies, rematches, lists and replays."""

import re

import pytest
from playwright.async_api import expect
from tests.page.browser_user import LANDSCAPE, PHONE, SMALL_PHONE
from tests.page.unhurried import unhurried
from tests.services.test_identity import APP_KEY, ISSUER, app_token, write_key_set

from roundtrip.client import has_ended
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import BOT_LEVEL_EASY

LONG_NAME = "가" * 20

CLIPPED_SELECTS = """() => [...document.querySelectorAll("select")].filter((select) => {
    const width = select.offsetWidth;
    select.style.cssText = "position: absolute; width: max-content; max-width: none";
    const needed = select.offsetWidth;
    select.style.cssText = "";
    return width < needed;
}).map((select) => select.outerHTML)"""
# The second tap comes as soon as the first has put something else under the finger.
TAP_TWICE = """(button) => new Promise((resolve) => {
    const { x, y } = button.getBoundingClientRect();
    const at = { clientX: x + 22, clientY: y + 22, detail: 1, bubbles: true };
    const tap = (target) => target.dispatchEvent(new MouseEvent("click", at));
    new MutationObserver((_, observer) => {
        if (button.isConnected && !document.querySelector("dialog[open]")) return;
        observer.disconnect();
        resolve(tap(document.elementFromPoint(at.clientX, at.clientY)));
    }).observe(document.body, { subtree: true, childList: true, attributes: true });
    tap(button);
    setTimeout(resolve, 30000);
})"""


async def abandoned_game(*players):
    """Each player leaves in the first round. Returns the room's id."""
    host, *guests = players
    code = (await host.create_lobby(unhurried("travel"))).lobby.code
    for guest in guests:
        await guest.join_lobby(code)
    room_id = (await host.start_game()).room.room_id
    for player in players:
        await player.wait_for_update(lambda it: all(seat.connected for seat in it.table.seats))
    for player in players:
        await player.leave()
    await players[-1].wait_for_update(has_ended)
    return room_id


@pytest.mark.parametrize("language", ["en", "ko"])
async def test_a_phone_shows_playing_the_code_and_the_name_without_scrolling(
    stack, open_browser, language
):
    user = await open_browser(stack, language=language)
    page = user.page
    buttons = page.locator(".game-card .button-row .button, .join-panel :is(input, button)")
    await expect(buttons).to_have_count(2 * 3 + 3)
    heights = (560, 640, 660, 720, 820, 844)
    for size in (*({"width": 360, "height": each} for each in heights), PHONE, LANDSCAPE):
        await page.set_viewport_size(size)
        for button in await buttons.all():
            await expect(button, str(size)).to_be_in_viewport(ratio=0.99, timeout=2000)
    await page.set_viewport_size(SMALL_PHONE)
    await user.check_screen()


async def test_an_invitation_says_who_invites_to_what_and_later_why_the_room_went(
    stack, open_browser, connect
):
    host, friend = await connect(stack, nickname="Mina"), await connect(stack, nickname=LONG_NAME)
    rules = LobbyRules(game="highway", seats=2, options={"victory": "five-routes"})
    code = (await host.create_lobby(rules)).lobby.code
    user = await open_browser(stack, f"/r/{code}", size=SMALL_PHONE)
    page = user.page
    await expect(page.get_by_role("heading", level=1)).to_have_text(
        re.compile(r"Mina\W invites you to Highway")
    )
    await expect(page.locator("dd")).to_have_text(["Five complete routes", "Paid automatically"])
    await expect(user.button("invitation.join")).to_be_in_viewport(ratio=1)

    await friend.join_lobby(code)
    await expect(page.locator(".invitation .name")).to_have_text(["Mina", LONG_NAME])
    await expect(user.text("refusal.room_full")).to_be_visible()
    await expect(user.button("invitation.join")).to_be_disabled()
    await user.check_screen()

    await friend.withdraw()
    await host.withdraw()
    await page.reload()
    await expect(user.text("invitation.closed.left")).to_be_visible()
    await user.check_screen()
    await user.press("back.home")
    await page.get_by_label(user.texts["home.code"]).fill(code)
    await user.press("home.join")
    await expect(user.text("invitation.closed.left")).to_be_visible()

    await user.open("/r/ZZZZZZ")
    await expect(user.text("refusal.bad_code")).to_be_visible()
    await expect(user.button("invitation.join")).to_be_hidden()


async def test_a_host_who_was_away_too_long_is_told_what_happened(
    start_stack, open_browser, connect
):
    stack = start_stack(keep_public_lobby_seconds=1)
    host = await open_browser(stack)
    await host.press("home.create")
    code = await host.page.locator(".code").inner_text()
    await host.page.get_by_label(host.texts["lobby.listed"]).check()
    friend = await connect(stack, nickname="Theo")
    await friend.join_lobby(code)
    await host.page.goto("about:blank")
    await friend.wait_for_place(lambda place: place.lobby.host_id == friend.player.id)
    await host.open(f"/r/{code}")
    await expect(host.text("invitation.seat_freed")).to_be_visible()
    await expect(host.page.get_by_role("heading", level=1)).to_contain_text("Theo")

    await friend.disconnect()
    await expect(host.text("invitation.closed.absent")).to_be_visible()


@pytest.mark.parametrize("language", ["en", "ko"])
async def test_a_lobby_fits_a_small_phone_and_changes_its_game(
    stack, open_browser, connect, language
):
    host = await open_browser(stack, language=language, size=SMALL_PHONE)
    page, texts = host.page, host.texts
    await host.press("home.create")
    friend = await connect(stack, nickname=LONG_NAME)
    await friend.join_lobby(await page.locator(".code").inner_text())
    game = page.get_by_role("combobox").first
    minutes = page.get_by_role("spinbutton", name=texts["highway.option.minutes"])

    await game.select_option("highway")
    await expect(minutes).to_have_value("30")
    assert await page.evaluate(CLIPPED_SELECTS) == []
    await host.check_screen()
    await page.get_by_label(texts["highway.option.victory"]).select_option("last-standing")
    await expect(minutes).to_be_hidden()
    await friend.wait_for_place(lambda it: it.lobby.rules.options.get("victory") == "last-standing")

    await game.select_option("travel")
    place = await friend.wait_for_place(lambda place: place.lobby.rules.game == "travel")
    assert (len(place.lobby.members), place.lobby.rules.options) == (2, {})


async def test_a_double_tap_in_the_lobby_removes_one_bot_and_no_friend_unasked(
    stack, open_browser, connect
):
    host = await open_browser(stack, size=SMALL_PHONE)
    page = host.page
    await host.press("home.create")
    await host.press("bot.easy")
    await host.press("bot.hard")
    friend = await connect(stack, nickname="Theo")
    await friend.join_lobby(await page.locator(".code").inner_text())
    members, dialog = page.locator(".members .name"), page.get_by_role("dialog")
    await expect(members).to_have_count(4)

    async def double_tap_second_row():
        remove = page.locator(".members li").nth(1).get_by_role("button")
        await expect(page.locator("[data-settling], .tap-cover")).to_have_count(0)
        await remove.scroll_into_view_if_needed()
        await remove.evaluate(TAP_TWICE)

    for left in (3, 2):
        await double_tap_second_row()
        await expect(members).to_have_count(left)
        assert len((await friend.get_place()).lobby.members) == left
    await double_tap_second_row()
    await expect(dialog).to_contain_text("Theo")
    await host.check_screen()
    await host.press("cancel")
    assert len((await friend.get_place()).lobby.members) == 2


async def test_a_rematch_offer_follows_the_player_and_says_who_it_waits_for(
    stack, open_browser, connect
):
    user = await open_browser(stack, size=SMALL_PHONE)
    page = user.page
    await user.set_nickname("Mina")
    await user.press("tables.title")
    await page.wait_for_function("localStorage.getItem('roundtrip.token')")
    mina = await connect(stack, token=await user.token())
    theo, robin = [await connect(stack, nickname=name) for name in ("Theo", "Robin")]
    room_id = await abandoned_game(theo, robin, mina)
    await theo.rematch(room_id)

    offer = page.get_by_role("complementary")
    for path in (f"/replay/{room_id}", "/leaderboard", "/"):
        await user.open(path)
        await expect(offer).to_contain_text(re.compile(r"Theo.*waiting for you and \WRobin"))
        await user.check_screen()
    await robin.decline_rematch(room_id)
    await expect(offer).to_contain_text("waiting only for you")
    await user.press("rematch.decline")
    await expect(offer).to_be_hidden()
    await theo.wait_for_place(lambda place: place.lobby.code and not place.lobby.awaited)

    await theo.withdraw()
    await theo.rematch(room_id)
    await user.press("rematch.accept")
    await expect(page.locator(".members .name")).to_have_count(2)
    await expect(page.locator(".vacant")).to_contain_text(re.compile(r"Waiting for \WRobin"))
    await expect(offer).to_be_hidden()


async def test_public_tables_show_their_options_and_progress(stack, open_browser, connect):
    rules = LobbyRules(game="highway", listed=True, options={"minutes": "45", "salary": "claim"})
    waiting, playing = [await connect(stack, nickname=name) for name in ("Waits 45", "Plays 45")]
    await waiting.create_lobby(rules)
    await playing.create_lobby(rules, [BOT_LEVEL_EASY], start=True)
    user = await open_browser(stack, "/tables", size=SMALL_PHONE)
    rows = user.page.get_by_role("listitem")
    for name in ("Waits 45", "Plays 45"):
        await expect(rows.filter(has_text=name).locator("dd")).to_have_text(
            ["Richest when time is up", "45", "Claim it or lose it"]
        )
    await expect(rows.filter(has_text="Plays 45")).to_contain_text("Round 1 · 0 of 45 min")
    await user.check_screen()


async def test_an_abandoned_games_replay_tells_the_truth_with_guests_off(
    start_stack, open_browser, connect, tmp_path
):
    keys = write_key_set(tmp_path / "jwks.json", APP_KEY)
    stack = start_stack(guests=False, issuer=ISSUER, issuer_keys_file=keys)
    room_id = await abandoned_game(*[await connect(stack, token=app_token(n)) for n in "ab"])
    user = await open_browser(stack, f"/replay/{room_id}", size=SMALL_PHONE)
    page = user.page
    await user.wait_for_table()
    await expect(page.get_by_role("slider")).to_have_value("1")
    await expect(page.locator(".seat")).to_have_count(2)
    await expect(page.locator(".seat .alert")).to_have_count(0)

    await user.press("result.show")
    await expect(page.get_by_role("dialog")).to_contain_text("abandoned in round 1")
    await expect(page.locator(".connection p")).to_have_count(0)
    await user.check_screen()
    await user.open("/r/ZZZZZZ")
    await expect(page.get_by_role("heading")).to_have_text(user.texts["refusal.guests_off"])
