"""The console's roles, downloads, games, rooms, announcements, credentials and errors."""

import csv
import json
import re

import pytest
from playwright.async_api import expect
from tests.admin.operators import WITH_ADMIN, Operator
from tests.fixtures.stacks import eventually
from tests.page.console_data import (
    indexed,
    play_eagerly,
    start_friendly_game,
    throw_game,
)

from roundtrip.refusal import Refused
from roundtrip.v1 import admin_pb2 as admin
from roundtrip.v1.table_pb2 import PHASE_CLOSED

FORMULA_NAME = "=SUM(1+2)"


async def test_a_formula_stays_text_in_the_downloaded_csv(
    admin_stack, owner, open_console, connect
):
    player_id = await indexed(owner, await connect(admin_stack, nickname=FORMULA_NAME))
    console = await open_console(admin_stack, owner)
    file = await console.download(console.button("csv.players"))
    assert file.startswith("\N{BYTE ORDER MARK}".encode())
    [row] = [row for row in csv.reader(file.decode().splitlines()) if player_id in row]
    assert f"'{FORMULA_NAME}" in row


async def test_each_role_sees_only_what_it_may_do(admin_stack, owner, open_console, connect):
    winner, loser = await connect(admin_stack), await connect(admin_stack)
    room_id = await throw_game(winner, loser, ["Hello"])
    screens = {
        f"/players/{winner.player.id}": ("tbody tr", "ban", "export", "delete"),
        f"/games/{room_id}": (".board-area", "chat.read", "trades.read", "void"),
        "/notice": (".panel .tag", "notice.publish", "maintenance.start"),
    }
    for role, hidden_sections, shown in (
        ("viewer", {"reports", "farms", "webhooks", "operators", "audit"}, set()),
        ("moderator", {"webhooks", "operators", "audit"}, {"ban", "chat.read", "trades.read"}),
        ("owner", set(), {key for _, *keys in screens.values() for key in keys}),
    ):
        console = await open_console(admin_stack, await owner.colleague(f"a-{role}", role))
        for name in ("reports", "farms", "webhooks", "operators", "audit"):
            link = console.page.locator(f".sidebar a[href='/{name}']")
            await expect(link).to_have_count(int(name not in hidden_sections))
        for path, (loaded, *keys) in screens.items():
            await console.open(path)
            await expect(console.main.locator(loaded).first).to_be_visible()
            for key in keys:
                await expect(console.button(key)).to_have_count(int(key in shown))
        await console.open("/audit")
        heading = console.texts["audit" if role == "owner" else "refusal.role_too_low"]
        await expect(console.page.locator("h1")).to_have_text(heading)
        await console.page.context.close()


async def test_a_game_is_found_read_replayed_and_voided(admin_stack, owner, open_console, connect):
    winner, loser = await connect(admin_stack, nickname="Farmer"), await connect(admin_stack)
    room_id = await throw_game(winner, loser, ["Same as last time?"])
    last = winner.state.update.number

    async def has_ended():
        return (await owner.call(admin.GetGameRecordRequest(room_id=room_id))).game.ending

    async def audited():
        log = await owner.call(admin.ListAuditEntriesRequest(room_id=room_id))
        return [entry.method for entry in reversed(log.entries)]

    await eventually(has_ended)
    console = await open_console(admin_stack, owner)
    await console.open("/games")
    await console.field("player.id").fill(winner.player.id)
    await console.press("filters.find")
    await expect(console.rows()).to_have_count(1)
    await console.rows().get_by_role("link").first.click()
    slider = console.page.get_by_role("slider")
    await expect(slider).to_have_value(str(last))
    assert await audited() == []

    await console.press("chat.read")
    await expect(console.page.locator(".chat-log")).to_contain_text("Same as last time?")
    await console.press("trades.read")
    first_trade = console.page.locator(".trade-log li").first
    await expect(first_trade).to_contain_text(re.compile("gave ₩.*Farmer gave nothing"))
    await first_trade.get_by_role("button").click()
    await expect(slider).not_to_have_value(str(last))
    replay = json.loads(await console.download(console.button("replay.download")))
    assert (replay["format"], len(replay["updates"])) == ("roundtrip-replay-1", last)

    await console.act("void", {"reason": "Thrown"})
    await expect(console.page.locator(".screen-header")).to_contain_text("Voided")
    await expect(console.button("void")).to_have_count(0)
    assert await audited() == ["GetGameChat", "GetGameTrades", "VoidGame"]


