"""Whether the store has run out of space, so that new games can be refused without a wait."""

import contextlib
import math
import shutil
import time
from pathlib import Path

from nats.aio.client import Client

LEAST_FREE_BYTES = 2 * 2**20
"""A disk with less than this counts as full."""
_REMEMBERED_S = 5.0


def is_disk_full(folder: Path) -> bool:
    with contextlib.suppress(OSError):
        return shutil.disk_usage(folder).free < LEAST_FREE_BYTES
    return False


class Capacity:
    def __init__(self, client: Client, folder: Path | None) -> None:
        """The folder is on the store's disk, where that is this machine's."""
        self._client = client
        self._folder = folder
        self._ignored_at = -math.inf
        self._ignored_on = 0
        """The connection. A later one may be to a server that was restarted, which cures it."""

    @property
    def is_full(self) -> bool:
        is_recent = time.monotonic() - self._ignored_at < _REMEMBERED_S
        if is_recent and self._ignored_on == self._client.stats["reconnects"]:
            return True
        return self._folder is not None and is_disk_full(self._folder)

    def on_write_ignored(self) -> None:
        """A server whose disk has failed a write answers no more writes, but all other requests."""
        self._ignored_at, self._ignored_on = time.monotonic(), self._client.stats["reconnects"]
