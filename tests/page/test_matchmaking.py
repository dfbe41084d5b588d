"""Quick match, ratings and profiles, the public listing, and transfers to another browser."""

import asyncio
import json

import nats
import pytest
from playwright.async_api import expect
from tests.cli.commands import run
from tests.page.browser_user import DESKTOP, SERVICES, SMALL_PHONE
from tests.page.travel_game import USER_SEAT, rolls_of, start_travel_game, take_default

from roundtrip.client import Client, has_ended
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import BOT_LEVEL_EASY


@pytest.fixture
def high_tax_stack(start_stack, tmp_path):
    """Whoever rolls a second time cannot pay the tax."""
    built_in = SERVICES / "roundtrip" / "games" / "travel" / "board.json"
    board = json.loads(built_in.read_text(encoding="utf-8"))
    start, city, _, tax, *_ = squares = board["squares"]
    board["squares"] = [start, *[tax | {"amount": 600}] * 26, *[city] * 3, squares[8], squares[24]]
    board["groups"] = board["groups"][:1]
    (tmp_path / "travel.json").write_text(json.dumps(board), encoding="utf-8")
    return start_stack(boards_dir=tmp_path, queue_bots_after_seconds=600)


async def test_a_quick_match_leads_to_a_check_a_rating_a_replay_and_a_rematch(
    high_tax_stack, open_browser, connect, tmp_path
):
    mina = await open_browser(high_tax_stack, size=SMALL_PHONE)
    page = mina.page
    await mina.set_nickname("Mina")
    await mina.press("quick.title")
    await mina.press("quick.search")
    await expect(page.get_by_text("Bots fill the empty seats in")).to_be_visible()
    await expect(page.get_by_role("timer")).not_to_have_text("0:00")
    await mina.check_screen()
    await mina.press("quick.cancel")
    await page.get_by_label(mina.texts["quick.humans_only"]).check()
    theo = await connect(high_tax_stack, nickname="Theo")
    user_client = await connect(high_tax_stack, token=await mina.token())
    assert (await user_client.get_place()).WhichOneof("kind") is None
    await user_client.disconnect()
    await mina.check_screen()
    await mina.button("quick.search").press("Enter")
    await expect(mina.text("quick.no_bots")).to_be_visible()

    await theo.join_queue("travel", 2)
    update = await theo.wait_for_update(lambda each: all(s.connected for s in each.table.seats))
    answers = 0
    while not has_ended(update):
        if update.table.prompt.seat == update.own.seat:
            await take_default(theo, update, theo)
        else:
            await mina.answers("roll").get_by_role("button").first.click()
            answers += 1
        was = update.table.prompt.id
        update = await theo.wait_for_update(lambda later, was=was: later.table.prompt.id != was)
    await expect(page.locator(".standings li")).to_have_count(2)

    await mina.press("check.button")
    await expect(mina.text("dice.matches")).to_be_visible()
    await expect(page.get_by_role("dialog")).to_contain_text(f"move that it noted ({answers})")
    await mina.check_screen()
    async with page.expect_download() as download:
        await mina.press("replay.save")
    await (await download.value).save_as(file := tmp_path / "saved.json")
    assert not any("own" in each for each in json.loads(file.read_bytes())["updates"])
    verified = await asyncio.to_thread(run, "verify", file)
    assert verified.returncode == 0
    assert f"move that it noted ({answers})" in verified.stdout
    await mina.press("close")

    await mina.press("replay.title")
    await mina.press("replay.share")
    link = page.get_by_label(mina.texts["replay.link"])
    assert (await link.input_value()).endswith(f"/replay/{update.room_id}")
    await page.go_back()
    await mina.press("result.rematch")
    await theo.rematch(update.room_id)
    await expect(page.locator(".members .name")).to_contain_text(["Mina", "Theo"])

    (rating,) = [each for each in (await theo.get_profile()).ratings if each.games]
    await mina.open("/leaderboard")
    await expect(page.locator(".leaders li")).to_have_count(2)
    await mina.check_screen()
    await page.get_by_role("link", name="Theo").click()
    await expect(page.locator(".ratings .points")).to_have_text(f"{rating.points:,}")
    await expect(page.locator(".listing li")).to_contain_text("Mina")
    await mina.check_screen()
    await mina.press("replay.title")
    await expect(page.get_by_role("slider")).to_have_attribute("max", str(update.number))


