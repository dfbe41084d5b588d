"""Names, blocking and signing out, in the browser."""

import re

import pytest
from playwright.async_api import expect
from tests.page.browser_user import SMALL_PHONE
from tests.page.travel_game import USER_SEAT, start_travel_game
from tests.services.gameplay import offer, refusal

from roundtrip.v1 import refusal_pb2 as codes


def named(user, key, name):
    before, after = map(re.escape, user.texts[key].split("{name}"))
    return user.page.get_by_role("button", name=re.compile(f"^{before}.{name}.{after}$"))


async def confirm(user, key):
    await user.check_screen()
    await user.page.get_by_role("dialog").get_by_role("button", name=user.texts[key]).last.click()


@pytest.mark.parametrize("language", ["en", "ko"])
async def test_a_block_from_the_chat_holds_and_can_be_lifted(
    stack, open_browser, connect, language
):
    game = await start_travel_game(
        stack, open_browser, connect, language=language, size=SMALL_PHONE
    )
    user, rival = game.user, game.opponent
    await rival.say("시발 hello")
    await user.press("chat")
    await expect(user.chat_lines()).to_have_text(["** hello"])
    await user.press("chat.muting")
    await named(user, "block", "Rival").click()
    await confirm(user, "block.action")
    await expect(named(user, "block.undo", "Rival")).to_be_visible()
    await expect(user.chat_lines()).to_have_count(0)
    await user.check_screen()

    await rival.say("Hello?")
    await rival.move(offer(USER_SEAT, give_cash=1), aside=True)
    await user.page.reload()
    await user.press("chat")
    await user.say("Peace")
    await expect(user.chat_lines()).to_have_text(["Peace"])
    assert not await game.user_client.get_own_events(game.update.room_id)

    await user.open("/profile")
    await user.press("account.title")
    await expect(user.page.get_by_role("listitem")).to_contain_text("Rival")
    await user.check_screen()
    await user.press("block.lift")
    await expect(user.text("block.none")).to_be_visible()
    assert not await game.user_client.list_blocked()


async def test_a_refused_name_says_why_and_a_rename_reaches_the_lobby(stack, open_browser, connect):
    user = await open_browser(stack, language="ko", size=SMALL_PHONE)
    await user.press("home.create")
    await expect(user.page.locator(".members")).to_be_visible()
    friend = await connect(stack, nickname="민수")
    await friend.join_lobby(user.page.url)
    for name, key in (("운영자", "nickname_reserved"), ("시 발", "nickname_not_allowed")):
        await user.set_nickname(name)
        await user.page.keyboard.press("Tab")
        await expect(user.text(f"refusal.{key}")).to_be_visible()
    await user.set_nickname("민수")
    await user.page.keyboard.press("Tab")
    await expect(user.page.locator(".members .name")).to_have_text(["민수", "민수 (2)"])


async def test_signing_out_elsewhere_keeps_this_browsers_tabs(stack, open_browser, connect):
    user = await open_browser(stack, "/account", size=SMALL_PHONE)
    other_device = await connect(stack, token=await user.token())
    tab = await user.new_tab()
    await expect(tab.button("home.create")).to_be_visible()

    await user.press("sign_out")
    await confirm(user, "sign_out.action")

    await expect(user.text("sign_out.done")).to_be_visible()
    ended = await refusal(other_device.wait_until(lambda: False))
    assert ended.code == codes.REFUSAL_CODE_BAD_TOKEN
    await tab.press("home.create")
    await expect(tab.page.locator(".members")).to_contain_text(other_device.player.nickname)
    assert (await connect(stack, token=await user.token())).player == other_device.player


async def test_a_browser_that_is_signed_out_says_so_and_stays_quiet(stack, open_browser, connect):
    game = await start_travel_game(stack, open_browser, connect, size=SMALL_PHONE)
    user, device = game.user, game.user_client

    await device.sign_out_elsewhere()

    await expect(user.text("refusal.bad_token.revoked")).to_be_visible()
    await user.check_screen()
    sockets = []
    user.page.on("websocket", lambda socket: sockets.append(socket))
    await user.page.wait_for_timeout(3000)
    assert not sockets

    await user.open(f"/transfer#{(await device.create_transfer()).secret}")
    await user.press("transfer.redeem")
    await user.wait_for_table()

    device.token = await user.token()
    await device.sign_out_elsewhere()
    await user.press("signed_out.new_guest")
    await expect(user.button("home.create")).to_be_visible()
    assert (await connect(stack, token=await user.token())).player.id != device.player.id
