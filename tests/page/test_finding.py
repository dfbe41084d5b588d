"""Around a game: quick match, the record that it leaves, public tables, and changing browser."""

import asyncio
import json

import nats
import pytest
from playwright.async_api import expect
from tests.cli.commands import run
from tests.page.duel import VISITOR, rolls_of, start_duel, take_default
from tests.page.visitor import DESK, MESSENGER, SERVICES

from roundtrip.client import Client, has_ended
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import BOT_LEVEL_EASY


@pytest.fixture
def ruinous_stack(start_stack, tmp_path):
    """Whoever rolls a second time cannot pay the tax."""
    built_in = SERVICES / "roundtrip" / "games" / "travel" / "board.json"
    board = json.loads(built_in.read_text(encoding="utf-8"))
    start, city, _, tax, *_ = squares = board["squares"]
    board["squares"] = [start, *[tax | {"amount": 600}] * 26, *[city] * 3, squares[8], squares[24]]
    board["groups"] = board["groups"][:1]
    (tmp_path / "travel.json").write_text(json.dumps(board), encoding="utf-8")
    return start_stack(boards_dir=tmp_path, queue_bots_after_seconds=600)


async def test_a_quick_match_leads_to_a_check_a_record_a_replay_and_a_rematch(
    ruinous_stack, visit, connect, tmp_path
):
    mina = await visit(ruinous_stack, size=MESSENGER)
    page = mina.page
    await mina.call_self("Mina")
    await mina.press("quick.title")
    await mina.press("quick.search")
    await expect(page.get_by_text("Bots fill the empty seats in")).to_be_visible()
    await expect(page.get_by_role("timer")).not_to_have_text("0:00")
    await mina.check_screen()
    await mina.press("quick.cancel")
    await page.get_by_label(mina.words["quick.humans_only"]).check()
    theo = await connect(ruinous_stack, nickname="Theo")
    twin = await connect(ruinous_stack, token=await mina.token())
    assert (await twin.get_place()).WhichOneof("kind") is None
    await twin.disconnect()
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
    link = page.get_by_label(mina.words["replay.link"])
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


async def test_public_tables_can_be_joined_and_watched(stack, visit, connect):
    visitor = await visit(stack, language="ko", size=DESK)
    await visitor.press("tables.title")
    host = await connect(stack, nickname="<b>Open</b>")
    await host.create_lobby(LobbyRules(game="highway", listed=True))
    player = await connect(stack, nickname="On show")
    await player.create_lobby(LobbyRules(game="travel", listed=True))
    await player.add_bot()
    room_id = (await player.start_game()).room.room_id

    rows = visitor.page.get_by_role("listitem")
    watch = rows.filter(has_text="On show").get_by_role("link")
    await expect(watch).to_be_visible()
    await visitor.check_screen()
    await watch.click()
    await visitor.at_table()
    await visitor.open(f"/replay/{room_id}")
    await expect(visitor.text("replay.still_on")).to_be_visible()
    await visitor.open("/replay/no-such-room")
    await expect(visitor.text("replay.gone")).to_be_visible()

    await visitor.open("/tables")
    await rows.filter(has_text="<b>Open</b>").get_by_role("button").click()
    await host.wait_for_place(lambda place: len(place.lobby.members) == 2)
    await expect(visitor.page.locator(".members")).to_contain_text("<b>Open</b>")


async def test_a_link_moves_a_guest_and_its_seat_once(stack, visit, connect):
    duel = await start_duel(stack, visit, connect)
    old = duel.visitor
    await old.press("menu")
    await old.press("transfer.title")
    await old.press("transfer.make")
    link = await old.page.get_by_label(old.words["transfer.link"]).input_value()
    secret = link.partition("/transfer#")[2]
    await old.check_screen()

    # Opening the link, as a preview would, uses nothing up.
    new = await visit(stack, f"/transfer#{secret}", language="ko", size=MESSENGER)
    await expect(new.button("transfer.redeem")).to_be_visible()
    await new.check_screen()
    assert not (await duel.rival.get_transfer(secret)).redeemed

    await new.press("transfer.redeem")
    await new.at_table()
    assert secret not in new.page.url
    await expect(old.text("transfer.moved")).to_be_visible()
    stranger = await connect(stack, token=await old.token())
    assert stranger.player.id != duel.twin.player.id

    rolled, seen = await rolls_of(VISITOR, duel.rival), duel.update.table.prompt.id
    await new.answers("roll").get_by_role("button").first.click()
    await duel.rival.wait_for_update(lambda update: update.table.prompt.id != seen)
    assert await rolls_of(VISITOR, duel.rival) == rolled + 1

    await old.open(f"/transfer#{secret}")
    await old.press("transfer.redeem")
    await expect(old.text("refusal.bad_transfer")).to_be_visible()


async def test_the_old_browser_signs_out_however_late_it_is_next_opened(stack, visit, connect):
    old = await visit(stack, "/transfer")
    await old.press("transfer.make")
    link = await old.page.get_by_label(old.words["transfer.link"]).input_value()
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


async def test_a_search_that_a_full_service_ends_says_so(start_stack, visit, connect):
    stack = start_stack(max_rooms=1, queue_bots_after_seconds=0.1)
    first = await connect(stack)
    await first.create_lobby(LobbyRules(game="travel"), [BOT_LEVEL_EASY], start=True)
    await first.wait_for_update()
    visitor = await visit(stack, "/quick")
    await visitor.press("quick.search")
    await expect(visitor.text("refusal.service_full")).to_be_visible()
    await expect(visitor.text("quick.stopped")).to_be_hidden()
    await expect(visitor.button("quick.search")).to_be_visible()
