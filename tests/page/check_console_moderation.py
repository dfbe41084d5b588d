"""The console in a moderator's hands: reports, sanctions, farms and a player's data."""

import json

from playwright.async_api import expect
from tests.admin.operators import WITH_ADMIN, Operator
from tests.fixtures.stacks import eventually
from tests.page.browser_user import DESKTOP
from tests.page.console_data import (
    THROWN_GAMES,
    UNHURRIED,
    indexed,
    throw_game,
)
from tests.page.reporting import ban_notice, report_line
from tests.page.unhurried import unhurried
from tests.services.gameplay import catch_up

from roundtrip.v1 import moderation_pb2 as moderation
from roundtrip.v1.conduct_pb2 import REPORT_REASON_CHEATING
from roundtrip.v1.table_pb2 import CONTROL_BOT, PHASE_RUNNING

MARKUP_NAME = "<img src=x><b>Bold"
MARKUP_LINE = "<img src=x onerror=alert(1)> <b>You are useless</b>"
INJECTED = "main img[src=x], main .free-text b, dialog img"


async def test_an_abuser_is_reported_and_banned_and_the_game_goes_on(
    admin_stack, owner, open_browser, open_console, connect
):
    witness = await connect(admin_stack, nickname="Witness")
    lobby = (await witness.create_lobby(unhurried("travel"))).lobby
    players = []
    for nickname in ("Victim", MARKUP_NAME):
        user = await open_browser(admin_stack, f"/r/{lobby.code}", size=DESKTOP)
        await user.set_nickname(nickname)
        await user.press("invitation.join")
        players.append(user)
        await witness.wait_for_place(lambda place: len(place.lobby.members) == len(players) + 1)
    victim, abuser = players
    await witness.start_game()
    for user in players:
        await user.wait_for_table()
        await user.press("chat")
    await victim.say("Good luck")
    await expect(abuser.chat_lines()).to_have_count(1)
    await abuser.say(MARKUP_LINE)
    await report_line(victim.page, MARKUP_LINE)

    console = await open_console(admin_stack, await owner.colleague("on-duty", "moderator"))
    await console.page.locator(".sidebar").get_by_text(console.texts["reports"]).click()
    await console.button("report.review", console.rows(MARKUP_NAME, "Victim")).click()
    lines = console.page.locator(".chat-log li")
    await expect(lines.locator(".free-text")).to_have_text(["Good luck", MARKUP_LINE])
    await expect(console.page.locator(".chat-log .reported .free-text")).to_have_text(MARKUP_LINE)
    await expect(console.page.locator(".replay-table .seat .name").last).to_have_text(MARKUP_NAME)
    await expect(console.page.locator(".board-area .square")).to_have_count(32)
    await expect(console.page.locator(INJECTED)).to_have_count(0)
    await console.act("ban", {"reason": "Insults <b>in chat</b>"})
    await expect(console.page.locator(".screen-header .tag")).to_have_text("Upheld")
    await expect(console.rows("Ban", "Insults <b>in chat</b>", "on-duty")).to_have_count(1)

    await expect(ban_notice(abuser.page)).to_contain_text("Insults <b>in chat</b>")
    update = await witness.wait_for_update(lambda it: it.table.seats[2].control == CONTROL_BOT)
    seated = [witness, await connect(admin_stack, token=await victim.token())]
    next_round = update.table.round + 2
    while update.table.round < next_round:
        mover = seated[update.table.prompt.seat - 1] if update.table.prompt.seat < 3 else None
        if mover:
            await catch_up([mover], update.number)
            await mover.move(update.table.prompt.default_move)
        update = await witness.wait_for_update(
            lambda it, was=update.table.prompt.id: it.table.prompt.id != was
        )
    assert update.table.phase == PHASE_RUNNING
    await expect(victim.page.locator(".game-clock h1")).to_have_text(f"Round {next_round}")

    await console.sign_in_as(owner)
    await console.open("/audit?operator=on-duty")
    await expect(console.rows().locator("td > div > b")).to_have_text(
        ["Ban", "Read a report", "Sign in", "Make a sign-in link"]
    )
    await expect(console.rows("Ban", MARKUP_NAME, "Insults <b>in chat</b>", "Done")).to_be_visible()
    await expect(console.rows().first.locator("time")).to_contain_text("GMT+9")
    await expect(console.page.locator(INJECTED)).to_have_count(0)


