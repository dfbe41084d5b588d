"""The review of real games: its figures, its links, its picture, its refusals and the profile."""

import re
import struct

import pytest
from playwright.async_api import expect
from tests.fixtures.stacks import FAST, eventually
from tests.page.app_host import Host, empty_site, new_tab
from tests.page.browser_user import DESKTOP, SMALL_PHONE, signed_in_as
from tests.page.unhurried import unhurried
from tests.services.gameplay import play_on

from roundtrip.v1.table_pb2 import BOT_LEVEL_HARD

SHORT = {"travel": {"minutes": "5"}, "highway": {"minutes": "10"}}
SHARING = """
navigator.canShare = () => true;
navigator.share = async ({ files }) => {
    if (window.forbidden) throw new DOMException("", "NotAllowedError");
    window.shared = files.map(({ type, size }) => [type, size > 10000]);
};"""


async def start(client, game, seats=2):
    """Against hard bots. Returns the room's id."""
    bots = [BOT_LEVEL_HARD] * (seats - 1)
    room_id = (await client.create_lobby(unhurried(game, SHORT[game]), bots)).lobby.room_id
    await client.start_game()
    await client.wait_for_update(lambda update: update.room_id == room_id)
    return room_id


async def finish(client, game, seats=2):
    """The review of a game that the client plays at random."""
    room_id = await start(client, game, seats)
    await play_on(client)
    return await client.review(room_id)


def percents(text):
    return [int(each.replace("−", "-")) for each in re.findall(r"([+−]?\d+)%", text)]


async def follow_to_replay(user, action, update):
    await action
    await expect(user.page.locator(".timeline input")).to_have_value(str(update))
    await expect(user.page.locator(".prompt")).to_have_attribute("data-update", str(update))
    await user.page.go_back()
    await expect(user.page.locator(".chance-graph")).to_be_visible()


@pytest.mark.parametrize(
    ("game", "seats", "language"),
    [("travel", 2, "ko"), ("travel", 4, "en"), ("highway", 2, "en"), ("highway", 4, "ko")],
)
async def test_a_review_shows_its_figures_and_leads_into_the_replay(
    fast_stack, open_browser, connect, game, seats, language
):
    client = await connect(fast_stack, nickname="<b>긴 이름</b>WWWW")
    review = await finish(client, game, seats)
    browser = {"language": language, "size": SMALL_PHONE, "script": signed_in_as(client)}
    last_turn = f"/replay/{review.room_id}#{review.turns[-2].update}"
    user = await open_browser(fast_stack, last_turn, **browser)
    page, own = user.page, review.seats[0]
    await expect(page.locator(".prompt")).to_have_attribute(
        "data-update", last_turn.partition("#")[2]
    )
    assert await page.locator(".game-clock").evaluate("(it) => it.scrollWidth <= it.clientWidth")
    await user.check_screen()
    await user.press("review.title")

    verdicts = page.locator(".review-verdict")
    await expect(verdicts).to_have_count(seats)
    await expect(verdicts.first.locator(".you")).to_be_visible()
    await expect(verdicts.first).to_contain_text("<b>긴 이름</b>WWWW")
    shown = percents(" ".join(await verdicts.first.locator("dd").all_inner_texts()))
    assert shown == pytest.approx(
        [100 * each for each in (own.opening, own.luck, own.play, own.result)], abs=1.5
    )
    await expect(page.locator(".advice li")).to_have_count(len(own.advice))
    await expect(page.locator(".rolls small")).to_have_text(
        [str(each) for each in own.tallies.totals]
    )
    await page.locator(".seat-picker button").last.click()
    totals = review.seats[-1].tallies.totals
    await expect(page.locator(".rolls small")).to_have_text([str(each) for each in totals])
    await expect(user.text("review.custom_board")).to_have_count(0)
    assert not re.search(r"review\.|[{}]|undefined|NaN", await page.locator("main").inner_text())
    await page.locator("summary").first.click()
    await user.check_screen()

    point = page.locator(".turning-points a").last
    await follow_to_replay(user, point.click(), review.turning_points[-1].update)
    await expect(point).to_be_in_viewport()
    if own.advice:
        await follow_to_replay(user, page.locator(".advice a").first.click(), own.advice[0].update)

    plot, third = page.locator(".chance-plot > svg"), (len(review.turns) - 1) // 3
    x = (await plot.bounding_box())["width"] * third / (len(review.turns) - 1)
    await plot.click(position={"x": x, "y": 60})
    opened = int(await page.locator(".timeline input").input_value())
    assert opened in [turn.update for turn in review.turns[third - 1 : third + 2]]
    await user.press("review.title")

    slider = page.get_by_label(user.texts["review.graph.slider"])
    for key in ("End", "ArrowLeft"):
        await slider.press(key)
    turn = review.turns[-2]
    chances = percents(await slider.get_attribute("aria-valuetext"))
    assert chances == pytest.approx([100 * each for each in turn.chances], abs=0.51)
    await follow_to_replay(user, slider.press("Enter"), turn.update)


