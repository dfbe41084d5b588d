"""What the page needs of a browser and a phone: its age, its notch, its storage and installing."""

import jwt
import pytest
from playwright.async_api import expect
from tests.page.browser_user import LANDSCAPE, PHONE
from tests.page.travel_game import start_travel_game

from roundtrip.client import Client

SPY = "function () { window.sockets = true }"
UNDER_INSETS = """({ top, right, bottom, left }) => {
    const shown = "button, a, input, select, h1, h2, p, .seat, .board-area, .emoticons";
    const scrolls = "[role=tabpanel], .lines, .emoticons";
    const outside = (scroll, isOutside) => {
        scrollTo(0, scroll);
        return [...document.querySelectorAll(shown)]
            .filter((each) => each.checkVisibility({ visibilityProperty: true }))
            .filter((each) => !each.closest(".sr-only") && !each.parentElement.closest(scrolls))
            .filter((each) => isOutside(each.getBoundingClientRect()))
            .map((each) => each.outerHTML.slice(0, 200));
    };
    return [
        ...outside(1e6, (box) => box.bottom > innerHeight - bottom + 1),
        ...outside(0, (box) => box.top < top || box.left < left || box.right > innerWidth - right),
    ];
}"""


async def test_a_notch_hides_nothing(stack, open_browser, connect):
    player = (await start_travel_game(stack, open_browser, connect)).user
    visitor = await open_browser(stack)
    # The card of a big moment in the rival's turn would stay where it was before the rotation.
    await player.answers("roll").wait_for()
    await expect(player.page.locator(".moment")).to_have_count(0)

    async def check(user):
        devtools = await user.page.context.new_cdp_session(user.page)
        for size, insets in (
            (PHONE, {"top": 47, "right": 0, "bottom": 34, "left": 0}),
            (LANDSCAPE, {"top": 0, "right": 47, "bottom": 21, "left": 47}),
        ):
            await user.page.set_viewport_size(size)
            await devtools.send("Emulation.setSafeAreaInsetsOverride", {"insets": insets})
            await user.page.evaluate("for (const each of document.getAnimations()) each.cancel()")
            assert await user.page.evaluate(UNDER_INSETS, insets) == [], size
        await devtools.detach()

    await check(player)
    await player.press("chat")
    await check(player)
    await player.press("close")
    await player.press("menu")
    await player.press("transfer.title")
    await check(player)
    await visitor.button("home.create").wait_for()
    await check(visitor)
    await visitor.press("home.create")
    await visitor.page.locator(".settings").wait_for()
    await check(visitor)


@pytest.mark.parametrize(
    "lacking",
    [
        "{ const real = CSS.supports; CSS.supports = (...of) => !/:has/.test(of) && real(...of) }",
        "delete window.HTMLDialogElement",
    ],
)
async def test_an_old_browser_is_told_so_and_takes_no_seat(stack, open_browser, lacking):
    user = await open_browser(stack, "/r/ZZZZZZ", script=f"{lacking}; window.WebSocket = {SPY}")
    notice = user.page.get_by_role("alert")
    await expect(notice.locator("[lang=en]")).to_contain_text("too old")
    await expect(notice.locator("[lang=ko]")).to_contain_text("너무 오래되어")
    await user.check_screen()
    assert await user.page.evaluate("window.sockets") is None
    await expect(user.page.get_by_role("button")).to_have_count(0)


async def lose_storage(user):
    """As Safari does after seven days, with the page closed."""
    await user.page.goto("about:blank")
    devtools = await user.page.context.new_cdp_session(user.page)
    cleared = {"origin": user.origin, "storageTypes": "local_storage"}
    await devtools.send("Storage.clearDataForOrigin", cleared)


async def test_a_guest_outlasts_its_storage_but_not_a_transfer(stack, open_browser, connect):
    user = await open_browser(stack)
    page = user.page
    await user.set_nickname("Mina")
    async with page.expect_response(
        lambda it: it.request.method == "PUT" and "Mina" in name_in(it)
    ):
        await page.keyboard.press("Tab")
    guest = (await connect(stack, token=await user.token())).player

    # While the cookie cannot be read, no new guest takes its place.
    await lose_storage(user)
    await page.route("**/guest", lambda route: route.fulfill(status=503), times=1)
    await user.open("/")
    await expect(page.get_by_label(user.texts["nickname"])).to_have_value("Mina")
    assert (await connect(stack, token=await user.token())).player == guest

    await user.open("/transfer")
    async with page.expect_response(lambda it: it.request.method == "PUT" and it.request.post_data):
        await user.press("transfer.make")
    link = await page.get_by_label(user.texts["transfer.link"]).input_value()
    await lose_storage(user)
    device = Client(stack.gateways)
    await device.redeem_transfer(link.partition("#")[2])
    await device.close()
    async with page.expect_response(lambda it: it.request.method == "DELETE"):
        await user.open("/")
    await expect(user.text("transfer.moved")).to_be_visible()
    await lose_storage(user)
    await user.open("/")
    assert (await connect(stack, token=await user.token())).player.id != guest.id


def name_in(response):
    token = response.request.headers["authorization"].removeprefix("Bearer ")
    return jwt.decode(token, options={"verify_signature": False})["name"]


async def test_the_page_can_be_installed(stack, open_browser):
    user = await open_browser(stack)
    await user.page.goto("about:blank")  # Or the first origin's page may still make a request.
    user.origin = stack.web  # Only a secure context can install, and loopback is one.
    await user.open("/")
    await user.button("home.create").wait_for()
    devtools = await user.page.context.new_cdp_session(user.page)
    manifest = await devtools.send("Page.getAppManifest")
    assert (manifest["errors"], manifest["manifest"]["name"]) == ([], "Roundtrip")
    found = (await devtools.send("Page.getInstallabilityErrors"))["installabilityErrors"]
    assert {each["errorId"] for each in found} <= {"in-incognito"}

    await expect(user.button("install")).to_be_hidden()
    await user.page.evaluate("""() => {
        const offer = new Event("beforeinstallprompt");
        offer.prompt = () => { window.prompted = true };
        dispatchEvent(offer);
    }""")
    await user.press("install")
    assert await user.page.evaluate("window.prompted")
