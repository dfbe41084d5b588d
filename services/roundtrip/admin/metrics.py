"""The admin service's metrics."""

from prometheus_client import Counter, Gauge, Histogram

from roundtrip.runtime.metrics import LATENCY_BUCKETS

DATABASE_UP = Gauge("roundtrip_admin_database_up", "1 while the database answers.")
BEHIND = Gauge("roundtrip_admin_events_behind", "Events that are stored and not yet indexed.")
INDEXED = Counter("roundtrip_admin_events_indexed", "Events that this replica indexed.", ["kind"])
GAPS = Counter("roundtrip_admin_event_gaps", "Times that events were dropped unread.")
BACKFILLED = Counter("roundtrip_admin_games_backfilled", "Games indexed from their history.")
CALLS = Counter("roundtrip_admin_calls", "Calls of the admin API.", ["method", "outcome"])
CALL_TIME = Histogram(
    "roundtrip_admin_call_seconds", "How long they took.", ["method"], buckets=LATENCY_BUCKETS
)
WEBHOOK_ATTEMPTS = Counter(
    "roundtrip_admin_webhook_attempts",
    "Requests to webhooks, by the state in which they left their delivery.",
    ["state"],
)
WEBHOOK_TIME = Histogram(
    "roundtrip_admin_webhook_seconds", "How long they took.", buckets=LATENCY_BUCKETS
)
DELIVERIES_PENDING = Gauge("roundtrip_admin_deliveries_pending", "Deliveries that wait to be sent.")
OLDEST_DELIVERY = Gauge(
    "roundtrip_admin_oldest_delivery_seconds", "How long the oldest of them has waited."
)
