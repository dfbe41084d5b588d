"""An app's settings, logo and .well-known files, added to each deployment without editing it."""

import re

import pytest
from tests.deploy.check_compose import mounts_of
from tests.deploy.installation import ROOT, Installation
from tests.deploy.manifests import Manifests

from roundtrip.gateway.brand import Brand
from roundtrip.gateway.well_known import read_well_known
from roundtrip.mesh.membership import ADMIN, GATEWAY
from roundtrip.runtime.settings import Settings

COMPONENTS = ("app", "logo", "well-known")
LOGO = (ROOT / "examples/app/static/logo.svg").read_text()
WELL_KNOWN = {"apple-app-site-association": '{"applinks": {}}', "assetlinks.json": "[]"}


@pytest.fixture(scope="module")
def with_app(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("app"))
    installation.make_secrets().check_returncode()
    site = installation.deploy / "site"
    settings = site / "app/app.env"
    settings.write_text(re.sub(r"(?m)^# (?=ROUNDTRIP_)", "", settings.read_text()))
    (site / "logo/logo.svg").write_text(LOGO)
    (site / "well-known/files").mkdir()
    for name, text in WELL_KNOWN.items():
        (site / "well-known/files" / name).write_text(text)
    return installation


def check_gateway(environment, mounts, root):
    """Reads the settings and the files as a gateway does when it starts."""
    for path, mounted in mounts.items():
        files = mounted if isinstance(mounted, dict) else {"": mounted}
        for name, text in files.items():
            (file := root / path.lstrip("/") / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
    settings = Settings(
        **{
            name.removeprefix("ROUNDTRIP_").lower(): f"{root}{value}" if value[0] == "/" else value
            for name, value in environment.items()
        }
    )
    brand = Brand.of(settings)
    assert (brand.name, brand.logo.content.decode()) == ("Example Games", LOGO)
    assert (brand.shades["backdrop"], brand.shades["accent"]) == ("#3b1d5e", "#7fe3c4")
    served = read_well_known(settings.well_known_dir)
    assert {name: content.decode() for name, (_, content) in served.items()} == WELL_KNOWN
    assert settings.embed_origins == "https://app.example.com"
    assert settings.issuer_keys_url == "https://accounts.example.com/jwks.json"
    assert settings.nats_password.get_secret_value() and not settings.guests


@pytest.mark.parametrize("overlay", ["small", "production"])
def test_kubernetes(with_app, overlay, tmp_path):
    for name in COMPONENTS:
        with_app.turn_on(overlay, f"../../site/{name}")
    manifests = Manifests(with_app.render(overlay))
    gateway = manifests.workloads[GATEWAY]

    check_gateway(gateway.environment(), gateway.mounts(), tmp_path)
    assert manifests.workloads[ADMIN].environment()["ROUNDTRIP_ISSUER"]
    assert manifests.lets_through(gateway, "accounts", 443)
    assert not manifests.lets_through(manifests.workloads["engine"], "accounts", 443)


def test_compose(with_app, tmp_path):
    compose = with_app.compose(*(f"site/{name}/compose.yaml" for name in COMPONENTS))
    services = compose["services"]

    check_gateway(services[GATEWAY]["environment"], mounts_of(compose, GATEWAY), tmp_path)
    assert services[ADMIN]["environment"]["ROUNDTRIP_ISSUER"]
    assert services[ADMIN]["environment"]["ROUNDTRIP_ADMIN_DATABASE_PASSWORD"]
