"""Real Chromium, on a host name that is not a secure context, as a friend's phone would be."""

import os
import shutil
import subprocess

import pytest
from playwright.async_api import async_playwright, expect
from tests.admin.operators import WITH_ADMIN, Operator
from tests.page.browser_user import BUNDLE, DESKTOP, HOST, PHONE, TIMEOUT_MS, WEB, BrowserUser
from tests.page.console_data import UNHURRIED
from tests.page.console_user import ConsoleUser

BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
"""Those that scripts/require.sh accepts. The first has no windows, and takes a third of the CPU."""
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
def page_errors():
    """The test fails if a page throws, breaks its content security policy or asks another host."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
async def chromium(page_errors):
    named = os.environ.get("ROUNDTRIP_CHROMIUM")
    program = next(filter(None, map(shutil.which, [named] if named else BROWSERS)), None)
    assert program, "The page's tests need chromium on PATH, or named by ROUNDTRIP_CHROMIUM."
    expect.set_options(timeout=TIMEOUT_MS)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=program,
            args=[f"--host-resolver-rules=MAP {HOST} 127.0.0.1", "--no-proxy-server"],
        )
        yield browser
        await browser.close()


@pytest.fixture
def open_browser(chromium, page_errors):
    """`await open_browser(stack, path)`: a new person's browser at that address."""

    async def open_browser(
        stack, path="/", *, language="en", size=PHONE, script=None, tips=False, **device
    ):
        context = await chromium.new_context(locale=language, viewport=size, **device)
        context.set_default_timeout(TIMEOUT_MS)
        if not tips:
            await context.add_init_script(NO_TIPS)
        if script:
            await context.add_init_script(script)
        user = BrowserUser(await context.new_page(), stack, language, page_errors)
        await user.open(path)
        return user

    return open_browser


@pytest.fixture
def open_console(chromium, page_errors):
    """`await open_console(stack, operator)`: a browser at the console, signed in by a link."""

    async def open_console(stack, operator=None, *, language="en", size=DESKTOP):
        context = await chromium.new_context(
            locale=language, viewport=size, timezone_id="Asia/Seoul"
        )
        context.set_default_timeout(TIMEOUT_MS)
        user = ConsoleUser(await context.new_page(), stack, language, page_errors)
        await (user.sign_in_as(operator) if operator else user.open("/"))
        return user

    return open_console


@pytest.fixture
def admin_stack(shared_stack):
    return shared_stack(services=WITH_ADMIN, **UNHURRIED)


@pytest.fixture
def owner(admin_stack):
    return Operator(admin_stack)
