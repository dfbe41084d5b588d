"""The console's HTTP side: sign-in, the cookie, forged requests and files."""

import base64
import contextlib
import json
import secrets

import pytest
from tests.admin.browser import open_browser
from tests.admin.operators import LocalAdmin
from yarl import URL

from roundtrip.admin import service, web
from roundtrip.admin.authentication import LINK_S, SESSION_S, Authenticator
from roundtrip.admin.build import HANDLERS
from roundtrip.admin.connect import COOKIE, ConnectApi
from roundtrip.runtime.settings import Settings
from roundtrip.v1 import admin_pb2 as api
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_TOO_MANY, Refusal

KEY = secrets.token_hex(32)
AS_OWNER = {"Authorization": f"Bearer {KEY}"}
CONSOLE_URL = "https://admin.example.com"
WHO = api.GetOperatorRequest()


@pytest.fixture
def admin(local, tmp_path):
    (tmp_path / "key").write_text(KEY)
    settings = Settings(admin_key_file=tmp_path / "key", admin_port=0, admin_url=CONSOLE_URL)
    return LocalAdmin(settings, local.context.database)


@pytest.fixture
async def browser(admin):
    context = admin.context
    connect = ConnectApi(service.Admin(context, HANDLERS), Authenticator(context), CONSOLE_URL)
    async with contextlib.AsyncExitStack() as opened:
        port = await opened.enter_async_context(web.serve_web(context.settings, connect.routes()))
        yield await opened.enter_async_context(open_browser(f"http://127.0.0.1:{port}"))


async def new_link(browser):
    url = (await (await browser.call(api.CreateSignInLinkRequest(), **AS_OWNER)).json())["url"]
    assert url.startswith(f"{CONSOLE_URL}/#link=")
    return url.partition("=")[2]


async def sign_in(browser, headers=None, **secret):
    return await browser.post("/sign-in", json.dumps(secret), **headers or {})


async def test_a_link_works_once_and_a_session_until_it_ends(admin, browser):
    link, late_link = await new_link(browser), await new_link(browser)
    assert (await browser.call(WHO, Cookie=f"{COOKIE}={link}")).status == 401
    assert (await browser.call(WHO, Authorization=f"Bearer {link}")).status == 401

    cookie = (await sign_in(browser, link=link)).cookies[COOKIE]
    assert (cookie["httponly"], cookie["samesite"], cookie["path"]) == (True, "Strict", "/api")
    assert cookie["secure"]
    with_cookie = {"Cookie": f"{COOKIE}={cookie.value}"}
    assert (await (await browser.call(WHO, **with_cookie)).json())["name"] == "owner"
    assert (await browser.call(api.CreateSignInLinkRequest(), **with_cookie)).status == 403
    for used in (link, cookie.value, ""):
        assert (await sign_in(browser, link=used)).status == 401

    admin.now_ms += LINK_S * 1000
    assert (await sign_in(browser, link=late_link)).status == 401
    assert (await browser.call(WHO, **with_cookie)).status == 200
    admin.now_ms += SESSION_S * 1000
    assert (await browser.call(WHO, **with_cookie)).status == 401


async def test_signing_out_or_a_revocation_ends_a_session(admin, browser):
    key = (await admin.call(api.CreateCredentialRequest(name="김", role=api.ROLE_VIEWER))).key
    own = {"Origin": browser.url}
    token = (await sign_in(browser, own, key=f" {key}\n")).cookies[COOKIE].value
    assert (await browser.call(WHO)).status == 200
    await browser.post("/sign-out")
    assert (await browser.call(WHO, Cookie=f"{COOKIE}={token}")).status == 401

    await sign_in(browser, own, key=key)
    assert (await browser.call(WHO)).status == 200
    await admin.call(api.RevokeCredentialRequest(name="김"))
    assert (await browser.call(WHO)).status == 401
    assert (await sign_in(browser, key=key)).status == 401

    log = await admin.call(api.ListAuditEntriesRequest(operator="김"))
    assert [each.method for each in log.entries] == ["SignIn", "SignIn"]
    assert key not in str(await admin.call(api.ListAuditEntriesRequest()))


