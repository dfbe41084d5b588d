"""Landmarks, tokens, money in flight, big moments and emoticons."""

import json
import re

import pytest
from playwright.async_api import expect
from tests.page.art_files import art_files
from tests.page.browser_user import DESKTOP, LANDSCAPE, PHONE, SERVICES, SMALL_PHONE
from tests.page.page_modules import evaluate
from tests.page.travel_game import USER_SEAT, start_travel_game
from tests.page.unhurried import unhurried

from roundtrip.client import has_ended
from roundtrip.v1.gateway_pb2 import EMOTICON_LAUGH

CITY, HOTEL_TOLL = 1, 600
# Notes what appears, since it may be gone before a test can look.
RECORDER = """
window.seen = { payments: [], coins: [], moments: [], notes: 0 };
const box = (element) => element.getBoundingClientRect().toJSON();
const seatAt = ([x, y]) => 1 + [...document.querySelectorAll(".seats > li")].map(box)
    .findIndex(({ left, right, top, bottom }) => left < x && x < right && top < y && y < bottom);
const known = new WeakSet();
const fresh = (selector) => [...document.querySelectorAll(selector)]
    .filter((element) => !known.has(element) && known.add(element));
new MutationObserver(() => {
    for (const element of fresh(".payment")) {
        const { left, right, top, bottom } = box(element);
        const corners = [seatAt([left, top]), seatAt([right, bottom])];
        if (element.checkVisibility({ visibilityProperty: true }))
            seen.payments.push([element.textContent, ...corners]);
    }
    for (const { style } of fresh(".coins")) {
        const end = (name) => seatAt(style.getPropertyValue(name).split(" ").map(parseFloat));
        seen.coins.push([end("--from"), end("--to")]);
    }
    for (const element of fresh(".moment")) seen.moments.push({
        kind: element.dataset.moment,
        text: element.textContent,
        animations: element.getAnimations({ subtree: true }).length,
        box: box(element),
        prompt: document.querySelector("[data-prompt]")?.dataset.prompt,
    });
}).observe(document, { childList: true, subtree: true });
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (at) { seen.notes++; start.call(this, at); };
"""
TOKENS_OFF_THEIR_SQUARES = """() => [...document.querySelectorAll(".piece")].filter((piece) => {
    const square = document.querySelectorAll(".square")[piece.dataset.square];
    const { left, right, top, bottom } = square.getBoundingClientRect();
    const feet = piece.querySelector("ellipse").getBoundingClientRect();
    const x = feet.left + feet.width / 2;
    return !(left < x && x < right && top < feet.top && feet.bottom < bottom);
}).length"""
# A pawn's box has empty corners, so a pixel or two of overlap hides nothing.
UNREADABLE = """() => [...document.querySelectorAll(".square .fitted > span")].filter((text) => {
    const box = text.getBoundingClientRect();
    const square = text.closest(".square").getBoundingClientRect();
    const isCovered = [...document.querySelectorAll(".piece")].some((piece) => {
        const { left, right, top, bottom } = piece.getBoundingClientRect();
        const across = Math.min(right, box.right) - Math.max(left, box.left);
        return Math.min(across, Math.min(bottom, box.bottom) - Math.max(top, box.top)) > 3;
    });
    const isCut = text.scrollWidth > text.clientWidth + 1 || box.width > square.width + 1;
    return isCovered || isCut;
}).map((text) => text.textContent)"""
NEXT_PAINT = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
DRAWINGS = "[...document.querySelectorAll('.square .landmark')].map((each) => each.innerHTML)"


@pytest.fixture(scope="module")
def one_city(stack_factory, tmp_path_factory):
    """Every roll draws a card to the only city, whose hotel nobody can pay for twice."""
    built_in = SERVICES / "roundtrip" / "games" / "travel" / "board.json"
    board = json.loads(built_in.read_text(encoding="utf-8"))
    squares = board["squares"]
    city = squares[CITY] | {"name": {"ko": "통영", "en": "Tongyeong"}}
    board["squares"] = [squares[0], city, *[squares[6]] * 28, squares[8], squares[24]]
    board["groups"] = [board["groups"][0] | {"tolls": [10, 20, 40, HOTEL_TOLL]}]
    board["cards"] = [board["cards"][0] | {"effect": "EFFECT_JUMP", "value": CITY}]
    folder = tmp_path_factory.mktemp("one_city")
    (folder / "travel.json").write_text(json.dumps(board), encoding="utf-8")
    with stack_factory(boards_dir=folder) as stack:
        yield stack


