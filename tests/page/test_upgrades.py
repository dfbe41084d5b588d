"""A page that meets gateways of two releases."""

import re

from playwright.async_api import expect
from tests.page.browser_user import BUNDLE
from tests.page.travel_game import start_travel_game

# This runs when the document has been read, and before the page's own script.
OUTDATE = """document.addEventListener("readystatechange", () => {
    document.querySelector("[name=page-version]").content = "older";
}, { once: true })"""


def asset(pattern, holding=""):
    [name] = [
        file.name
        for file in (BUNDLE / "assets").glob(pattern)
        if holding in file.read_text(encoding="utf-8")
    ]
    return name


async def test_a_page_whose_assets_are_missing_tries_again_into_its_seat(
    stack, open_browser, connect
):
    user = (await start_travel_game(stack, open_browser, connect)).user
    page = user.page
    script = asset("main-*.js")
    code = "".join(file.read_text(encoding="utf-8") for file in BUNDLE.glob("assets/*.js"))
    texts = asset("chunk-*.js", user.texts["transfer.moved"])
    game = re.search(r'travel:\{[^}]*import\("\./([^"]+)"', code)[1]
    missed = []

    async def ask_another_release(route):
        missed.append(route.request.url)
        await route.continue_(url=f"{user.origin}/assets/of-another-release")

    for count, name in enumerate((script, asset("main-*.css"), texts, game), 1):
        await page.route(f"**/{name}", ask_another_release, times=1)
        async with page.expect_response(lambda it, name=name: it.ok and it.url.endswith(name)):
            await page.reload(wait_until="commit")
        await expect(user.answers("roll")).to_be_visible()
        assert len(missed) == count


async def test_an_outdated_page_that_has_just_reloaded_does_so_again_later(
    stack, open_browser, connect
):
    user = (await start_travel_game(stack, open_browser, connect)).user
    page = user.page
    await page.add_init_script(OUTDATE)
    await page.evaluate("localStorage.setItem('roundtrip.reloaded', Date.now())")
    await page.reload()
    await expect(user.answers("roll")).to_be_visible()

    async with page.expect_event("load"):
        await page.evaluate("localStorage.setItem('roundtrip.reloaded', Date.now() - 30000)")
    await expect(user.answers("roll")).to_be_visible()
