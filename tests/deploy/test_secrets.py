import ssl
import stat

import pytest
from cryptography import x509
from tests.deploy.installation import SITE, Installation, run

from roundtrip.admin.key_file import read_key_file


@pytest.fixture
def fresh(tmp_path):
    installation = Installation(tmp_path)
    installation.make_secrets().check_returncode()
    return installation


def contents(installation):
    files = installation.secrets.iterdir()
    written = (each for each in files if each.name not in (".gitignore", "kustomization.yaml"))
    return {each.name: each.read_text() for each in written}


def certified_hosts(installation):
    certificate = installation.secrets / "tls.crt"
    ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(
        certificate, installation.secrets / "tls.key"
    )
    extensions = x509.load_pem_x509_certificate(certificate.read_bytes()).extensions
    names = extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    return names.get_values_for_type(x509.DNSName)


def test_two_installations_share_no_secret(fresh, installation):
    assert contents(fresh).keys() == contents(installation).keys()
    assert not contents(fresh).items() & contents(installation).items()


def test_neither_git_nor_another_user_sees_a_secret(fresh):
    run("git", "init", cwd=fresh.root)
    seen = run("git", "ls-files", "--others", "--exclude-standard", cwd=fresh.secrets)
    assert seen.split() == [".gitignore", "kustomization.yaml"]
    assert stat.S_IMODE(fresh.secrets.stat().st_mode) == 0o700


def test_a_second_run_writes_only_what_is_missing(fresh):
    before = contents(fresh)
    (fresh.secrets / "load-key.env").unlink()
    assert fresh.make_secrets().stdout == "Wrote deploy/secrets/load-key.env\n"
    assert {name for name, _ in before.items() ^ contents(fresh).items()} == {"load-key.env"}


def test_an_upgrade_adds_admins_secrets_and_keeps_the_others(fresh):
    for name in ("admin.key", "postgres.env"):
        (fresh.secrets / name).unlink()
    before = contents(fresh)
    fresh.make_secrets().check_returncode()
    assert before.items() < contents(fresh).items()
    assert read_key_file(fresh.secrets / "admin.key")
    assert contents(fresh)["postgres.env"].startswith("ROUNDTRIP_ADMIN_DATABASE_PASSWORD=")


def test_the_self_signed_certificate_follows_the_host(fresh):
    assert certified_hosts(fresh) == [SITE["HOST"]]
    fresh.set_site(HOST="other.roundtrip.test")
    fresh.make_secrets().check_returncode()
    assert certified_hosts(fresh) == ["other.roundtrip.test"]


def test_an_operators_certificate_is_never_replaced(fresh):
    fresh.bring_certificate("DNS:*.roundtrip.test")
    before = contents(fresh)
    fresh.make_secrets().check_returncode()
    fresh.set_site(HOST="elsewhere.test")
    refused = fresh.make_secrets()
    assert refused.returncode == 1
    assert "not a current pair for elsewhere.test" in refused.stderr
    assert contents(fresh) == before


@pytest.mark.parametrize("host", ["", "https://play.test", "play.test:443", "Play.test"])
def test_a_host_that_is_no_host_name_is_refused(fresh, host):
    fresh.set_site(HOST=host)
    refused = fresh.make_secrets()
    assert refused.returncode == 1
    assert "HOST in deploy/site/site.env" in refused.stderr
