"""Lines from standard input, for a program that must go on printing while it waits."""

import asyncio
import concurrent.futures
import contextlib
import io
import sys
import threading
from collections.abc import AsyncIterator

MOST_LINE_BYTES = 4096


async def typed_lines() -> AsyncIterator[str]:
    """Read by a thread, which serves terminals, pipes and files alike."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue(1)

    def read() -> None:
        # Unbuffered: Python cannot exit while a thread waits inside a buffered reader.
        with contextlib.suppress(RuntimeError, concurrent.futures.CancelledError):
            line = b"\n"
            while line:
                line = _read_line()
                asyncio.run_coroutine_threadsafe(lines.put(line), loop).result()

    threading.Thread(target=read, daemon=True).start()
    while line := await lines.get():
        yield line.decode(sys.stdin.encoding or "utf-8", "replace").strip()


def _read_line() -> bytes:
    try:
        with io.FileIO(0, closefd=False) as keys:
            line = rest = keys.readline(MOST_LINE_BYTES)
            # The tail of a long line must not be taken for a command of its own.
            while rest and not rest.endswith(b"\n"):
                rest = keys.readline(MOST_LINE_BYTES)
            return line
    except OSError:
        return b""