async def test_public_lobbies_and_games_can_be_joined_and_watched(stack, open_browser, connect):
    user = await open_browser(stack, language="ko", size=DESKTOP)
    await user.press("tables.title")
    host = await connect(stack, nickname="<b>Open</b>")
    await host.create_lobby(LobbyRules(game="highway", listed=True))
    player = await connect(stack, nickname="On show")
    await player.create_lobby(LobbyRules(game="travel", listed=True))
    await player.add_bot()
    room_id = (await player.start_game()).room.room_id

    rows = user.page.get_by_role("listitem")
    watch = rows.filter(has_text="On show").get_by_role("link")
    await expect(watch).to_be_visible()
    await user.check_screen()
    await watch.click()
    await user.wait_for_table()
    await user.open(f"/replay/{room_id}")
    await expect(user.text("replay.still_on")).to_be_visible()
    await user.open("/replay/no-such-room")
    await expect(user.text("replay.gone")).to_be_visible()

    await user.open("/tables")
    await rows.filter(has_text="<b>Open</b>").get_by_role("button").click()
    await host.wait_for_place(lambda place: len(place.lobby.members) == 2)
    await expect(user.page.locator(".members")).to_contain_text("<b>Open</b>")


async def test_a_link_moves_a_guest_and_its_seat_once(stack, open_browser, connect):
    game = await start_travel_game(stack, open_browser, connect)
    old = game.user
    await old.press("menu")
    await old.press("transfer.title")
    await old.press("transfer.make")
    link = await old.page.get_by_label(old.texts["transfer.link"]).input_value()
    secret = link.partition("/transfer#")[2]
    await old.check_screen()

    # Opening the link, as a preview would, uses nothing up.
    new = await open_browser(stack, f"/transfer#{secret}", language="ko", size=SMALL_PHONE)
    await expect(new.button("transfer.redeem")).to_be_visible()
    await new.check_screen()
    assert not (await game.opponent.get_transfer(secret)).redeemed

    await new.press("transfer.redeem")
    await new.wait_for_table()
    assert secret not in new.page.url
    await expect(old.text("transfer.moved")).to_be_visible()
    stranger = await connect(stack, token=await old.token())
    assert stranger.player.id != game.user_client.player.id

    rolled, seen = await rolls_of(USER_SEAT, game.opponent), game.update.table.prompt.id
    await new.answers("roll").get_by_role("button").first.click()
    await game.opponent.wait_for_update(lambda update: update.table.prompt.id != seen)
    assert await rolls_of(USER_SEAT, game.opponent) == rolled + 1

    await old.open(f"/transfer#{secret}")
    await old.press("transfer.redeem")
    await expect(old.text("refusal.bad_transfer")).to_be_visible()


async def test_the_old_browser_signs_out_however_late_it_is_next_opened(
    stack, open_browser, connect
):
    old = await open_browser(stack, "/transfer")
    await old.press("transfer.make")
    link = await old.page.get_by_label(old.texts["transfer.link"]).input_value()
    secret = link.partition("#")[2]
    await old.page.goto("about:blank")
    device = Client(stack.gateways)
    moved = await device.redeem_transfer(secret)
    await device.close()

    # A month passes, for the store and for the browser.
    async with await nats.connect(stack.nats_url) as connection:
        await connection.jetstream().purge_stream("TRANSFERS")
    await old.page.add_init_script("{ const now = Date.now; Date.now = () => now() + 30 * 864e5 }")
    await old.open("/")

    await expect(old.text("transfer.moved")).to_be_visible()
    assert (await connect(stack, token=await old.token())).player.id != moved.id


async def test_a_search_that_a_full_service_ends_says_so(start_stack, open_browser, connect):
    stack = start_stack(max_rooms=1, queue_bots_after_seconds=0.1)
    first = await connect(stack)
    await first.create_lobby(LobbyRules(game="travel"), [BOT_LEVEL_EASY], start=True)
    await first.wait_for_update()
    user = await open_browser(stack, "/quick")
    await user.press("quick.search")
    await expect(user.text("refusal.service_full")).to_be_visible()
    await expect(user.text("quick.stopped")).to_be_hidden()
    await expect(user.button("quick.search")).to_be_visible()
