"""Every screen of the console, with data. `--capture=no` prints the folder of the screenshots."""

import pytest
from playwright.async_api import expect
from tests.admin.backend.receiver import open_receiver
from tests.admin.operators import WITH_ADMIN, Operator
from tests.fixtures.stacks import eventually
from tests.page.browser_user import DESKTOP, PHONE
from tests.page.console_data import (
    THROWN_GAMES,
    UNHURRIED,
    index_a_month,
    play_eagerly,
    rate_games,
    start_friendly_game,
    throw_game,
)

from roundtrip.v1 import moderation_pb2 as moderation
from roundtrip.v1.conduct_pb2 import REPORT_REASON_CHEATING, REPORT_REASON_NAME
from roundtrip.v1.gateway_pb2 import EMOTICON_LAUGH
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.webhooks_pb2 import ListDeliveriesRequest

DAY_S = 86_400
CHAT = [
    (0, "Hello, all. Good luck!"),
    (2, "안녕하세요, 잘 부탁드려요"),
    (0, "Would you sell me that city?"),
    (1, "No. Stop asking."),
    (2, EMOTICON_LAUGH),
    (1, "You are the worst player I have ever met. Quit and never come back."),
    (0, "That was uncalled for."),
]


async def stage_screens(stack, owner, connect):
    """Returns the paths of the screens that show one record, by name."""
    await rate_games(stack, (await index_a_month(stack))[:8], 40)
    names = ("Calm Otter", "Angry Magpie", "느긋한 판다", "Lucky Fox", "Sleepy Seal", "Shy Hare")
    *seated, farmer, host, guest = [await connect(stack, nickname=name) for name in names]
    victim, abuser, witness = (client.player.id for client in seated)
    farmer_id, guest_id = farmer.player.id, guest.player.id

    for _ in range(THROWN_GAMES):
        lines = ("Same as last time?", "네, 돈 보낼게요")
        thrown = await throw_game(farmer, await connect(stack), lines)
    highway = await start_friendly_game("highway", host, guest)
    await play_eagerly([host, guest], 30)
    await farmer.create_lobby(LobbyRules(game="highway"))
    travel = await start_friendly_game("travel", *seated)
    await play_eagerly(seated, 60)
    said = [await seated[seat].say(words) for seat, words in CHAT]

    comment = "They have been like this for the whole game."
    await seated[0].report_player(abuser, room_id=travel, line_id=said[5].say.id, comment=comment)
    await seated[2].report_player(abuser, REPORT_REASON_NAME, room_id=travel)
    await host.report_player(farmer_id, REPORT_REASON_CHEATING)

    async def all_reports():
        reports = (await owner.call(moderation.ListReportsRequest(state="open"))).reports
        return len(reports) == 3 and reports

    report = (await eventually(all_reports))[0]
    moderator = await owner.colleague("night-shift", "moderator")
    await owner.colleague("dashboard", "viewer")
    for request in (
        moderation.WarnPlayerRequest(player_id=guest_id, reason="Please do not stall the game."),
        moderation.MutePlayerRequest(player_id=farmer_id, reason="광고 도배", seconds=DAY_S),
        moderation.MutePlayerRequest(player_id=witness, reason="Spam."),
        moderation.LiftSanctionRequest(player_id=witness, kind="SANCTION_KIND_MUTE"),
    ):
        await moderator.call(request)
    notice = {
        "notice_ko": "오늘 밤 11시에 10분간 점검합니다.",
        "notice_en": "Maintenance at 23:00 KST.",
    }
    await owner.call(moderation.SetNoticeRequest(**notice, seconds=DAY_S))
    assert report.reporter.id == victim
    return {
        "report": f"/reports/{report.id}",
        "player": f"/players/{farmer_id}",
        "running-game": f"/games/{highway}",
        "game": f"/games/{thrown}",
    }


@pytest.mark.timeout(420)
@pytest.mark.parametrize(("language", "size"), [("en", DESKTOP), ("ko", DESKTOP), ("en", PHONE)])
async def test_every_screen_fits_and_is_accessible(
    start_stack, open_console, connect, tmp_path, language, size
):
    stack = start_stack(services=WITH_ADMIN, **UNHURRIED)
    owner = Operator(stack)
    async with open_receiver() as receiver:
        await receiver.register(owner, types=["report.filed"])
        records = await stage_screens(stack, owner, connect)

        async def find_delivered():
            return (await owner.call(ListDeliveriesRequest(state="delivered"))).deliveries

        records["delivery"] = f"/webhooks/{(await eventually(find_delivered))[0].id}"
    print(f"Screenshots: {tmp_path}")

    faults = {}

    async def check(user, name):
        await user.wait_until_loaded()
        file = f"{language}-{size['width']}-{name}.png"
        await user.page.screenshot(path=tmp_path / file, full_page=True, animations="disabled")
        try:
            await user.check_screen()
            assert not await user.page.locator(".refusal, .empty").all_inner_texts()
            assert "console." not in await user.page.locator("body").inner_text()
        except AssertionError as fault:
            faults[file] = str(fault)

    user = await open_console(stack, language=language, size=size)
    await expect(user.field("sign_in.key")).to_be_visible()
    await check(user, "sign-in")
    await user.sign_in_as(owner)
    for name, path in records.items():
        await user.open(path)
        if name == "game":
            await user.press("chat.read")
            await user.press("trades.read")
        if name not in ("player", "delivery"):
            await expect(user.page.locator(".board-area .square").first).to_be_visible()
        await check(user, name)
        if name == "report":
            await user.press("ban")
            await check(user, "ban")
    for link in await user.page.locator(".sidebar nav a").all():
        if size == PHONE:
            await user.press("menu")
        await link.click()
        await expect(link).to_have_attribute("aria-current", "page")
        await check(user, (await link.get_attribute("href"))[1:] or "overview")
    assert not faults, "\n".join(f"{file}: {fault}" for file, fault in faults.items())
