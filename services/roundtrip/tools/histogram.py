"""A histogram of latencies, to three significant digits, in bounded memory."""

from typing import Self

from hdrh.histogram import HdrHistogram

_LONGEST_US = 3_600_000_000


class LatencyHistogram:
    def __init__(self) -> None:
        self._histogram = HdrHistogram(1, _LONGEST_US, 3)

    def __len__(self) -> int:
        return int(self._histogram.get_total_count())

    def __getstate__(self) -> bytes:
        return bytes(self._histogram.encode())

    def __setstate__(self, state: bytes) -> None:
        self._histogram = HdrHistogram.decode(state)

    def record(self, seconds: float, count: int = 1) -> None:
        self._histogram.record_value(min(max(1, int(seconds * 1e6)), _LONGEST_US), count)

    def __iadd__(self, other: Self) -> Self:
        if other:
            self._histogram.add(other._histogram)
        return self

    def percentile_ms(self, percent: float) -> float | None:
        return round(self._histogram.get_value_at_percentile(percent) / 1000, 2) if self else None
