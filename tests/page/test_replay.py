"""A game that the terminal played and saved, in both checkers and in the page's replay."""

import asyncio
import json
from collections import defaultdict
from itertools import pairwise
from statistics import mean

import pytest
from playwright.async_api import expect
from tests.cli.commands import run
from tests.page.browser_user import SMALL_PHONE

MARKS = """() => [...document.querySelectorAll(".timeline [data-mark]")]
    .map((mark) => [mark.dataset.mark, +mark.style.getPropertyValue("--along")])"""


def events_of(replay, kind):
    return [e[kind] for update in replay["updates"] for e in update.get("events", []) if kind in e]


def big_moments(replay):
    """The numbers of the updates that hold each kind of moment, but for changes of leader."""
    found = defaultdict(list)
    for before, update in pairwise(replay["updates"]):
        table, kinds = update["table"], []
        mean_worth = mean(seat.get("worth", 0) for seat in before["table"]["seats"])
        for event in update.get("events", []):
            paid, travel = event.get("paid", {}), event.get("game", {}).get("travel", {})
            kinds += ["toll"] * (paid.get("reason") == "toll" and paid["amount"] >= mean_worth / 10)
            kinds += ["hotel"] * (travel.get("built", {}).get("level") == 3)
            kinds += ["island"] * ("stranded" in travel)
            kinds += ["bankruptcy"] * ("wentBankrupt" in event)
        kinds += ["route"] * len(complete_routes(update) - complete_routes(before))
        kinds += ["monopoly"] * (len(monopoly_cities(update) - monopoly_cities(before)) // 4)
        times = [each.get("timeMs", 0) for each in (before["table"], table)]
        if "result" in table:
            kinds.append("win")
        elif times[0] < table["setup"]["lastRoundMs"] <= times[1]:
            kinds.append("last_round")
        for kind in kinds:
            found[kind].append(update["number"])
    return found


def complete_routes(update):
    view = update["game"].get("highway", {})
    routes = enumerate(zip(view.get("routeHolders", []), view.get("emptySites", []), strict=True))
    return {(route, holder) for route, (holder, empty) in routes if holder and not empty}


def monopoly_cities(update):
    cities = update["game"].get("travel", {}).get("cities", [])
    return {(city["square"], city["owner"]) for city in cities if city.get("monopoly")}


@pytest.mark.parametrize(("game", "language"), [("travel", "en"), ("highway", "ko")])
async def test_a_saved_game_is_replayed_and_checked(
    fast_stack, open_browser, tmp_path, game, language
):
    file = tmp_path / "replay.json"
    flags = ("--server", fast_stack.grpc, "--game", game, "--bots", 3, "--auto", "--save", file)
    played, user = await asyncio.gather(
        asyncio.to_thread(run, "play", *flags),
        open_browser(fast_stack, "/check", language=language, size=SMALL_PHONE),
    )
    assert played.returncode == 0, played.stderr
    replay, page = json.loads(file.read_text(encoding="utf-8")), user.page
    rolls, cards = events_of(replay, "rolled"), events_of(replay, "drew")
    counts = user.texts["dice.counts"].format(rolls=len(rolls), cards=len(cards))

    async def check_both(status):
        """The page says just what the terminal says."""
        verified = await asyncio.to_thread(run, "verify", file, "--language", language)
        assert verified.returncode == status, verified.stdout
        async with page.expect_file_chooser() as chooser:
            await user.press("check.open")
        await (await chooser.value).set_files(file)
        for line in verified.stdout.splitlines():
            await expect(page.locator(".dice-report")).to_contain_text(line)
        return verified.stdout

    assert counts in await check_both(0)
    rolls[4]["first"] = rolls[4]["first"] % 6 + 1
    file.write_text(json.dumps(replay), encoding="utf-8")
    assert (await check_both(1)).startswith({"en": "Roll 5 was", "ko": "5번째 주사위"}[language])
    await expect(user.text("check.altered")).to_be_visible()
    await user.check_screen()

    await user.open(f"/replay/{replay['updates'][0]['roomId']}")
    slider, last = page.get_by_role("slider"), replay["updates"][-1]
    await expect(slider).to_have_value("1")
    marks = defaultdict(list)
    for kind, along in await page.evaluate(MARKS):
        marks[kind].append(round(1 + along * (last["number"] - 1)))
    marks.pop("leader", None)
    assert marks == big_moments(replay)
    await user.press("replay.step")
    await user.press("replay.step")
    await user.press("replay.back")
    await expect(slider).to_have_value("2")
    await page.get_by_role("button", name=user.texts["replay.play"], exact=True).click()
    await expect(page.get_by_role("log").locator("p").first).to_be_attached()
    await expect(slider).not_to_have_value("2")
    await user.press("replay.pause")

    await slider.press("End")
    await expect(page.locator(".game-clock h1")).to_have_text(
        user.texts["round"].format(round=last["table"]["round"])
    )
    await slider.press("ArrowLeft")
    await expect(slider).to_have_value(str(last["number"] - 1))
    await user.check_screen()

    await user.press("check.button")
    await expect(page.get_by_role("dialog")).to_contain_text(counts)
    await expect(user.text("dice.nothing_kept")).to_be_visible()
    await page.keyboard.press("Escape")
    await user.press("result.show")
    await expect(page.locator(".standings li")).to_have_count(4)