async def test_a_player_is_found_sanctioned_exported_and_deleted(
    admin_stack, owner, open_console, connect
):
    player_id = await indexed(owner, await connect(admin_stack, nickname="성가신 까치"))
    console = await open_console(admin_stack, owner, language="ko")
    page, keyboard = console.page, console.page.keyboard
    await console.open("/players")
    await console.field("players.find").fill("가신")
    await keyboard.press("Enter")
    await expect(console.rows()).to_have_count(1)
    await console.rows().get_by_role("link").press("Enter")

    # By keyboard alone: past the link to the list, to the first action.
    await expect(console.button("warn")).to_be_visible()
    for key in ("Tab", "Tab", "Enter"):
        await keyboard.press(key)
    await expect(console.field("reason")).to_be_focused()
    await keyboard.type("Be kind")
    await keyboard.press("Enter")
    await expect(console.rows("Be kind")).to_have_count(1)
    await expect(console.button("warn")).to_be_focused()

    await console.act("mute", {"reason": "도배"})
    await console.act("lift", within=console.rows("도배"))
    await expect(console.rows("도배")).to_have_count(0)
    await console.act("rename", {"reason": "이름", "rename.nickname": "얌전한 까치"})
    await expect(page.locator("h1")).to_have_text("얌전한 까치")
    listed = await owner.call(moderation.ListSanctionsRequest(player_id=player_id))
    assert [
        (each.sanction.reason, each.in_force, max(0, each.sanction.until - each.sanction.at))
        for each in listed.sanctions
    ] == [("이름", True, 7 * 86_400), ("도배", False, 86_400), ("Be kind", True, 0)]

    exported = await console.download(console.button("export"))
    assert player_id in json.dumps(json.loads(exported))
    await console.press("delete")
    await console.button("delete", console.dialog).click()
    await expect(console.dialog.locator("input:invalid")).to_have_count(1)
    await console.field("delete.confirm").check()
    await console.button("delete", console.dialog).click()
    await expect(page.locator(".screen-header .tag")).to_have_text(console.texts["player.deleted"])
    await expect(console.main).not_to_contain_text("까치")


async def test_reports_and_farms_are_dismissed_and_a_leaderboard_line_is_removed(
    start_stack, open_console, connect
):
    stack = start_stack(services=WITH_ADMIN, **UNHURRIED)
    farmer = await connect(stack, nickname="Farmer")
    for _ in range(THROWN_GAMES):
        thrown = await throw_game(farmer, await connect(stack))
    for comment in ("First", "Second"):
        reporter = await connect(stack)
        await reporter.report_player(farmer.player.id, REPORT_REASON_CHEATING, comment=comment)
    console = await open_console(stack, Operator(stack))
    badge = console.page.locator(".sidebar .badge")
    await expect(badge).to_have_text("2")
    await console.open("/reports")
    await console.press("report.review")
    await expect(console.main).to_contain_text("First")
    await console.press("report.dismiss")
    await expect(badge).to_have_text("1")
    await console.press("report.next")
    await expect(console.main).to_contain_text("Second")
    await console.press("report.uphold")
    await expect(badge).to_have_count(0)
    await console.press("report.reopen")
    await expect(badge).to_have_text("1")

    async def trade_flags():
        flags = (await Operator(stack).call(moderation.ListFarmFlagsRequest())).trade_flags
        return len(flags) == THROWN_GAMES and flags

    latest = (await eventually(trade_flags))[0]
    await console.press("farms")
    await console.rows().get_by_role("link").first.click()
    await expect(console.main).to_contain_text(thrown)
    await expect(console.page.get_by_role("slider")).to_have_value(str(latest.update))
    await console.press("farms")
    for left in reversed(range(THROWN_GAMES)):
        await console.act("farms.dismiss", within=console.rows("Farmer").first)
        await expect(console.rows()).to_have_count(left)
    await expect(console.main).to_contain_text(f"{THROWN_GAMES} of {THROWN_GAMES}")
    await console.act("farms.dismiss")
    await expect(console.text("farms.empty")).to_be_visible()

    async def is_listed():
        return farmer.player.id in [it.player.id for it in await farmer.get_leaderboard("travel")]

    await console.press("leaderboards")
    await console.act("leaderboards.remove", within=console.rows("Farmer"))
    assert not await is_listed()
    await console.press("leaderboards.restore")
    await eventually(is_listed)
