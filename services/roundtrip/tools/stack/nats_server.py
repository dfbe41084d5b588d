"""Finds the nats-server program, or fetches the system's own build of it."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.home import cache_home

_NAME = "nats-server"
_STEP_S = 180


def find_nats_server(report: Callable[[str], None]) -> Path:
    cache = cache_home()
    # Debian installs it in /usr/sbin, which only root has on PATH.
    for folders in (None, "/usr/sbin", cache):
        if found := shutil.which(_NAME, path=folders):
            return Path(found)
    advice = (
        "Install nats-server 2.9 or later (`apt install nats-server`, `brew install nats-server`), "
        "or name it with --nats-server"
    )
    if not (shutil.which("apt-get") and shutil.which("dpkg")):
        raise CannotRun(f"{advice}.")
    report(f"Fetching this system's nats-server package into {cache}")
    try:
        _fetch(cache)
    except subprocess.CalledProcessError as error:
        cause = error.stderr.strip().rpartition("\n")[2]
        raise CannotRun(f"{advice}: it could not be fetched ({cause}).") from None
    except (subprocess.TimeoutExpired, OSError) as error:
        raise CannotRun(f"{advice}: it could not be fetched ({error}).") from None
    return cache / _NAME


def version_of(program: Path) -> tuple[int, int]:
    try:
        said = _run([str(program.absolute()), "--version"])
    except (subprocess.SubprocessError, OSError) as error:
        raise CannotRun(f"Cannot run {program}: {error}") from None
    if not (version := re.match(r"nats-server: v(\d+)\.(\d+)", said)):
        raise CannotRun(f"{program} is not nats-server.")
    return int(version[1]), int(version[2])


def _fetch(cache: Path) -> None:
    """Unpacks the package, which apt checks against the system's keys, without installing it."""
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as name:
        scratch = Path(name).absolute()
        try:
            _run(["apt-get", "download", _NAME], scratch)
        except subprocess.CalledProcessError:
            # The system's lists are missing or stale, and only root may renew those.
            (scratch / "lists/partial").mkdir(parents=True)
            apt = ["apt-get", f"-oDir::State::Lists={scratch}/lists", f"-oDir::Cache={scratch}"]
            _run([*apt, "update"], scratch)
            _run([*apt, "download", _NAME], scratch)
        for package in scratch.glob("*.deb"):
            _run(["dpkg", "--extract", str(package), "root"], scratch)
        (scratch / "root/usr/sbin" / _NAME).replace(cache / _NAME)


def _run(command: list[str], folder: Path | None = None) -> str:
    return subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=_STEP_S,
        check=True,
    ).stdout
