"""Real Chromium, on a host name that is not a secure context, as a friend's phone would be."""

import os
import shutil
import subprocess

import pytest
from playwright.async_api import async_playwright, expect
from tests.page.browser_user import BUNDLE, HOST, PHONE, TIMEOUT_MS, WEB, BrowserUser

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
"""Those that scripts/require.sh accepts."""
NO_TIPS = "try { localStorage.setItem('roundtrip.tips', 'false') } catch {}"


@pytest.fixture(scope="session", autouse=True)
def bundle():
    """Builds the page if its sources are newer."""
    folders = (WEB / "src", WEB / "console", WEB / "static", WEB.parent / "roundtrip" / "catalogue")
    sources = [file for folder in folders for file in folder.rglob("*.*") if file.suffix != ".pyc"]
    built = BUNDLE / "index.html"
    if not built.exists() or max(file.stat().st_mtime for file in sources) > built.stat().st_mtime:
        subprocess.run(["npm", "run", "build"], cwd=WEB, check=True)
    return BUNDLE


@pytest.fixture
async def open_browser():
    """`await open_browser(stack, path)`: a new person's browser at that address.

    The test fails if a page throws, breaks its content security policy or asks another host.
    """
    named = os.environ.get("ROUNDTRIP_CHROMIUM")
    chromium = next(filter(None, map(shutil.which, [named] if named else BROWSERS)), None)
    assert chromium, "The page's tests need chromium on PATH, or named by ROUNDTRIP_CHROMIUM."
    expect.set_options(timeout=TIMEOUT_MS)
    errors = []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=chromium,
            args=[f"--host-resolver-rules=MAP {HOST} 127.0.0.1", "--no-proxy-server"],
        )

        async def open_browser(
            stack, path="/", *, language="en", size=PHONE, script=None, tips=False, **device
        ):
            context = await browser.new_context(locale=language, viewport=size, **device)
            context.set_default_timeout(TIMEOUT_MS)
            if not tips:
                await context.add_init_script(NO_TIPS)
            if script:
                await context.add_init_script(script)
            user = BrowserUser(await context.new_page(), stack, language, errors)
            await user.open(path)
            return user

        yield open_browser
        await browser.close()
    assert errors == []