async def test_a_room_is_closed_and_the_notice_and_maintenance_reach_players(
    admin_stack, owner, open_console, connect
):
    seated = [await connect(admin_stack, nickname=name) for name in ("Stuck Host", "Stuck Guest")]
    await start_friendly_game("highway", *seated)
    await play_eagerly(seated, 4)
    console, player = await open_console(admin_stack, owner), seated[0]
    await console.open("/rooms?q=Stuck")
    await console.act("rooms.close", within=console.rows("Stuck Host"))
    await player.wait_for_update(lambda update: update.table.phase == PHASE_CLOSED)

    await console.open("/notice")
    await console.press("notice.publish")
    await expect(console.text("refusal.blank_text")).to_be_visible()
    await console.field("notice.en").fill("Back at noon")
    await console.press("notice.publish")
    await eventually(lambda: player.state.standing.announcement.notice_en == "Back at noon")
    await console.press("notice.remove")
    await eventually(lambda: not player.state.standing.announcement.notice_en)
    for key, is_on in (("maintenance.start", True), ("maintenance.end", False)):
        await console.act(key)
        await expect(console.text("maintenance.banner")).to_have_count(int(is_on))
        await eventually(lambda on=is_on: player.state.standing.announcement.maintenance == on)


async def test_an_operator_is_added_and_revoked_and_the_log_is_paged(
    admin_stack, owner, open_console
):
    console = await open_console(admin_stack, owner)
    await console.open("/operators")
    await console.press("operators.add")
    await console.field("operators.name").fill("owner")
    await console.button("operators.add", console.dialog).click()
    await expect(console.dialog).to_contain_text(console.texts["refusal.credential_exists"])
    await console.field("operators.name").fill("intern")
    await console.button("operators.add", console.dialog).click()
    intern = Operator(admin_stack, await console.dialog.locator("[readonly]").input_value())
    await console.press("close")

    for _ in range(30):
        with pytest.raises(Refused, match="role_too_low"):
            await intern.call(admin.RevokeCredentialRequest(name="owner"))
    await console.rows("intern").get_by_role("link").click()
    await expect(console.rows("Refused")).to_have_count(25)
    await console.press("pager.next")
    await expect(console.rows("Refused")).to_have_count(5)
    await console.page.reload()
    await expect(console.rows("Refused")).to_have_count(5)
    await console.press("pager.previous")
    await expect(console.rows("Refused")).to_have_count(25)

    interns = await open_console(admin_stack, intern)
    await console.open("/operators")
    await console.act("operators.revoke", within=console.rows("intern"))
    await interns.press("players")
    await expect(interns.field("sign_in.key")).to_be_visible()


async def test_an_outage_is_shown_and_can_be_retried(start_stack, open_console):
    stack = start_stack(services=WITH_ADMIN)
    console = await open_console(stack, Operator(stack))
    await expect(console.text("chart.empty")).to_be_visible()
    async with stack.down("admin"):
        await console.press("games")
        await expect(console.text("refusal.unavailable")).to_be_visible()
    await console.press("retry")
    await expect(console.text("games.empty")).to_be_visible()
    for path, key in (("/players/nobody-at-all", "refusal.no_such_player"), ("/x", "not_found")):
        await console.open(path)
        await expect(console.text(key)).to_be_visible()
