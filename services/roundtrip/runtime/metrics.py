"""What the metrics of all services share."""

from prometheus_client import Counter

INTERNAL_ERRORS = Counter("roundtrip_internal_errors", "Exceptions that no code expected.")

# Every latency histogram has these bounds, so that they can be compared.
LATENCY_BUCKETS = (
    *(0.001, 0.0025, 0.005, 0.01, 0.015, 0.02, 0.03, 0.04),
    # A busy gateway's slowest moves fall just past its batch window.
    *(0.045, 0.05, 0.0525, 0.055, 0.0575, 0.06, 0.065, 0.075),
    *(0.1, 0.125, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 1, 2.5, 5, 10, 20),
)
