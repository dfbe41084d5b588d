"""Real Chromium, on a host name that is not a secure context, as a friend's phone would be."""

import os
import shutil
import subprocess

import pytest
from playwright.async_api import async_playwright, expect
from tests.page.visitor import BUNDLE, HOST, PATIENCE_MS, PHONE, WEB, Visitor

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
"""Those that scripts/require.sh accepts."""


@pytest.fixture(scope="session", autouse=True)
def bundle():
    """Builds the page if its sources are newer."""
    folders = (WEB / "src", WEB / "static", WEB.parent / "roundtrip" / "catalogue")
    sources = [file for folder in folders for file in folder.rglob("*.*") if file.suffix != ".pyc"]
    built = BUNDLE / "index.html"
    if not built.exists() or max(file.stat().st_mtime for file in sources) > built.stat().st_mtime:
        subprocess.run(["npm", "run", "build"], cwd=WEB, check=True)
    return BUNDLE


@pytest.fixture
async def visit():
    """`await visit(stack, path)`: a new person's browser at that address.

    The test fails if a page throws, breaks its content security policy or asks another host.
    """
    named = os.environ.get("ROUNDTRIP_CHROMIUM")
    chromium = next(filter(None, map(shutil.which, [named] if named else BROWSERS)), None)
    assert chromium, "The page's tests need chromium on PATH, or named by ROUNDTRIP_CHROMIUM."
    expect.set_options(timeout=PATIENCE_MS)
    faults = []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=chromium,
            args=[f"--host-resolver-rules=MAP {HOST} 127.0.0.1", "--no-proxy-server"],
        )

        async def visit(stack, path="/", *, language="en", size=PHONE, script=None):
            context = await browser.new_context(locale=language, viewport=size)
            context.set_default_timeout(PATIENCE_MS)
            if script:
                await context.add_init_script(script)
            visitor = Visitor(await context.new_page(), stack, language, faults)
            await visitor.open(path)
            return visitor

        yield visit
        await browser.close()
    assert faults == []
