"""Finds the newest nats-server on this machine, and fetches one if that is older than ours."""

import contextlib
import fcntl
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from roundtrip.bus.versions import OLDEST, SHIPPED, Version, dotted
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.home import cache_home
from roundtrip.tools.stack import apt

_NAME = "nats-server"
# Debian installs it here, which only root has on PATH.
_SYSTEM_FOLDER = "/usr/sbin"
_SUITES = ("unstable", "stable", None)
"""Where to fetch from, newest first. Go programs run on older systems than they were built for."""
_FETCH_AGAIN_S = 86_400
_VERSION_S = 30


def find_nats_server(report: Callable[[str], None], needed: Version = OLDEST) -> Path:
    """Raises CannotRun unless one of at least `needed` can be had."""
    version, program = _newest()
    cause = ""
    if version < SHIPPED and shutil.which("apt-get") and shutil.which("dpkg"):
        try:
            _upgrade(report, needed)
        except (CannotRun, OSError) as error:
            cause = f": it could not be fetched ({error})"
        version, program = _newest()
    if version < needed:
        raise CannotRun(
            f"Install nats-server {dotted(needed)} or later (see nats.io, or "
            f"`brew install nats-server`), or name it with --nats-server{cause}."
        )
    if cause:
        report(f"Using nats-server {dotted(version)}, and not {dotted(SHIPPED)}{cause}.")
    return program


def version_of(program: Path) -> Version:
    try:
        said = subprocess.run(
            [program.absolute(), "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_VERSION_S,
            check=True,
        ).stdout
    except (subprocess.SubprocessError, OSError) as error:
        raise CannotRun(f"Cannot run {program}: {error}") from None
    if not (version := re.match(rb"nats-server: v(\d+)\.(\d+)", said)):
        raise CannotRun(f"{program} is not nats-server.")
    return int(version[1]), int(version[2])


def fetch(suite: str | None) -> Path:
    """Puts a suite's build in the cache, under its version. Raises CannotRun or OSError."""
    cache = cache_home().absolute()
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        program = apt.unpack(_NAME, suite, Path(scratch)) / "usr/sbin" / _NAME
        return program.replace(cache / f"{_NAME}-{dotted(version_of(program))}")


def _newest() -> tuple[Version, Path]:
    installed = (shutil.which(_NAME, path=each) for each in (*os.get_exec_path(), _SYSTEM_FOLDER))
    found = []
    for program in (*map(Path, filter(None, installed)), *cache_home().glob(f"{_NAME}*")):
        with contextlib.suppress(CannotRun):
            found.append((version_of(program), program))
    return max(found, key=lambda each: each[0], default=((0, 0), Path()))


def _upgrade(report: Callable[[str], None], needed: Version) -> None:
    """Tries once a day while a usable server is at hand, so that starts offline stay quick."""
    cache = cache_home()
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "last-fetch").open("a") as attempt:
        fcntl.flock(attempt, fcntl.LOCK_EX)
        last = os.fstat(attempt.fileno())
        is_recent = last.st_size and 0 <= time.time() - last.st_mtime < _FETCH_AGAIN_S
        version, _ = _newest()
        if version >= SHIPPED or (is_recent and version >= needed):
            return
        report(f"Fetching nats-server into {cache}")
        failures = []
        for suite in _SUITES:
            try:
                fetch(suite)
            except (CannotRun, OSError) as error:
                failures.append(str(error))
            else:
                break
        attempt.truncate(0)
        attempt.write(f"{time.ctime()}\n")
        if failures:
            raise CannotRun("; ".join(dict.fromkeys([failures[0], failures[-1]])))
