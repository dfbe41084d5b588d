"""A disk that can be made full: a tmpfs, in a mount namespace that needs no privilege.

A shell holds the namespace, and other processes reach the tmpfs through that shell's root in /proc.
So it is gone once this process is, however that ends.
"""

import contextlib
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

_HOLDER = """
mount -t tmpfs -o mode=700 tmpfs "$0" && echo ok || exit
while read -r size; do mount -o "remount,size=$size" tmpfs "$0" && echo ok || exit; done
"""
_SLACK_BYTES = 32 * 2**20
"""For what is written while the disk shrinks, since it cannot shrink below what it holds."""
_REFILL_S = 0.02


class Disk:
    def __init__(self) -> None:
        self.folder = Path()
        """Where its files are copied if the run fails."""
        self.why_not = "it is not mounted"
        """Why it cannot be filled, if it cannot."""

    @contextlib.contextmanager
    def mount(self, folder: Path) -> Iterator[Path]:
        """Yields the disk's path, or the folder itself where no tmpfs can be had."""
        self.folder = folder
        with contextlib.ExitStack() as cleanup:
            try:
                self._start_holder(cleanup)
            except OSError as error:
                self.why_not = str(error)
            else:
                self.why_not, self._path = "", Path(f"/proc/{self._holder.pid}/root{folder}")
            try:
                yield folder if self.why_not else self._path
            except BaseException:
                if not self.why_not:
                    shutil.copytree(self._path, folder, dirs_exist_ok=True)
                raise

    def fill(self, seconds: float) -> None:
        """For this long, takes all the space that is free or is freed."""
        usage, filler = shutil.disk_usage(self._path), self._path / "filler"
        self._resize(usage.used + _SLACK_BYTES)
        ends_at = time.monotonic() + seconds
        try:
            with filler.open("wb", buffering=0) as file:
                while time.monotonic() < ends_at:
                    try:
                        file.write(bytes(2**20))
                    except OSError:
                        time.sleep(_REFILL_S)
        finally:
            self._resize(usage.total)
            filler.unlink(missing_ok=True)

    def _start_holder(self, cleanup: contextlib.ExitStack) -> None:
        holder = subprocess.Popen(
            ["unshare", "--map-root-user", "--mount", "sh", "-c", _HOLDER, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            process_group=0,  # Out of the reach of Ctrl-C.
        )
        self._holder = cleanup.enter_context(holder)
        self._await_ok()

    def _resize(self, size: int) -> None:
        print(size, file=self._holder.stdin, flush=True)
        self._await_ok()

    def _await_ok(self) -> None:
        assert self._holder.stdout
        if (said := self._holder.stdout.readline().strip()) != "ok":
            raise OSError(said)
