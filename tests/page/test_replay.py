"""A game that the terminal played and saved, in both checkers and in the page's replay."""

import asyncio
import json

import pytest
from playwright.async_api import expect
from tests.cli.commands import run
from tests.page.browser_user import SMALL_PHONE


def events_of(replay, kind):
    return [e[kind] for update in replay["updates"] for e in update.get("events", []) if kind in e]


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
