"""Unpacks a package without installing it. That needs no root, and apt checks its signature."""

import platform
import re
import subprocess
from pathlib import Path

from roundtrip.runtime.errors import CannotRun

_DEBIAN_KEYS = "/usr/share/keyrings/debian-archive-keyring.gpg"
_DEBIAN_ALIASES = ("oldstable", "stable", "testing", "unstable", "sid")
_STEP_S = 180
_CONFIG = """
Dir::State::Lists "{scratch}/lists";
Dir::State::status "/dev/null";
Dir::Cache "{scratch}";
Acquire::Languages "none";
Acquire::Retries "0";
Acquire::http::Timeout "5";
Acquire::https::Timeout "5";
#clear APT::Update;
"""
_OTHER_SUITE = """
Dir::Etc::SourceList "{scratch}/sources.list";
Dir::Etc::SourceParts "-";
Dir::Etc::Preferences "-";
Dir::Etc::PreferencesParts "-";
APT::Default-Release "";
APT::Update::Error-Mode "any";
"""


def unpack(package: str, suite: str | None, scratch: Path) -> Path:
    """The root of the package's files, under `scratch`. Raises CannotRun.

    It is from that suite of Debian, on the system's own mirror, or else from the system's sources.
    """
    (scratch / "lists/partial").mkdir(parents=True)
    if suite:
        source = f"deb [signed-by={_DEBIAN_KEYS}] {_debian_mirror()} {suite} main\n"
        (scratch / "sources.list").write_text(source, encoding="utf-8")
    config = _CONFIG + _OTHER_SUITE if suite else _CONFIG
    (scratch / "apt.conf").write_text(config.format(scratch=scratch), encoding="utf-8")
    _run(["apt-get", "-c", "apt.conf", "update"], scratch)
    _run(["apt-get", "-c", "apt.conf", "download", package], scratch)
    for file in scratch.glob("*.deb"):
        _run(["dpkg", "--extract", file.name, "root"], scratch)
    return scratch / "root"


def _debian_mirror() -> str:
    system = platform.freedesktop_os_release()
    suites = (system.get("VERSION_CODENAME"), *_DEBIAN_ALIASES) if system["ID"] == "debian" else ()
    columns = "$(REPO_URI) $(RELEASE) $(COMPONENT)"
    listed = _run(["apt-get", "indextargets", "--no-release-info", "--format", columns])
    mirrors = [
        uri for uri, suite in re.findall(r"(?m)^(\S+) (\S+) main$", listed) if suite in suites
    ]
    if not mirrors:
        raise CannotRun("apt has no mirror of Debian among its sources")
    # Vendors name their own repositories' suites after Debian's.
    return str(min(mirrors, key=lambda uri: not uri.endswith("/debian/")))


def _run(command: list[str], folder: Path | None = None) -> str:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_STEP_S,
            check=False,
        )
    except (subprocess.TimeoutExpired, OSError) as error:
        raise CannotRun(str(error)) from None
    if done.returncode:
        raise CannotRun(done.stderr.strip().partition("\n")[0])
    return done.stdout
