import gzip
import html
import re

import pytest

from roundtrip.gateway.static import StaticSite

ORIGIN = "http://192.168.0.12:8080"


@pytest.fixture(scope="module")
def site(bundle):
    return StaticSite(bundle)


@pytest.mark.parametrize(
    "path",
    [
        "/",
        "/?from=chat",
        "/r/K7M2QX",
        "/r/K7M2QX/",
        "/play/a",
        "/watch/a",
        "/review/a",
        "/rules/travel",
    ],
)
def test_every_screen_gets_the_page_with_its_policy(site, path):
    page = site.respond(path, {}, ORIGIN)
    assert page.status == 200
    assert page.headers["Cache-Control"] == "no-cache"
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert f'content="{site.version}"' in page.body.decode()


@pytest.mark.parametrize(
    "path", ["", "*", "/nowhere", "/version", "/assets/old.js", "/../site.py", "/r/" + "A" * 999]
)
def test_anything_else_is_not_found(site, path):
    assert site.respond(path, {}, ORIGIN).status == 404


def test_an_invitation_has_a_preview_whose_picture_is_served(site):
    document = site.respond("/r/K7M2QX", {}, ORIGIN).body.decode()
    preview = dict(re.findall(r'property="og:(\w+)" content="([^"]*)"', document))
    assert preview["url"] == f"{ORIGIN}/r/K7M2QX"
    assert "Join my game" in preview["title"]
    picture = site.respond(preview["image"].removeprefix(ORIGIN), {}, ORIGIN)
    assert picture.body.startswith(b"\x89PNG")


def test_a_preview_keeps_its_address_as_text(site):
    markup = '"><b>'
    document = site.respond(f"/r/{markup}", {}, f"http://{markup}").body.decode()
    assert markup not in document
    assert html.escape(markup) in document


@pytest.mark.parametrize(
    ("encodings", "zipped"), [("gzip, br", True), ("GZIP;q=0.5", True), ("gzip; q=0", False)]
)
def test_assets_are_cached_for_good_and_zipped_for_those_who_ask(site, encodings, zipped):
    script = re.search(r'src="([^"]+)"', site.respond("/", {}, ORIGIN).body.decode())[1]
    plain = site.respond(script, {}, ORIGIN)
    page = site.respond(script, {"Accept-Encoding": encodings}, ORIGIN)
    assert "immutable" in page.headers["Cache-Control"]
    assert ("Content-Encoding" in page.headers) == zipped
    assert (gzip.decompress(page.body) if zipped else page.body) == plain.body


def test_without_a_bundle_the_page_says_how_to_build_one(tmp_path):
    page = StaticSite(tmp_path / "missing").respond("/", {}, ORIGIN)
    assert page.status == 503
    assert b"npm run build" in page.body
