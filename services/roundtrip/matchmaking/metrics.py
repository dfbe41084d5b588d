"""What matchmaking reports. A gauge counts what its replica owns, so add them up."""

from prometheus_client import Counter, Gauge, Histogram

LOBBIES = Gauge("roundtrip_lobbies", "Lobbies whose game has not started.")
TICKETS = Gauge("roundtrip_tickets", "Tickets that wait in the queue.")
QUEUE_WAIT = Histogram(
    "roundtrip_queue_wait_seconds",
    "From taking a ticket to being given a seat.",
    buckets=(0.25, 0.5, 1, 2, 4, 8, 12, 16, 30, 60, 120, 300),
)
RESULTS = Counter("roundtrip_results_counted", "Results that have been written to profiles.")
OLDEST_DELETION = Gauge(
    "roundtrip_oldest_deletion_seconds", "How long the oldest unfinished deletion has waited."
)
