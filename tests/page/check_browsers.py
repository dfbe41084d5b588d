"""`make check-browsers`: Firefox and WebKit play both games against each other, to the result."""

import asyncio
import json
import time
from collections import Counter

import pytest
from tests.page import webdriver
from tests.page.browser_user import AXE, DESKTOP, PHONE, SERIOUS, SERVICES, TOO_SMALL, catalogue
from tests.page.webdriver import DriverError, wait_for

TIME_SCALE = 4
ENTER = "\ue007"

FIND = """const [selector, text] = arguments;
return [...document.querySelectorAll(selector)].find((each) =>
    each.offsetWidth && (each.getAttribute("aria-label") ?? each.textContent).includes(text),
) ?? null"""
COLLECT_ERRORS = """window.errors = [];
addEventListener("error", ({ message }) => errors.push(message));
addEventListener("unhandledrejection", ({ reason }) => errors.push(String(reason)));
addEventListener("securitypolicyviolation", (event) => errors.push(event.violatedDirective))"""
TOO_WIDE = "() => document.documentElement.scrollWidth > innerWidth ? ['it sticks out'] : []"
ANSWERS = ("dialog .danger", "[data-prompt] .primary:enabled", "[data-prompt] .choice:enabled")
COUNT_COLOURS = """const [picture] = arguments;
    return picture.decode().then(() => {
        const context = document.createElement("canvas").getContext("2d");
        context.drawImage(picture, 0, 0, 300, 150);
        return new Set(new Uint32Array(context.getImageData(0, 0, 300, 150).data.buffer)).size;
    })"""
MISSED_CLICKS = ("stale element reference", "element click intercepted", "element not interactable")


class Player:
    def __init__(self, driver, origin, language, screenshots):
        self.driver, self.origin, self.screenshots = driver, origin, screenshots
        self.texts = catalogue(language)
        self._faults = []
        driver.resize(PHONE)
        driver.open(f"{origin}/icon-192.png")
        driver.run(f"""localStorage.setItem("roundtrip.language", '"{language}"')""")
        driver.run("localStorage.setItem('roundtrip.tips', false)")

    def open(self, path):
        self._note_errors()
        self.driver.open(self.origin + path)
        self.driver.run(COLLECT_ERRORS)

    def find(self, selector, text=""):
        return self.driver.run(FIND, selector, text)

    def wait_for(self, selector, text=""):
        return wait_for(lambda: self.find(selector, text), f"{self.driver.name}: {selector} {text}")

    def read(self, selector):
        return self.driver.run("return arguments[0].textContent", self.wait_for(selector))

    def try_click(self, selector, text=""):
        try:
            return bool(element := self.find(selector, text)) and not self.driver.click(element)
        except DriverError as error:
            if error.args[0] not in MISSED_CLICKS:
                raise
            return False

    def press(self, key, within=""):
        selector, text = f"{within} .button:not([data-settling])", self.texts[key]
        wait_for(lambda: self.try_click(selector, text), f"{self.driver.name} to press {key}")

    def set_value(self, selector, value):
        """For the controls that each browser draws in its own way."""
        script = """const [control, value] = arguments;
            control.value = value;
            for (const type of ["input", "change"]) control.dispatchEvent(new Event(type))"""
        self.driver.run(script, self.wait_for(selector), value)

    def play(self, game):
        """Buys and builds whatever it is offered, until there is a result."""
        deadline, seen = time.monotonic() + 30 * 60 / TIME_SCALE, set()
        while not self.find(".standings"):
            assert time.monotonic() < deadline, "the game did not end"
            kind = self.driver.run("return document.querySelector('[data-prompt]')?.dataset.prompt")
            if kind and kind not in seen:
                seen.add(kind)
                self.screenshot(f"{game}-prompt-{kind}")
            if kind:
                any(map(self.try_click, ANSWERS))
            else:
                self.try_click(".button", self.texts["away.resume"])
            time.sleep(0.2)

    def screenshot(self, name):
        # WebKit's shows the last frame that was painted, which may be an old one.
        self.driver.run(
            "return new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
        )
        self.driver.screenshot(self.screenshots / f"{name}-{self.driver.name}.png")

    def check_screen(self, name):
        """As `BrowserUser.check_screen`, but it notes what it finds and goes on."""
        self.screenshot(name)
        run = self.driver.run
        if not run("return 'axe' in window"):
            run(AXE.read_text(encoding="utf-8"))
        for check in (SERIOUS, TOO_SMALL, TOO_WIDE):
            self._note(name, run(f"return ({check})()"))

    def take_faults(self):
        self._note_errors()
        faults, self._faults = self._faults, []
        return faults

    def _note_errors(self):
        self._note("an error", self.driver.run("return window.errors?.splice(0) ?? []"))

    def _note(self, where, faults):
        self._faults += [f"{self.driver.name}, {where}: {fault}" for fault in faults]


