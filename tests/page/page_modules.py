"""Runs the page's own modules in Node, with no browser."""

import json
import subprocess

from tests.page.browser_user import WEB


def evaluate(source):
    """What a script that imports the page's modules prints, as JSON."""
    flags = ["--bundle", "--external:catalogue:*"]
    esbuild = [WEB / "node_modules" / ".bin" / "esbuild", *flags]
    script = subprocess.check_output(esbuild, input=source, cwd=WEB, encoding="utf-8")
    return json.loads(subprocess.check_output(["node"], input=script, encoding="utf-8"))
