"""The page object of the console's tests. It finds elements by the console's catalogue keys."""

import json

from tests.page.browser_user import WEB

CONSOLE = WEB / "console"


def console_catalogue(language):
    return json.loads((CONSOLE / "catalogue" / f"{language}.json").read_text(encoding="utf-8"))