@pytest.fixture(scope="module")
def short_games(stack_factory, tmp_path_factory):
    """The built-in boards with little money, so that debts come early."""
    boards = tmp_path_factory.mktemp("boards")
    for game in ("travel", "highway"):
        board = json.loads((SERVICES / "roundtrip" / "games" / game / "board.json").read_bytes())
        board |= {"starting_cash": board["starting_cash"] // 2, "salary": 1}
        (boards / f"{game}.json").write_text(json.dumps(board), encoding="utf-8")
    with stack_factory(boards_dir=boards, time_scale=TIME_SCALE) as stack:
        yield stack


@pytest.fixture(scope="module")
def players(short_games, tmp_path_factory):
    screenshots, folder = tmp_path_factory.mktemp("screenshots"), tmp_path_factory.mktemp
    print(f"\nScreenshots go to {screenshots}")
    with (
        webdriver.firefox(folder("firefox")) as firefox,
        webdriver.webkit(folder("webkit")) as webkit,
    ):
        yield [
            Player(firefox, short_games.web, "en", screenshots),
            Player(webkit, short_games.web, "ko", screenshots),
        ]


def start(game, host, guest):
    """Returns the room's id."""
    host.open("/")
    host.wait_for(".game-card")
    host.check_screen("home")
    host.press("home.create")
    guest.open(f"/r/{host.read('.code')}")
    guest.wait_for(".invitation .name")
    guest.check_screen("invitation")
    guest.press("invitation.join")
    guest.wait_for(".members")
    if game == "highway":
        host.set_value("select", game)
        host.set_value("input[type=number]", 10)
    host.check_screen(f"{game}-lobby")
    host.press("chat")
    host.driver.type(host.wait_for(".chat input"), f"안녕 hello{ENTER}")
    host.press("close", ".chat")
    guest.press("chat")
    guest.wait_for(".chat .line", "안녕 hello")
    guest.screenshot("chat")
    guest.press("close", ".chat")
    host.press("lobby.start")
    host.wait_for(".board-area")
    return host.driver.run("return location.pathname").rpartition("/")[2]


def play_and_look_back(player, game):
    player.wait_for(".board-area")
    player.open("/")
    player.wait_for(".seat .you")
    player.play(game)
    player.check_screen(f"{game}-result")
    player.press("check.button")
    player.wait_for("dialog", player.texts["dice.matches"])
    player.press("close", "dialog")
    player.press("replay.title")
    player.press("replay.step")
    player.check_screen(f"{game}-replay")
    steps = player.driver.run("return document.querySelector('input[type=range]').max")
    player.set_value("input[type=range]", int(steps) * 4 // 5)
    player.driver.resize(DESKTOP)
    player.check_screen(f"{game}-desktop")
    player.driver.resize(PHONE)
    player.press("review.title")
    player.wait_for(".chance-graph")
    player.check_screen(f"{game}-review")
    player.press("share.send")
    assert player.driver.run(COUNT_COLOURS, player.wait_for(".result-picture")) > 100
    player.check_screen(f"{game}-picture")
    player.open(f"/rules/{game}")
    player.wait_for(".chapter")
    player.check_screen(f"{game}-rules")


@pytest.mark.timeout(1200)
@pytest.mark.parametrize(("game", "order"), [("travel", 1), ("highway", -1)])
async def test_a_game_is_played_to_its_result(short_games, players, connect, game, order):
    room_id = await asyncio.to_thread(start, game, *players[::order])
    await asyncio.gather(*(asyncio.to_thread(play_and_look_back, each, game) for each in players))

    updates = await (await connect(short_games)).get_history(room_id)
    answers = Counter(event.answered.seat for update in updates for event in update.events)
    print(f"\n{game}: {updates[-1].table.round} rounds, {answers[1]} and {answers[2]} answers")
    assert updates[-1].table.HasField("result")
    assert min(answers[1], answers[2]) >= 3
    faults = [fault for player in players for fault in player.take_faults()]
    assert not faults, "\n".join(faults)


def test_a_guest_outlasts_its_storage(players):
    for player in players:
        player.open("/profile")
        name = player.read("h1 bdi")
        player.driver.run("localStorage.clear()")
        player.open("/profile")
        assert player.read("h1 bdi") == name