async def start_game(stack, connect, seats):
    clients = [await connect(stack) for _ in range(seats)]
    place = await clients[0].create_lobby(unhurried("travel"))
    for client in clients[1:]:
        await client.join_lobby(place.lobby.code)
    await clients[0].start_game()
    for client in clients:
        await client.wait_for_update(lambda update: all(s.connected for s in update.table.seats))
    return clients


async def play_until(reached, clients):
    """Whoever comes first buys the city and builds a hotel."""
    while not reached(update := clients[0].state.update):
        player = clients[update.table.prompt.seat - 1]
        own = await player.wait_for_update(lambda own: own.number >= update.number)
        moves = [choice.move for choice in own.own.choices]
        eager = [m for m in moves if m.travel.HasField("buy") or m.travel.build.level == 3]
        number = await player.move(eager[0] if eager else own.table.prompt.default_move, own)
        await clients[0].wait_for_update(lambda later, least=number: later.number >= least)
    return update


async def open_table(open_browser, stack, path, **browser):
    user = await open_browser(stack, path, script=RECORDER, **browser)
    await expect(user.page.locator(".effects")).to_be_attached()
    return user


async def test_money_and_moments_are_shown_at_the_right_seats(one_city, open_browser, connect):
    clients = await start_game(one_city, connect, seats=4)
    end = await play_until(has_ended, clients)
    owner = end.table.result.standings[0].seat
    rivals = [(owner + turn) % 4 + 1 for turn in range(3)]
    user = await open_table(open_browser, one_city, f"/replay/{end.room_id}", size=PHONE)
    page = user.page

    marks = await page.locator("[data-mark]").evaluate_all("all => all.map(m => m.dataset.mark)")
    assert marks == ["monopoly", "hotel", *["toll"] * 3, *["bankruptcy"] * 3, "win"]
    for speed in (1, 2):
        await page.get_by_label(user.texts["replay.speed"].format(speed=speed)).click()
    await page.get_by_role("button", name=user.texts["replay.play"], exact=True).click()
    await expect(page.get_by_role("slider")).to_have_value(str(end.number))
    while (seen := await page.evaluate("seen"))["moments"][-1]["kind"] != "win":
        await page.wait_for_timeout(100)

    assert [moment["kind"] for moment in seen["moments"]] == marks
    assert all(moment["animations"] > 2 for moment in seen["moments"])
    assert "Tongyeong" in seen["moments"][1]["text"]
    assert seen["notes"] > 0
    assert seen["coins"] == [[owner, 0]] * 2 + [[rival, owner] for rival in rivals] * 2
    for rival in rivals:
        assert ["\N{MINUS SIGN}₩600,000", rival, rival] in seen["payments"]
    gains = [payment for payment in seen["payments"] if payment[0].startswith("+")]
    assert gains == [["+₩600,000", owner, owner]] * 3 + [["+₩400,000", owner, owner]] * 3

    # The list leads to a moment, which is still seen without motion and is silent when muted.
    await page.emulate_media(reduced_motion="reduce")
    await user.press("sound.off")
    await page.evaluate("seen = { payments: [], coins: [], moments: [], notes: 0 }")
    await user.press("replay.moments")
    await user.check_screen()
    await user.press("moment.hotel")
    await expect(page.locator(".square.owned .building")).to_be_visible()
    seen = await page.evaluate("seen")
    assert [(each["kind"], each["animations"]) for each in seen["moments"]] == [("hotel", 0)]
    assert seen["payments"] == [["\N{MINUS SIGN}₩150,000", owner, owner]]
    assert seen["notes"] == 0
    assert await page.locator(".square .landmark path").count() > 0


