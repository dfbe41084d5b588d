"""Takes CPU from processes as a container's quota does: they stop for part of each period."""

import contextlib
import threading
import time
from collections.abc import Iterator, Sequence

from roundtrip.tools.stack.process import ManagedProcess

_PERIOD_S = 0.1


@contextlib.contextmanager
def throttled(processes: Sequence[ManagedProcess], share: float) -> Iterator[None]:
    """For the block, they run for this share of the time."""
    is_over = threading.Event()

    def throttle() -> None:
        while not is_over.wait(_PERIOD_S * share):
            for process in processes:
                process.freeze()
            time.sleep(_PERIOD_S * (1 - share))
            for process in processes:
                process.thaw()

    thread = threading.Thread(target=throttle, daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()
