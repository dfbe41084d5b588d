import re

from playwright.async_api import expect
from tests.admin.operators import WITH_ADMIN, Operator
from tests.page.browser_user import catalogue
from tests.page.console_user import CONSOLE, console_catalogue

from roundtrip.admin.roles import ACCESS
from roundtrip.runtime.rpc import method_of
from roundtrip.v1.admin_pb2 import CreateSignInLinkRequest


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


def test_every_audited_method_has_a_name():
    audited = {method_of(request).name for request, access in ACCESS.items() if access.is_audited}
    assert {f"method.{name}" for name in audited} - console_catalogue("en").keys() == set()


async def test_a_link_signs_in_once_and_a_key_signs_in_where_the_url_leads(
    start_stack, open_console
):
    stack = start_stack(services=WITH_ADMIN)
    owner, user = Operator(stack), await open_console(stack)
    heading, link = user.page.locator("h1"), (await owner.call(CreateSignInLinkRequest())).url

    await user.page.goto(link)
    await expect(heading).to_have_text(user.texts["overview"])
    assert "#" not in user.page.url
    await user.press("sign_out")
    await expect(heading).to_have_text(user.texts["sign_in.title"])
    await user.page.goto(link)
    await expect(user.text("refusal.bad_key")).to_be_visible()

    await user.open("/players?q=nobody")
    await user.field("sign_in.key").fill(f" {owner.key} ")
    await user.page.keyboard.press("Enter")
    await expect(user.text("players.empty")).to_be_visible()
    await expect(user.field("players.find")).to_have_value("nobody")