async def test_a_stranger_gets_no_advice_and_can_share_the_picture(
    fast_stack, open_browser, connect
):
    client = await connect(fast_stack)
    review = await finish(client, "travel")
    path = f"/review/{review.room_id}"
    user = await open_browser(fast_stack, path, size=DESKTOP, script=SHARING)
    page, winner = user.page, client.state.update.table.result.standings[0].seat
    await expect(page.locator(".review-verdict h3").first).to_contain_text(f"P{winner}")
    await expect(page.locator(".advice, .you")).to_have_count(0)
    await user.check_screen()
    await page.get_by_role("button", name="한국어").click()
    await expect(page.locator("main h1")).to_have_text("운이었을까?")
    await expect(page.locator("#chances")).to_have_text("승리 확률의 흐름")
    await page.get_by_role("button", name="English").click()

    await user.press("share.send")
    await expect(page.get_by_label(user.texts["review.link"])).to_have_value(user.origin + path)
    await user.press("review.picture.share")
    assert await page.evaluate("shared") == [["image/png", True]]
    await user.check_screen()

    await page.evaluate("window.forbidden = true")
    for key in ("review.picture.share", "review.picture.save"):
        async with page.expect_download() as download:
            await user.press(key)
        picture = (await (await download.value).path()).read_bytes()
        assert struct.unpack(">4x4s8xII", picture[:24]) == (b"\r\n\x1a\n", 1080, 1350)


async def test_a_game_without_a_review_says_why(stack, open_browser, connect):
    client = await connect(stack)
    room_id = await start(client, "travel")
    user = await open_browser(stack, f"/review/{room_id}", size=SMALL_PHONE)
    await expect(user.text("replay.still_on")).to_be_visible()
    await client.leave()
    await user.page.reload()
    await expect(user.text("refusal.no_result")).to_be_visible()
    await user.check_screen()
    await user.press("replay.title")
    await user.wait_for_table()
    await expect(user.button("review.title")).to_have_count(0)
    for unknown in (room_id[::-1], "%20"):
        await user.open(f"/review/{unknown}")
        await expect(user.text("review.gone")).to_be_visible()


async def test_the_page_waits_for_a_bot_runner_that_is_down(start_stack, open_browser, connect):
    stack = start_stack(time_scale=FAST)
    client = await connect(stack)
    room_id = await start(client, "travel")
    await play_on(client)
    async with stack.down("bots"):
        user = await open_browser(stack, f"/review/{room_id}", size=SMALL_PHONE)
        await expect(user.text("review.waiting.busy")).to_be_visible()
        await user.check_screen()
    await expect(user.page.locator(".chance-graph")).to_be_visible()


async def test_the_profile_has_luck_and_play_for_each_game(fast_stack, open_browser, connect):
    client = await connect(fast_stack)
    reviews = [await finish(client, game) for game in ("travel", "highway")][::-1]

    async def are_listed():
        return len((await client.get_profile()).games) == len(reviews)

    await eventually(are_listed)
    user = await open_browser(fast_stack, "/profile", size=SMALL_PHONE, script=signed_in_as(client))
    rows = user.page.locator(".recent-luck a")
    await expect(rows).to_have_count(len(reviews))
    figures = [[100 * each.seats[0].luck, 100 * each.seats[0].play] for each in reviews]
    for text, wanted in zip(await rows.all_inner_texts(), figures, strict=True):
        assert percents(text) == pytest.approx(wanted, abs=1.5)
    mean = percents(await user.page.locator(".luck-row.mean").inner_text())
    assert mean == pytest.approx([sum(each) / 2 for each in zip(*figures, strict=True)], abs=2)
    await user.check_screen()
    await rows.last.click()
    await expect(user.page).to_have_url(f"{user.origin}/review/{reviews[-1].room_id}")


async def test_a_leaver_is_not_credited_with_the_bots_play(fast_stack, open_browser, connect):
    host, leaver = await connect(fast_stack), await connect(fast_stack)
    plan = unhurried("travel", SHORT["travel"] | {"starting_cash": "50000"})
    lobby = (await host.create_lobby(plan)).lobby
    await leaver.join_lobby(lobby.code)
    await host.start_game()
    await leaver.wait_for_update(lambda update: update.room_id == lobby.room_id)
    await leaver.leave()
    await play_on(host)
    await host.review(lobby.room_id)

    async def is_listed():
        return (await leaver.get_profile()).games

    await eventually(is_listed)
    browser = {"language": "en", "size": SMALL_PHONE, "script": signed_in_as(leaver)}
    user = await open_browser(fast_stack, "/profile", **browser)
    await expect(user.text("review.recent.without_bots")).to_be_visible()
    await expect(user.page.locator(".luck-row.mean")).to_have_count(0)
    await user.page.locator(".recent-luck a").click()
    await expect(user.page.locator(".sentence").first).to_contain_text("a bot finished the game")
    await expect(user.text("review.unusual_cash")).to_be_visible()
    await user.check_screen()


async def test_in_an_app_it_needs_no_back_button(start_stack, chromium, page_errors, connect):
    with empty_site() as origin:
        stack = start_stack(time_scale=FAST, embed_origins=origin)
        review = await finish(await connect(stack), "highway")
        host = Host(await new_tab(chromium, SMALL_PHONE), stack, page_errors, origin)
        await host.show_frame(f"/play/{review.room_id}")
        await host.hear("token-needed")
        await host.send("guest")
        history = await host.tab.evaluate("history.length")
        await host.press("review.open")
        await host.page.locator(".turning-points a").first.click()
        update = str(review.turning_points[0].update)
        await expect(host.page.locator(".timeline input")).to_have_value(update)
        await host.press("review.title")
        await host.press("result.show")
        await expect(host.page.locator(".standings")).to_be_visible()
        await host.press("review.open")
        await host.press("share.send")
        async with host.tab.expect_download():
            await host.press("review.picture.save")
        await host.press("close")
        await host.check_screen()
        await host.press("back.app")
        assert (await host.hear("leave"))["reason"] == "button"
        assert await host.tab.evaluate("history.length") == history
