"""The page in an app's iframe and WebView: the messages of docs/embedding.md."""

import re
from types import SimpleNamespace

import pytest
from playwright.async_api import expect
from tests.page.app_host import BRIDGES, Host, empty_site, new_tab
from tests.page.browser_user import HOST, SERVICES, SMALL_PHONE
from tests.page.first_load import SIZES, check_first_load
from tests.services.gameplay import events
from tests.services.issuer import ISSUER, Issuer

from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import BOT_LEVEL_EASY

ROOT = SERVICES.parent
NAME = "놀이터 <b>Games</b> of a very long name"
LEEWAY_S = 30
STORED = "JSON.stringify([localStorage, sessionStorage])"


@pytest.fixture(scope="module")
def app(stack_factory, tmp_path_factory):
    issuer, keys = Issuer(), tmp_path_factory.mktemp("issuer") / "jwks.json"
    keys.write_text(issuer.key_set())
    with (
        empty_site() as origin,
        empty_site() as second_origin,
        stack_factory(
            issuer=ISSUER,
            issuer_keys_file=keys,
            embed_origins=f"{second_origin},{origin}",
            brand_name=NAME,
            brand_logo_file=ROOT / "examples/app/static/logo.svg",
            brand_colour="#e60012",
            brand_accent_colour="#1877f2",
        ) as stack,
    ):
        yield SimpleNamespace(stack=stack, origin=origin, token=issuer.token)


@pytest.fixture
def open_host(app, chromium, page_errors):
    async def open_host(**options):
        return Host(await new_tab(chromium, **options), app.stack, page_errors, app.origin)

    return open_host


async def test_an_account_plays_renews_its_token_and_leaves(app, open_host, connect):
    host = await open_host(size=SMALL_PHONE)
    await host.show_frame()
    assert await host.hear("ready") == {"version": 1}
    await expect(host.text("loading")).to_be_visible()
    history = await host.tab.evaluate("history.length")
    assert (await host.sign_in(token := app.token("민아")))["nickname"] == "민아"
    await expect(host.page.get_by_label(host.texts["nickname"])).to_be_disabled()
    await expect(host.page.locator(".brand")).to_have_text(NAME)
    assert await host.page.title() == NAME
    await host.button("home.play_bots").wait_for()
    await host.check_screen()

    await host.press("home.play_bots")
    await host.button("travel.move.roll").wait_for()
    await host.check_screen()
    room_id = host.page.url.rpartition("/")[2]
    await check_first_load(host.page)

    # A token that comes unasked is used too, and this one is soon due for renewal.
    asked = len(await host.heard("token-needed"))
    await host.send("token", token=app.token("민아", seconds=20 - LEEWAY_S))
    await host.hear("token-needed", asked + 1)
    await host.send("token", token=app.token("민아", nickname="Renewed"))
    await host.press("menu")
    await expect(host.button("transfer.title")).to_have_count(0)
    await host.press("back.app")
    assert await host.hear("leave") == {"reason": "button", "roomId": room_id}
    assert events(await (await connect(app.stack)).get_history(room_id), "disconnected") == []

    await host.press("leave.game")
    await host.page.locator("dialog .danger").click()
    assert await host.hear("leave", 2) == {"reason": "gave-up", "roomId": ""}
    await expect(host.page.get_by_label(host.texts["nickname"])).to_have_value("Renewed")
    assert len(await host.heard("signed-in")) == 1 and await host.heard("error") == []
    assert token.partition(".")[0] not in await host.page.evaluate(STORED)
    assert await host.tab.evaluate("history.length") == history


async def test_highway_in_an_app_is_within_the_first_load(app, open_host, connect):
    token = app.token("Driver")
    client = await connect(app.stack, token=token)
    lobby = (await client.create_lobby(LobbyRules(game="highway"), [BOT_LEVEL_EASY])).lobby
    await client.start_game()
    host = await open_host(size=SMALL_PHONE)
    await host.show_frame(f"/play/{lobby.room_id}")
    await host.sign_in(token)
    await host.wait_for_table()
    await check_first_load(host.page)


async def test_another_user_gets_a_fresh_page(app, open_host):
    host = await open_host()
    await host.show_frame()
    await host.sign_in(app.token("first"))
    await host.press("home.play_bots")
    await host.button("travel.move.roll").wait_for()
    room_id = host.page.url.rpartition("/")[2]
    assert await host.page.evaluate("localStorage.getItem('roundtrip.room')") is None

    asked, loads = len(await host.heard("token-needed")), len(await host.heard("ready"))
    await host.send("token", token=app.token("second"))
    await host.hear("token-needed", asked + 1)
    await host.send("token", token=app.token("second"))
    await host.hear("ready", loads + 1)
    await host.send("token", token=app.token("second"))
    assert (await host.hear("signed-in", 2))["nickname"] == "second"
    await host.button("home.play_bots").wait_for()
    assert room_id not in host.page.url


