"""The tables behind an app's backend. No row has a nickname, and only `subs` has a `sub`."""

from sqlalchemy import JSON, BigInteger, Column, Index, Integer, LargeBinary, Table, Text

from roundtrip.admin.tables import METADATA, ROW_ID, count, key, required

match_requests = Table(
    "match_requests",
    METADATA,
    key("request_id"),
    # The match has begun if `games` has it.
    required("room_id"),
    # Of what was asked for, to tell a repeat from another use of the id.
    required("checksum"),
    Index("match_requests_by_room", "room_id", unique=True),
)

subs = Table("subs", METADATA, key("player_id"), required("sub"), required("at_ms", BigInteger))

backend_events = Table(
    "backend_events",
    METADATA,
    key("position", BigInteger),
    required("id"),
    required("type"),
    required("at_ms", BigInteger),
    required("room_id"),
    # The one player whom it is about, if it goes when they are deleted.
    Column("player_id", Text),
    # A serialized BackendEvent.
    required("event", LargeBinary),
    Index("backend_events_by_id", "id", unique=True),
    Index("backend_events_by_room", "room_id"),
    Index("backend_events_by_player", "player_id"),
)

# One row: the positions of the latest event that was stored, and of the latest that expired.
event_bounds = Table("event_bounds", METADATA, key("id", Integer), count("last"), count("expired"))

webhooks = Table(
    "webhooks",
    METADATA,
    key("name"),
    required("url"),
    required("types", JSON),
    required("secret"),
    # Those that it replaced, as [secret, until_ms], latest first.
    required("old_secrets", JSON),
    required("created_ms", BigInteger),
)

deliveries = Table(
    "deliveries",
    METADATA,
    key("id", ROW_ID),
    required("webhook"),
    required("position", BigInteger),
    required("state"),
    # When it was made or last resent, and how often it has failed since.
    required("queued_ms", BigInteger),
    count("failures"),
    # When it may be sent next. While a replica is sending it, that is the end of the lease.
    required("due_ms", BigInteger),
    count("attempt_count"),
    # The latest, as [at_ms, status, error, duration_ms].
    required("attempts", JSON),
    Index("deliveries_by_due", "webhook", "state", "due_ms"),
    Index("deliveries_by_state", "state", "id"),
    Index("deliveries_by_event", "position"),
)

PENDING, DELIVERED, FAILED = STATES = "pending", "delivered", "failed"
