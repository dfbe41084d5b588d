"""One person at a browser, who finds things by what the catalogue calls them."""

import json
import re
from pathlib import Path
from urllib.parse import urlsplit

from playwright.async_api import expect

SERVICES = Path(__file__).parents[2] / "services"
WEB = SERVICES / "web"
BUNDLE = SERVICES / "roundtrip" / "gateway" / "page"
HOST = "laptop.test"
PATIENCE_MS = 30_000
MESSENGER = {"width": 360, "height": 560}
PHONE = {"width": 390, "height": 844}
DESK = {"width": 1440, "height": 900}

_SERIOUS = """async () => {
    // Colours are judged at rest, not halfway through a fade.
    for (const animation of document.getAnimations()) animation.cancel();
    const { violations } = await axe.run({ preload: false });
    return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ nodes }) => nodes.map((node) => `${node.failureSummary} ${node.html}`));
}"""
# Nine squares share a phone's width, so the board's own are left out.
_TOO_SMALL = """() => [...document.querySelectorAll("button:not(.square), a, input, select")]
    .filter((each) => each.offsetWidth && Math.min(each.offsetWidth, each.offsetHeight) < 44)
    .map((each) => each.outerHTML)"""


def catalogue(language):
    parts = sorted((SERVICES / "roundtrip" / "catalogue" / language).glob("*.json"))
    texts = [part.read_text(encoding="utf-8") for part in parts if part.stem != "terminal"]
    return {key: template for text in texts for key, template in json.loads(text).items()}


class Visitor:
    def __init__(self, page, stack, language, faults):
        self.page = page
        self.stack = stack
        self.language = language
        self.origin = f"http://{HOST}:{urlsplit(stack.web).port}"
        self.words = catalogue(language)
        self._faults = faults
        page.on("pageerror", lambda error: faults.append(error.stack or error.message))
        page.on("console", self._hear_console)
        page.on("request", self._hear_request)

    async def open(self, path):
        await self.page.goto(self.origin + path)

    async def new_tab(self, path="/"):
        tab = Visitor(await self.page.context.new_page(), self.stack, self.language, self._faults)
        await tab.open(path)
        return tab

    def button(self, key):
        """The first button or link whose name begins with a catalogue entry."""
        name = re.compile(rf"^\W*{re.escape(self.words[key])}")
        button = self.page.get_by_role("button", name=name)
        return button.or_(self.page.get_by_role("link", name=name)).first

    async def press(self, key):
        await self.button(key).click()

    def text(self, key):
        return self.page.get_by_text(self.words[key]).first

    def answers(self, kind=None):
        """The buttons of the prompt that this person is asked."""
        return self.page.locator(f"[data-prompt={kind}]" if kind else "[data-prompt]")

    async def token(self):
        stored = "JSON.parse(localStorage.getItem('roundtrip.token'))"
        await expect(self.page.locator("main")).to_be_visible()
        while not (token := await self.page.evaluate(stored)):
            await self.page.wait_for_timeout(50)
        return token

    async def call_self(self, nickname):
        await self.token()
        await self.page.get_by_label(self.words["nickname"]).fill(nickname)

    async def at_table(self):
        await expect(self.page.locator(".board-area")).to_be_visible()

    async def say(self, text):
        box = self.page.get_by_label(self.words["chat.message"])
        await box.fill(text)
        await box.press("Enter")

    def chat_lines(self):
        return self.page.locator(".chat .line:not(.unsaid) > span")

    async def check_screen(self):
        """axe-core finds nothing serious, nothing is too small to tap, and nothing sticks out."""
        if not await self.page.evaluate("'axe' in window"):
            axe = WEB / "node_modules" / "axe-core" / "axe.min.js"
            await self.page.evaluate(axe.read_text(encoding="utf-8"))
        for check in (_SERIOUS, _TOO_SMALL):
            found = await self.page.evaluate(check)
            assert not found, found
        assert await self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def _hear_console(self, message):
        if "Content Security Policy" in message.text:
            self._faults.append(message.text)

    def _hear_request(self, request):
        if not request.url.startswith((self.origin, f"blob:{self.origin}", "data:")):
            self._faults.append(f"asked for {request.url}")
