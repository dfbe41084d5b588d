"""The page object of the browser tests. It finds elements by their catalogue keys."""

import json
import re
from pathlib import Path
from urllib.parse import urlsplit

from playwright.async_api import expect
from tests.fixtures.stacks import eventually

SERVICES = Path(__file__).parents[2] / "services"
WEB = SERVICES / "web"
BUNDLE = SERVICES / "roundtrip" / "gateway" / "page"
AXE = WEB / "node_modules" / "axe-core" / "axe.min.js"
HOST = "laptop.test"
TIMEOUT_MS = 30_000
SMALL_PHONE = {"width": 360, "height": 560}
PHONE = {"width": 390, "height": 844}
LANDSCAPE = {"width": 844, "height": 390}
DESKTOP = {"width": 1440, "height": 900}

SERIOUS = """async () => {
    // Colours are judged at rest, not halfway through a fade.
    for (const animation of document.getAnimations()) animation.cancel();
    const { violations } = await axe.run({ preload: false });
    return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ nodes }) => nodes.map((node) => `${node.failureSummary} ${node.html}`));
}"""
# Nine squares share a phone's width, so the board's own are left out.
TOO_SMALL = """() => [...document.querySelectorAll("button:not(.square), a, input, select")]
    .filter((each) => each.offsetWidth && Math.min(each.offsetWidth, each.offsetHeight) < 44)
    .map((each) => each.outerHTML)"""
_SET_HIDDEN = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


def signed_in_as(client):
    """The script that makes a browser this client's player."""
    return f"""try {{ localStorage.setItem('roundtrip.token', '"{client.token}"') }} catch {{}}"""


def catalogue(language):
    parts = sorted((SERVICES / "roundtrip" / "catalogue" / language).glob("*.json"))
    texts = [part.read_text(encoding="utf-8") for part in parts if part.stem != "terminal"]
    return {key: template for text in texts for key, template in json.loads(text).items()}


class BrowserUser:
    checks = (SERIOUS, TOO_SMALL)

    def __init__(self, page, stack, language, errors):
        self.page = page
        self.stack = stack
        self.language = language
        self.origin = f"http://{HOST}:{urlsplit(stack.web).port}"
        self.texts = catalogue(language)
        self._errors = errors
        page.on("pageerror", lambda error: errors.append(error.stack or error.message))
        page.on("console", self._on_console)
        page.on("request", self._on_request)

    async def open(self, path):
        await self.page.goto(self.origin + path)

    async def new_tab(self, path="/"):
        tab = BrowserUser(
            await self.page.context.new_page(), self.stack, self.language, self._errors
        )
        await tab.open(path)
        return tab

    def button(self, key):
        """The first button or link whose name begins with a catalogue entry."""
        name = re.compile(rf"^\W*{re.escape(self.texts[key])}")
        button = self.page.get_by_role("button", name=name)
        return button.or_(self.page.get_by_role("link", name=name)).first

    async def press(self, key):
        await self.button(key).click()

    def text(self, key):
        return self.page.get_by_text(self.texts[key]).first

    def answers(self, kind=None):
        """The buttons of the prompt that this person is asked."""
        return self.page.locator(f"[data-prompt={kind}]" if kind else "[data-prompt]")

    async def token(self):
        stored = "JSON.parse(localStorage.getItem('roundtrip.token'))"
        await expect(self.page.locator("main")).to_be_visible()
        while not (token := await self.page.evaluate(stored)):
            await self.page.wait_for_timeout(50)
        return token

    async def set_nickname(self, nickname):
        await self.token()
        await self.page.get_by_label(self.texts["nickname"]).fill(nickname)

    async def wait_for_table(self):
        await expect(self.page.locator(".board-area")).to_be_visible()

    async def say(self, text):
        box = self.page.get_by_label(self.texts["chat.message"])
        await box.fill(text)
        await box.press("Enter")

    def chat_lines(self):
        return self.page.locator(".chat .line:not(.pending) > span")

    async def set_hidden(self, hidden):
        """As when the player switches to another app. A hidden page skips its animations."""
        await self.page.evaluate(_SET_HIDDEN, hidden)

    async def read_history(self):
        """Every sentence, oldest first."""
        await self.press("sheet.history")
        sentences = self.page.locator(".history-list li > span")
        earlier, opening = self.button("sheet.earlier"), self.texts["event.began"].partition("{")[0]

        async def is_whole():
            if await earlier.is_visible():
                await earlier.click()
            return await sentences.filter(has_text=opening).count()

        await eventually(is_whole)
        texts = reversed(await sentences.all_inner_texts())
        return [re.sub("[\u2068\u2069]", "", text) for text in texts]

    async def check_screen(self):
        """axe-core finds nothing serious, nothing is too small to tap, and nothing sticks out."""
        if not await self.page.evaluate("'axe' in window"):
            await self.page.evaluate(AXE.read_text(encoding="utf-8"))
        for check in self.checks:
            found = await self.page.evaluate(check)
            assert not found, found
        assert await self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def _on_console(self, message):
        if "Content Security Policy" in message.text:
            self._errors.append(message.text)

    def _on_request(self, request):
        if not request.url.startswith((self.origin, f"blob:{self.origin}", "data:")):
            self._errors.append(f"asked for {request.url}")
