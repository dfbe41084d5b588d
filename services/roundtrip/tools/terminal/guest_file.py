"""The guests that this user has been on a server, so that coming back finds the running game.

A terminal locks its guest's file while it plays, so a second terminal is a second player. Of the
guests that are free, a terminal takes the one with the name asked for, else the one that it was
last, else the latest.
"""

import contextlib
import fcntl
import hashlib
import json
import os
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import BinaryIO

MOST_GUESTS = 32


@dataclass
class Guest:
    token: str = ""
    nickname: str = ""
    terminal: str = ""
    used_at: float = 0
    room_id: str = ""
    kept: str = ""
    """That room's Replay.Kept, in hexadecimal."""


class GuestFile:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        try:
            self.guest = Guest(**json.loads(file.read()))
        except (ValueError, TypeError):
            self.guest = Guest()

    def save(self) -> None:
        self.guest.terminal, self.guest.used_at = _terminal(), time.time()
        # Written in place, since the lock is on this file.
        self._file.seek(0)
        self._file.write(json.dumps(asdict(self.guest)).encode())
        self._file.truncate()

    def close(self) -> None:
        self._file.close()


@contextlib.contextmanager
def claim_guest_file(home: Path, server: str, nickname: str) -> Iterator[GuestFile]:
    """Raises OSError."""
    folder = home / hashlib.sha256(server.encode(errors="replace")).hexdigest()[:16]
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder / "lock").open("wb") as choosing:
        fcntl.flock(choosing, fcntl.LOCK_EX)
        free = list(_free_guest_files(folder))
        chosen = _choose(free, nickname)
        for other in free:
            if other is not chosen:
                other.close()
    with contextlib.closing(chosen):
        yield chosen


def _free_guest_files(folder: Path) -> Iterator[GuestFile]:
    """Up to the first that has never been used."""
    for number in range(1, MOST_GUESTS + 1):
        path = folder / f"{number}.json"
        is_new = not path.exists()
        path.touch(mode=0o600)
        file = path.open("r+b", buffering=0)
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            continue
        yield GuestFile(file)
        if is_new:
            return


def _choose(free: list[GuestFile], nickname: str) -> GuestFile:
    if not free:
        raise OSError(f"{MOST_GUESTS} terminals are playing already")
    here = _terminal()
    known = [each for each in free if each.guest.token and nickname in ("", each.guest.nickname)]
    if known:
        return max(known, key=lambda each: (each.guest.terminal == here, each.guest.used_at))
    oldest = min(free, key=lambda each: each.guest.used_at)
    oldest.guest = Guest()
    return oldest


def _terminal() -> str:
    return os.ttyname(0) if os.isatty(0) else ""
