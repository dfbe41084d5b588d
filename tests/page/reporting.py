"""What a player does and sees of moderation, in English."""

from tests.page.browser_user import catalogue


async def report_line(page, text):
    """The chat's panel must be open."""
    texts = catalogue("en")
    line = page.locator(".chat .line").filter(has_text=text)
    await line.get_by_role("button", name=texts["report.line"]).click()
    await page.get_by_role("dialog").get_by_role("button", name=texts["report.send"]).click()
    await page.get_by_text(texts["report.sent"]).wait_for()


def ban_notice(page):
    return page.locator("main.banned")
