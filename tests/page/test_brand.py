"""Who may frame the page, its name, logo and colours, and the files under /.well-known/."""

import itertools
import json
import re

import pytest
from tests.page.browser_user import WEB

from roundtrip.gateway import palette
from roundtrip.gateway.brand import Brand
from roundtrip.gateway.static import StaticSite
from roundtrip.gateway.well_known import read_well_known
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.settings import Settings, listed

ORIGIN = "https://play.test"
PNG = (WEB / "static/icon-192.png").read_bytes()
SVG = (WEB / "static/icon.svg").read_bytes()
APPLE = "apple-app-site-association"


def site_with(bundle, **values):
    settings = Settings(**values)
    origins, well_known = listed(settings.embed_origins), read_well_known(settings.well_known_dir)
    site = StaticSite(bundle, Brand.of(settings), origins, well_known)
    return lambda path: site.respond(path, {}, ORIGIN)


@pytest.mark.parametrize(
    ("origins", "ancestors"),
    [
        ("", "'none'"),
        (" HTTPS://App.test:443/, http://app.test:80,", "https://app.test http://app.test"),
        ("capacitor://localhost,https://a.test:80", "capacitor://localhost https://a.test:80"),
    ],
)
def test_only_the_configured_origins_may_frame_the_page(bundle, origins, ancestors):
    page = site_with(bundle, embed_origins=origins)("/play/a")
    assert page.headers["Content-Security-Policy"].endswith(f"frame-ancestors {ancestors}")
    allowed = ancestors.replace("'none'", "")
    assert f'name="embed-origins" content="{allowed}"' in page.body.decode()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("embed_origins", each) for each in ("*", "null", "app.test", "https://*.app.test")],
        *[("embed_origins", f"https://a.test{end}") for end in ("/games", "; img-src *", '"')],
        ("embed_origins", "https://app.test," * 200),
        *[("brand_colour", each) for each in ("purple", "#12345", "#", "#fff}body{")],
        *[("brand_name", each) for each in (" ", "a" * 41)],
    ],
    ids=range(14),
)
def test_a_faulty_setting_is_refused(name, value):
    with pytest.raises(ValueError, match=name):
        Settings(**{name: value})


def test_the_name_and_logo_reach_the_tab_the_preview_and_the_manifest(bundle, tmp_path):
    name = '놀이터 <style>"&'
    (tmp_path / "logo").write_bytes(PNG)
    get = site_with(bundle, brand_name=name, brand_logo_file=tmp_path / "logo", brand_colour="305")
    document, manifest = get("/").body.decode(), json.loads(get("/manifest.webmanifest").body)

    assert "Roundtrip" not in document and name not in document
    assert "<title>놀이터 &lt;style&gt;&quot;&amp;</title>" in document
    assert (manifest["name"], manifest["theme_color"]) == (name, "#330055")
    [icon] = manifest["icons"]
    assert (icon["sizes"], get(icon["src"]).body) == ("192x192", PNG)
    assert f'"og:image" content="{ORIGIN}{icon["src"]}"' in document
    assert "og:image" not in site_with(bundle, brand_name=name)("/").body.decode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "neither a PNG nor an SVG"),
        (b"\xff\xd8\xff\xe0", "neither a PNG nor an SVG"),
        (SVG[:-10], "neither a PNG nor an SVG"),
        (PNG[:20], "end is missing"),
        (b"<svg/>", "must begin <svg xmlns"),
        (SVG + b" " * 2**18, "larger than 256 KiB"),
    ],
    ids=range(6),
)
def test_a_faulty_logo_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "logo").write_bytes(content)
    with pytest.raises(CannotRun, match=cause):
        Brand.of(Settings(brand_logo_file=tmp_path / "logo"))


def contrast(*colours):
    def luminance(colour):
        channels = [each / 255 for each in bytes.fromhex(colour[1:])]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return sum(c * w for c, w in zip(linear, (0.2126, 0.7152, 0.0722), strict=True)) + 0.05

    return max(map(luminance, colours)) / min(map(luminance, colours))


def test_text_is_readable_in_any_colours_and_good_ones_are_kept():
    own = dict(re.findall(r"--([\w-]+): (#\w+);", (WEB / "src/page.css").read_text()))
    colours = ["", *("#" + "".join(c) for c in itertools.product(("00", "80", "ff"), repeat=3))]
    for chosen in itertools.product(colours, colours[::3]):
        changed = palette.shades(*chosen)
        shades = own | changed
        assert changed.keys() <= own.keys()
        assert contrast(shades["accent"], shades["ink"]) >= 4.5, chosen
        for text in ("accent", "backdrop-pale"):
            assert contrast(shades[text], shades["backdrop-raised"]) >= 4.5, (chosen, text)
    kept = palette.shades("#3b1d5e", "#7fe3c4")
    assert (kept["backdrop"], kept["accent"]) == ("#3b1d5e", "#7fe3c4")


def test_well_known_files_are_served_as_phones_need_them(bundle, tmp_path):
    (tmp_path / "..data").mkdir()
    (tmp_path / "..data" / APPLE).write_text('{"applinks": {}}', encoding="utf-8-sig")
    (tmp_path / APPLE).symlink_to(f"..data/{APPLE}")
    (tmp_path / "security.txt").write_text("Contact: security@app.test")
    get = site_with(bundle, well_known_dir=tmp_path)

    page = get(f"/.well-known/{APPLE}")
    assert (page.status, page.body) == (200, b'{"applinks": {}}')
    assert page.headers["Content-Type"] == "application/json"
    assert get("/.well-known/security.txt").headers["Content-Type"].startswith("text/plain")
    for name in ("assetlinks.json", "..data", f"..data/{APPLE}", ""):
        assert get(f"/.well-known/{name}")[::2] == (404, b"Not found\n")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".hidden", b"", "must hold 1 to 32 files"),
        (f"{APPLE}.json", b"{}", f"must be named {APPLE},"),
        ("assetlinks.json.txt", b"[]", r"must be named assetlinks\.json,"),
        ("assetlinks (1).json", b"[]", "whose name has only"),
        ("assetlinks.json", b"{}", "must hold a list"),
        (APPLE, b'{\n"applinks": oops}', "not JSON.*line 2"),
        (APPLE, b"[" * 100_000, "not JSON"),
        (APPLE, "{}".encode("utf-16"), "not UTF-8"),
        (APPLE, b" " * 2**17 + b"{}", "larger than 128 KiB"),
    ],
    ids=range(9),
)
def test_a_faulty_well_known_file_is_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(CannotRun, match=cause):
        read_well_known(tmp_path)
