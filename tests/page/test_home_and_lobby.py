import re

from playwright.async_api import expect
from tests.page.browser_user import SMALL_PHONE
from tests.page.first_load import check_first_load

from roundtrip.v1.matchmaking_pb2 import LobbyRules

MARKUP = "<img src=x>مرحبا"


async def test_two_taps_lead_from_the_link_to_a_first_roll(stack, open_browser):
    user = await open_browser(stack, size=SMALL_PHONE)
    await user.press("home.play_bots")
    await expect(user.page.locator(".seat .bot")).to_have_count(3)
    await user.press("travel.move.roll")
    await expect(user.page.get_by_role("log").first).to_contain_text(re.compile("P1 .* rolled"))

    await expect(user.page.locator(".effects")).to_be_attached()
    await check_first_load(user.page)

    # A second tab, and a browser that is opened again, come back to the game.
    address = user.page.url
    tab = await user.new_tab()
    await tab.wait_for_table()
    assert tab.page.url == address
    await tab.page.close()
    await user.page.close()
    reopened = await user.new_tab()
    await expect(reopened.page.locator(".seat .you")).to_be_visible()
    assert reopened.page.url == address


async def test_a_host_sets_up_a_room_for_friends(stack, open_browser, connect):
    host = await open_browser(stack, size=SMALL_PHONE)
    await host.button("home.create").wait_for()
    await host.check_screen()
    await host.press("home.create")
    code = await host.page.locator(".code").inner_text()
    link = host.page.get_by_label(host.texts["lobby.link"])
    await expect(link).to_have_value(f"{host.origin}/r/{code}")
    await host.press("share.copy")
    await expect(host.text("share.copied")).to_be_visible()
    await expect(host.button("lobby.too_few")).to_be_disabled()

    # Opening the link, script and all, takes no seat.
    friend = await open_browser(stack, f"/r/{code.lower()}", language="ko")
    await friend.set_nickname(MARKUP)
    await friend.check_screen()
    members = host.page.locator(".members .name:not(.removed-players *)")
    await expect(members).to_have_count(1)
    await friend.press("invitation.join")
    await expect(members.last).to_have_text(MARKUP)
    await expect(friend.page.get_by_label(friend.texts["lobby.hold"])).to_be_disabled()
    await friend.set_nickname("보라")
    await friend.page.keyboard.press("Tab")
    await expect(members.last).to_have_text("보라")

    await host.press("chat")
    await host.say(MARKUP)
    await friend.press("chat")
    await expect(friend.chat_lines()).to_have_text([MARKUP])
    await host.press("close")

    await host.press("bot.hard")
    await host.page.get_by_label(host.texts["lobby.hold"]).select_option(label="10 min")
    await host.page.get_by_label(host.texts["lobby.listed"]).check()
    await host.check_screen()
    await host.page.get_by_role("button", name=re.compile("Remove.*보라")).click()
    await host.page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    await expect(friend.text("lobby.out")).to_be_visible()
    await expect(members).to_have_count(2)
    await expect(host.page.locator(".removed-players .name")).to_have_text(["보라"])
    await host.press("lobby.start")
    await host.wait_for_table()
    watcher = await connect(stack)
    plan = (await watcher.follow(host.page.url.rpartition("/")[2])).table.setup.plan
    assert plan.hold_ms == 600_000
    assert [each.WhichOneof("kind") for each in plan.occupants] == ["player", "bot"]


async def test_a_code_is_typed_and_refusals_come_in_the_chosen_language(
    stack, open_browser, connect
):
    host = await connect(stack)
    code = (await host.create_lobby(LobbyRules(game="travel"))).lobby.code
    user = await open_browser(stack, "/rules/travel", language="ko")
    await expect(user.text("travel.rules.debt.title")).to_be_visible()
    await user.check_screen()
    await user.page.get_by_role("link", name="Roundtrip").click()
    box = user.page.get_by_label(user.texts["home.code"])
    await box.fill("ZZZZZZ")
    await box.press("Enter")
    await expect(user.text("refusal.bad_code")).to_be_visible()

    await user.page.get_by_role("button", name="English").click()
    await expect(user.page.locator("html")).to_have_attribute("lang", "en")
    await user.page.reload()
    await user.page.get_by_placeholder("Room code or link").fill(f" {code.lower()} ")
    await user.page.get_by_role("button", name="Join", exact=True).click()
    await expect(user.page.locator(".code")).to_have_text(code)
    await user.page.get_by_role("button", name="Leave").click()
    await host.wait_for_place(lambda place: len(place.lobby.members) == 1)
    await expect(user.page.locator(".hero")).to_be_visible()
