"""Keys that wait for some work, which is done a slice at a time so that the loop keeps turning."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable

_SLICE = 256
_PAUSE_S = 0.005


class Backlog:
    """The work is done at once unless keys are waiting, or there are more than a slice of them."""

    def __init__(self, work: Callable[[list[str]], None]) -> None:
        self._work = work
        self._keys: deque[str] = deque()

    def add(self, keys: Iterable[str]) -> None:
        was_idle = not self._keys
        self._keys.extend(keys)
        if was_idle and self._keys:
            self._do_slice()

    def _do_slice(self) -> None:
        keys = [self._keys.popleft() for _ in range(min(len(self._keys), _SLICE))]
        if self._keys:
            asyncio.get_running_loop().call_later(_PAUSE_S, self._do_slice)
        self._work(keys)
