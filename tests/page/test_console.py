import re

from tests.page.browser_user import catalogue
from tests.page.console_user import CONSOLE, console_catalogue


def test_both_languages_say_the_same_things_with_the_same_figures():
    def fields(language):
        texts = console_catalogue(language)
        return {key: set(re.findall(r"\{[^}]*\}", text)) for key, text in texts.items()}

    assert fields("ko") == fields("en")


def test_every_key_that_the_console_names_is_in_a_catalogue():
    sources = "".join(file.read_text(encoding="utf-8") for file in CONSOLE.rglob("*.ts*"))
    for function, texts in (("text", console_catalogue("en")), ("t", catalogue("en"))):
        named = set(re.findall(rf'\b{function}\("([\w.]+)"', sources))
        assert len(named) > 10
        assert named - texts.keys() == set()
