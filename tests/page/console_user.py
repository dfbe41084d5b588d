"""The page object of the console's tests. It finds elements by the console's catalogue keys."""

import json

from playwright.async_api import expect
from tests.page.browser_user import SERIOUS, WEB, BrowserUser

from roundtrip.v1.admin_pb2 import CreateSignInLinkRequest

CONSOLE = WEB / "console"


def console_catalogue(language):
    return json.loads((CONSOLE / "catalogue" / f"{language}.json").read_text(encoding="utf-8"))


class ConsoleUser(BrowserUser):
    # With a mouse, the console's controls are smaller than a finger needs.
    checks = (SERIOUS,)

    def __init__(self, page, stack, language, errors):
        super().__init__(page, stack, language, errors)
        self.origin = stack.admin.console.rstrip("/")
        self.texts |= console_catalogue(language)
        self.main = page.locator("main")
        self.dialog = page.get_by_role("dialog")

    async def sign_in_as(self, operator):
        await self.page.goto((await operator.call(CreateSignInLinkRequest())).url)
        await expect(self.page.locator(".shell")).to_be_visible()

    def button(self, key, within=None):
        """The first button or link with just that name."""
        within, name = within or self.page, {"name": self.texts[key], "exact": True}
        return within.get_by_role("button", **name).or_(within.get_by_role("link", **name)).first

    def field(self, key):
        return self.page.get_by_label(self.texts[key]).last

    def rows(self, *texts):
        rows = self.main.locator("tbody tr")
        for text in texts:
            rows = rows.filter(has_text=text)
        return rows

    async def act(self, key, fields=None, within=None):
        """Opens an action's dialog, types in its fields, and goes ahead."""
        await self.button(key, within or self.main).click()
        for name, text in (fields or {}).items():
            await self.field(name).fill(text)
        await self.button(key, self.dialog).click()
        await expect(self.dialog).to_have_count(0)

    async def download(self, button):
        async with self.page.expect_download() as download:
            await button.click()
        file = await (await download.value).path()
        return file.read_bytes()

    async def wait_until_loaded(self):
        await expect(self.main.locator("h1")).to_be_visible()
        await expect(self.page.locator(".loading")).to_have_count(0)