async def test_another_site_or_name_cannot_use_the_cookie(admin, browser):
    await sign_in(browser, {"Origin": browser.url}, key=KEY)
    change = api.CreateCredentialRequest(name="intruder", role=api.ROLE_OWNER)
    for forged, status in (
        ({"Origin": "http://127.0.0.1:8080"}, 401),
        ({"Origin": "null"}, 401),
        ({"Sec_Fetch_Site": "same-site"}, 401),
        ({"Connect_Protocol_Version": None}, 401),
        ({"Content_Type": "text/plain"}, 415),
        ({"Host": "rebound.example.com"}, 421),
        ({"Host": "localhost.example.com"}, 421),
    ):
        assert (await browser.call(change, **forged)).status == status, forged
        assert (await sign_in(browser, forged, key=KEY)).status == status, forged
    assert len((await admin.call(api.ListCredentialsRequest())).credentials) == 1

    async with browser.session.options(f"{browser.url}/api/sign-in") as preflight:
        assert (preflight.status, preflight.headers.get("Access-Control-Allow-Origin")) == (
            405,
            None,
        )
    for host in ("localhost:9000", "[::1]:9000", "admin.example.com", "admin:8081"):
        assert (await browser.call(WHO, Host=host, **AS_OWNER)).status == 200
    elsewhere = {"Host": "admin:8081", "Authorization": "Bearer none"}
    assert (await browser.call(WHO, **elsewhere)).status == 401
    assert (await sign_in(browser, elsewhere, key=KEY)).status == 421


async def test_errors_and_binary_follow_the_connect_protocol(browser, monkeypatch):
    path = "/roundtrip.v1.AdminService/FindPlayers"
    refused = await browser.call(api.FindPlayersRequest(limit=999), **AS_OWNER)
    error = await refused.json()
    detail = Refusal.FromString(base64.b64decode(error["details"][0]["value"] + "=="))
    assert (error["code"], detail.code) == ("resource_exhausted", REFUSAL_CODE_TOO_MANY)

    bodies = ["", "[]", "{", '{"txet": 1}', '{"limit": 1e99}', '{"text": "\\ud800"}', b"\xff"]
    for body in (*bodies, "[" * 16000, " " * 20_000):
        assert (await browser.post(path, body, **AS_OWNER)).status == 400, body
    binary = await browser.post(
        "/roundtrip.v1.AdminService/GetOperator", b"", Content_Type="application/proto", **AS_OWNER
    )
    assert (binary.status, binary.content_type) == (200, "application/proto")

    monkeypatch.setattr(service, "CALLS_PER_MINUTE", 1)
    assert (await browser.call(WHO, **AS_OWNER)).status == 429


@pytest.mark.parametrize("dialect", ["sqlite"])
async def test_only_the_consoles_files_are_served(browser, monkeypatch, tmp_path):
    monkeypatch.setattr(web, "CONSOLE", tmp_path / "console")
    (web.CONSOLE / "assets").mkdir(parents=True)
    (web.CONSOLE / "index.html").write_text("The console")
    (web.CONSOLE / "assets/main-1.js").write_text("A script")
    (tmp_path / "secret.txt").write_text("Secret")

    async def get(path):
        async with browser.session.get(URL(browser.url + path, encoded=True)) as response:
            assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]
            return response.status, await response.text(), response.headers["Cache-Control"]

    assert await get("/") == await get("/players/x") == (200, "The console", "no-cache")
    assert await get("/assets/main-1.js") == (200, "A script", "max-age=31536000, immutable")
    for path in ("/../secret.txt", "/%2e%2e%2fsecret.txt", f"/{tmp_path}/secret.txt", "/a%00.js"):
        assert (await get(path))[0] == 404, path


@pytest.mark.parametrize("dialect", ["sqlite"])
async def test_half_a_letter_in_json_is_refused_as_malformed(browser):
    for path, body in (
        ("/sign-in", r'{"\ud800":1}'),
        ("/roundtrip.v1.BackendService/CreateMatch", r'{"seats":[{"bot":"\ud800"}]}'),
    ):
        response = await browser.post(path, body, **AS_OWNER)
        assert (await response.json())["details"][0]["debug"]["code"] == "REFUSAL_CODE_MALFORMED"