@pytest.mark.parametrize("bridge", [None, *BRIDGES])
async def test_an_app_chooses_the_language_and_the_screen(app, open_host, connect, bridge):
    friend = await connect(app.stack)
    code = (await friend.create_lobby(LobbyRules(game="travel"))).lobby.code
    host = await open_host(user_agent="Mozilla/5.0 RoundtripApp")
    await (host.show_web_view(bridge) if bridge else host.show_frame())
    await host.hear("ready")
    await host.send("open", invitation=f"myapp://play/r/{code.lower()}/?from=chat")
    await host.sign_in(app.token(f"invited by {bridge}"))
    await host.press("invitation.join")
    await host.page.locator(".members").wait_for()
    await friend.start_game()
    await host.wait_for_table()
    room_id = host.page.url.rpartition("/")[2]

    await (host.open("/") if bridge else host.show_frame())
    assert (await host.sign_in(app.token("spectator")))["nickname"] == "spectator"
    await host.send("open", invitation="BBBBBB")
    await expect(host.page.locator(".board-area")).to_have_count(0)
    await host.send("open", roomId=room_id)
    await expect(host.text("spectating")).to_be_visible()
    await host.send("language", language="ko_KR")
    await expect(host.page.locator("html")).to_have_attribute("lang", "ko")
    await host.send("language", language="ja-JP")
    await expect(host.page.locator("html")).to_have_attribute("lang", "en")


async def test_a_guest_plays_in_a_frame_and_is_kept_over_a_reload(app, open_host):
    host, ids = await open_host(), set()
    for _ in range(2):
        await host.show_frame()
        await host.hear("token-needed")
        await host.send("guest")
        ids.add((await host.hear("signed-in"))["playerId"])
    assert len(ids) == 1
    await host.press("back.app")
    assert await host.hear("leave") == {"reason": "button", "roomId": ""}
    await host.send("token", token=app.token())
    assert "Load the page again" in (await host.hear("error"))["message"]


async def test_an_app_is_told_what_it_did_wrong_and_can_go_on(app, open_host):
    host = await open_host()
    await host.show_frame()
    await host.hear("ready")
    mistakes = [
        ("token", {"token": {"token": app.token()}}, "must be a JWT"),
        ("token", {"token": f"Bearer {app.token()}"}, "must be a JWT"),
        ("token", {"token": "a." + "b" * 12_000 + ".c"}, "at most 12000"),
        ("language", {}, "must be a tag"),
        ("open", {"roomId": "../account"}, "Give either"),
        ("open", {"invitation": "https://play.test/"}, "Give either"),
        ("opne", {}, "knows no message roundtrip:opne"),
    ]
    await host.tab.evaluate(
        "for (const other of [null, 7, '{', {}]) frames[0].postMessage(other, '*')"
    )
    for count, (kind, fields, cause) in enumerate(mistakes, 1):
        await host.send(kind, **fields)
        error = await host.hear("error", count)
        assert error["code"] == "bad-message" and cause in error["message"]

    await host.send("token", token=app.token(aud="another"))
    asked, refused = len(await host.heard("token-needed")), len(mistakes) + 1
    await host.hear("token-needed", asked + 1)
    await host.send("token", token=app.token(aud="another"))
    assert await host.hear("error", refused) == {"code": "sign-in-refused", "message": "BAD_TOKEN"}
    await expect(host.text("refusal.bad_token")).to_be_visible()
    await host.send("token", token=app.token())
    await host.hear("signed-in")


async def test_no_other_origin_frames_the_page_or_is_heard(app, open_host, chromium):
    errors, unlisted = [], app.origin.replace(HOST, "127.0.0.1")
    stranger = Host(await new_tab(chromium), app.stack, errors, unlisted)
    await stranger.show_frame()
    assert "frame-ancestors" in errors[0]
    assert await stranger.page.locator("#page").count() == 0

    # Such as an advertisement beside the game.
    host = await open_host()
    await host.show_frame()
    await host.hear("ready")
    host.app_origin = (app.origin, unlisted)
    for origin in host.app_origin:
        await host.tab.evaluate(
            """(src) => new Promise((onload) => document.body.append(
                Object.assign(document.createElement("iframe"), { src, onload })))""",
            origin,
        )
        message = {"type": "roundtrip:token", "token": app.token("neighbour")}
        await host.tab.frames[-1].evaluate("(it) => parent.frames[0].postMessage(it, '*')", message)
    assert (await host.sign_in(app.token("own")))["nickname"] == "own"


async def test_another_apps_browser_is_no_host_and_fetches_no_embedding_code(app, open_host):
    host = await open_host()
    await host.show_web_view("react-native")
    await host.token()
    await host.button("home.play_bots").wait_for()

    assert await host.tab.evaluate("heard") == []
    await expect(host.button("back.app")).to_have_count(0)
    page = SERVICES / "roundtrip/gateway/page"
    [chunk] = [each.name for each in page.rglob("*.js") if b"token-needed" in each.read_bytes()]
    assert not any(name.endswith(chunk) for name, _ in await host.page.evaluate(SIZES))


async def test_the_manuals_iframe_works_as_printed(app, open_host):
    manual = (ROOT / "docs/embedding.md").read_text(encoding="utf-8")
    [printed] = re.findall(r"```js\n(.*?)```", manual, re.DOTALL)
    host = await open_host()
    await host.tab.goto(app.origin)
    await host.tab.evaluate("(token) => { fetchToken = async () => token }", app.token("reader"))
    await host.tab.add_script_tag(content=printed.replace("https://play.example.com", host.origin))
    await host.enter()

    await expect(host.page.get_by_label(host.texts["nickname"])).to_have_value("reader")
    await host.press("back.app")
    await expect(host.tab.locator("iframe")).to_have_count(0)
