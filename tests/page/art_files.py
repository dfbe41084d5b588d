from tests.page.browser_user import BUNDLE


def art_files():
    """The names of the bundle's two files of art: the landmarks, and the big moments."""
    scripts = {file.name: file.read_text("utf-8") for file in BUNDLE.glob("assets/*.js")}
    names = [name for name, text in scripts.items() if "Vancouver:" in text or "confetti" in text]
    assert len(names) == 2
    return names
