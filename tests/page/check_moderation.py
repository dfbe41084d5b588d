"""Reports, sanctions, the notice and one's own data, on a small phone."""

import json

import pytest
from playwright.async_api import expect
from tests.admin.operators import WITH_ADMIN, Operator
from tests.fixtures.stacks import eventually
from tests.page.reporting import ban_notice
from tests.page.travel_game import start_travel_game

from roundtrip.runtime.sanctions import BAN
from roundtrip.v1 import moderation_pb2 as api
from roundtrip.v1.conduct_pb2 import REPORT_REASON_CHAT, REPORT_REASON_NAME

SMALL = {"width": 360, "height": 560}
MARKUP = "<b>Rude</b> <img src=x>"


@pytest.fixture
def stack(shared_stack):
    return shared_stack(services=WITH_ADMIN)


async def look(user):
    await user.page.evaluate("for (const each of document.getAnimations()) each.cancel()")
    await user.check_screen()


async def test_a_player_reports_is_sanctioned_and_deletes_their_data(stack, open_browser, connect):
    game = await start_travel_game(stack, open_browser, connect, size=SMALL, language="ko")
    user, rival, owner = game.user, game.opponent, Operator(stack)
    dialog, own_id = user.page.get_by_role("dialog"), game.user_client.player.id

    async def send_report(count):
        await dialog.get_by_role("button", name=user.texts["report.send"]).click()
        await user.text("report.sent").wait_for()

        async def queue():
            found = await owner.call(api.ListReportsRequest(player_id=rival.player.id))
            return len(found.reports) == count and found.reports[0]

        return await eventually(queue)

    line = await rival.say(MARKUP)
    await user.press("chat")
    await user.say("그만하세요")
    await expect(user.chat_lines()).to_have_count(2)
    await look(user)
    await user.press("report.line")
    await expect(dialog.locator("blockquote")).to_have_text(MARKUP)
    await look(user)
    report = await send_report(1)
    evidence = await owner.call(api.GetReportRequest(report_id=report.id))
    assert (report.reason, evidence.line_id) == (REPORT_REASON_CHAT, line.say.id)
    await user.press("close")
    await user.press("menu")
    await look(user)
    await dialog.get_by_role("button", name=user.texts["report"]).click()
    await dialog.get_by_label(user.texts["report.reason"]).select_option(str(REPORT_REASON_NAME))
    await look(user)
    assert (await send_report(2)).reason == REPORT_REASON_NAME

    await owner.call(
        api.RenamePlayerRequest(player_id=rival.player.id, reason="x", nickname="Kind")
    )
    await expect(user.page.locator(".seat .name").first).to_have_text("Kind")
    await owner.call(api.MutePlayerRequest(player_id=own_id, reason=MARKUP, seconds=3600))
    await expect(dialog.locator("blockquote")).to_have_text(MARKUP)
    await look(user)
    await user.press("sanction.read")
    try:
        await owner.call(api.SetNoticeRequest(notice_en=f"{MARKUP} Back at ten."))
        await owner.call(api.SetMaintenanceRequest(on=True))
        announcement = user.page.locator(".announcement")
        await expect(announcement).to_contain_text(user.texts["maintenance"])
        await expect(announcement).to_contain_text(MARKUP)
        await look(user)
        await announcement.get_by_role("button").click()
        await expect(announcement).to_have_count(0)
        visitor = await open_browser(stack, size=SMALL)
        await visitor.text("maintenance").wait_for()
        await look(visitor)
        await visitor.open("/account")
        await visitor.button("data.download").scroll_into_view_if_needed()
        await look(visitor)
    finally:
        await owner.call(api.SetMaintenanceRequest(on=False))
        await owner.call(api.SetNoticeRequest())

    # The reason is the word by which a revoked token is known.
    ban = api.BanPlayerRequest(player_id=own_id, reason="revoked", seconds=86_400)
    await owner.call(ban)
    await expect(ban_notice(user.page)).to_contain_text("revoked")
    await owner.call(api.LiftSanctionRequest(player_id=own_id, kind=BAN))
    await expect(ban_notice(user.page)).to_have_count(0)
    await owner.call(ban)
    await ban_notice(user.page).wait_for()
    await user.open("/")
    await ban_notice(user.page).wait_for()
    await look(user)
    async with user.page.expect_download() as download:
        await user.press("data.download")
    data = json.loads((await (await download.value).path()).read_text(encoding="utf-8"))
    assert [each["text"] for each in data["chat"]] == ["그만하세요"]
    token = await user.token()
    await user.press("data.delete")
    await look(user)
    await user.press("data.delete.action")
    await user.text("data.deleted").wait_for()
    assert await user.token() != token
    await rival.wait_for_update(
        lambda it: it.table.setup.plan.occupants[1].player.nickname.startswith("#")
    )