async def test_a_moment_neither_delays_nor_covers_a_choice(one_city, open_browser, connect):
    clients = await start_game(one_city, connect, seats=2)
    update = await play_until(lambda update: update.table.prompt.kind == "buy", clients)
    buyer = clients[update.table.prompt.seat - 1]
    user = await open_browser(one_city, "/rules", size=SMALL_PHONE, script=RECORDER)
    await user.page.context.add_init_script(
        f"localStorage.setItem('roundtrip.token', {json.dumps(json.dumps(buyer.token))})"
    )
    await user.open(f"/play/{update.room_id}")
    await expect(user.page.locator(".effects")).to_be_attached()
    await user.press("travel.move.buy")
    await user.answers("build").wait_for()

    (moment,) = await user.page.evaluate("seen.moments")
    assert (moment["kind"], moment["prompt"]) == ("monopoly", "build")
    assert moment["box"]["bottom"] <= (await user.page.locator(".seats").bounding_box())["y"]


async def test_the_board_is_played_before_its_art_comes(stack, open_browser, connect):
    game = await start_travel_game(stack, open_browser, connect, size=SMALL_PHONE)
    user, page = game.user, game.user.page
    await expect(page.locator(".square .landmark > g")).to_have_count(20)
    assert len(set(await page.evaluate(DRAWINGS))) == 20

    await game.opponent.say(EMOTICON_LAUGH)
    await expect(page.locator(".seat-1 .seat-emoticon")).to_have_text("😂")
    await expect(page.locator(".seat-2 .seat-emoticon")).to_have_count(0)

    art = art_files()
    await page.route(re.compile("|".join(art)), lambda route: route.abort())
    await page.emulate_media(reduced_motion="reduce")
    await page.reload()
    await user.press("travel.move.roll")
    await game.opponent.wait_for_update(
        lambda update: any(event.rolled.seat == USER_SEAT for event in update.events)
    )
    assert set(await page.evaluate(DRAWINGS)) == {""}
    for size in (SMALL_PHONE, PHONE, DESKTOP):
        await page.set_viewport_size(size)
        assert await page.evaluate(TOKENS_OFF_THEIR_SQUARES) == 0
    await expect(page.locator(".piece .pawn")).to_have_count(2)
    await expect(page.locator(".square :is(.pawn, .token)")).to_have_count(0)


async def test_names_and_figures_are_whole_and_clear_of_the_tokens(stack, open_browser, connect):
    clients = await start_game(stack, connect, seats=2)
    update = await play_until(lambda it: it.table.round > 6 or has_ended(it), clients)
    for client in clients:
        await client.leave()
    user = await open_table(open_browser, stack, f"/replay/{update.room_id}")
    page = user.page
    await page.emulate_media(reduced_motion="reduce")
    for size in (SMALL_PHONE, PHONE, LANDSCAPE, DESKTOP):
        await page.set_viewport_size(size)
        for number in range(1, update.number, 4):
            await page.get_by_role("slider").fill(str(number))
            await page.evaluate(NEXT_PAINT)
            assert await page.evaluate(UNREADABLE) == [], (size, number)
        await expect(page.locator(".kind-city .square-figure:visible")).to_have_count(20)


@pytest.mark.parametrize(
    ("leaders", "announced"),
    [("1112", "0002"), ("121212", "000000"), ("11021", "00020"), ("1101", "0000")],
)
def test_a_new_leader_is_news_only_after_a_long_lead(leaders, announced):
    """A digit is a round's leader, or 0 for a tie."""
    assert announced == evaluate(f"""
        import {{ momentsOf }} from "./src/table/moments";
        const updates = [..."{leaders}"].map((leader, at) => ({{
            number: at + 1,
            events: [],
            table: {{ round: at + 1, seats: [1, 2].map((n) => ({{ worth: +(n == leader) }})) }},
        }}));
        const table = {{ game: {{}}, history: {{ upTo: (number) => updates.slice(0, number) }} }};
        const seats = updates.map((update) => momentsOf(table, update)[0]?.seats[0] ?? 0);
        console.log(JSON.stringify(seats.join("")));
    """)


def test_each_moment_has_a_short_tune_of_its_own():
    tunes = evaluate("""
        import { TUNES } from "./src/table/effects/tunes";
        console.log(JSON.stringify(Object.values(TUNES)));
    """)
    assert len({json.dumps(tune) for tune in tunes}) == 9
    assert all(note["at"] + note["length"] <= 2 for tune in tunes for note in tune)
