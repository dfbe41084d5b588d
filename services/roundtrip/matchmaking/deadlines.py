"""When each key is next to be looked at. Finding those that are due costs nothing for the rest."""

import heapq


class Deadlines:
    def __init__(self) -> None:
        self._due_at: dict[str, float] = {}
        self._heap: list[tuple[float, str]] = []
        """Also holds the deadlines that an earlier one has replaced, until they pass."""

    def add(self, key: str, due_at: float) -> None:
        """Of two deadlines for one key, the earlier stands."""
        if due_at < self._due_at.get(key, float("inf")):
            self._due_at[key] = due_at
            heapq.heappush(self._heap, (due_at, key))

    def pop_due(self, now: float, most: int) -> list[str]:
        """The most overdue first."""
        due: list[str] = []
        for _ in range(most):
            if not self._heap or self._heap[0][0] > now:
                break
            due_at, key = heapq.heappop(self._heap)
            if self._due_at.get(key) == due_at:
                del self._due_at[key]
                due.append(key)
        return due
