import re

from tests.page.browser_user import WEB, catalogue


def test_both_languages_say_the_same_things_with_the_same_figures():
    def fields(language):
        return {
            key: set(re.findall(r"\{[^}]*\}", text)) for key, text in catalogue(language).items()
        }

    assert fields("ko") == fields("en")


def test_every_key_that_the_page_names_is_in_the_catalogue():
    sources = "".join(file.read_text(encoding="utf-8") for file in (WEB / "src").rglob("*.ts*"))
    named = set(re.findall(r'\b(?:t|say)\("([\w.]+)"', sources))
    assert len(named) > 50
    assert named - catalogue("en").keys() == set()
