"""A stack's data folder, which one stack uses at a time."""

import fcntl
import json
import os
import secrets
import time
from pathlib import Path
from typing import Any

from roundtrip.runtime.errors import CannotRun

# The processes of a stack that was killed take a moment to follow it.
_LOCK_TIMEOUT_S = 1.0


class DataDir:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self.logs = self.path / "logs"
        self.run_file = self.path / "run.json"
        self.admin_database = self.path / "admin.db"
        self.signing_keys = self.path / "signing.key"

    def lock(self) -> int:
        """Makes the folder and claims it, until every copy of the descriptor is closed."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.logs.mkdir(exist_ok=True)
            descriptor = os.open(self.path / "lock", os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            raise CannotRun(f"Cannot use the data folder {self.path}: {error.strerror}.") from None
        deadline = time.monotonic() + _LOCK_TIMEOUT_S
        while time.monotonic() < deadline:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.05)
            else:
                return descriptor
        os.close(descriptor)
        raise CannotRun(
            f"Roundtrip is already running on {self.path}: stop it, or choose another --data."
        )

    def is_in_use(self) -> bool:
        try:
            with (self.path / "lock").open() as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def signing_key_file(self) -> Path:
        return self._key_file(self.signing_keys.name)

    def prefer_signing_keys(self, keys: str) -> None:
        """Puts them before the folder's own, which are still accepted."""
        own = self.signing_key_file().read_text(encoding="utf-8-sig")
        if not own.startswith(keys):
            _write(self.signing_keys, f"{keys}\n{own}")

    def admin_key_file(self) -> Path:
        return self._key_file("admin.key")

    def nats_store(self, node: int, nodes: int) -> Path:
        """Each size of cluster has stores of its own, since NATS cannot turn one into another."""
        return self.path / ("nats" if nodes == 1 else f"nats-{node}-of-{nodes}")

    def write_run_file(self, run: object) -> None:
        _write(self.run_file, json.dumps(run, indent=2) + "\n")

    def read_run_file(self) -> dict[str, Any] | None:
        """None unless a stack runs here."""
        try:
            return dict(json.loads(self.run_file.read_text(encoding="utf-8")))
        except (OSError, ValueError):
            return None

    def remove_run_file(self) -> None:
        self.run_file.unlink(missing_ok=True)

    def _key_file(self, name: str) -> Path:
        path = self.path / name
        if not path.exists():
            _write(path, secrets.token_urlsafe(48) + "\n")
        return path


def _write(path: Path, text: str) -> None:
    """A reader finds the old text or the new, and never a part."""
    temporary = path.with_name(f".{path.name}.new")
    temporary.touch(mode=0o600)
    with temporary.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    temporary.replace(path)
