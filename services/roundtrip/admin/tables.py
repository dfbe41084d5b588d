"""The database's tables. After a change, `scripts/new_migration.py` drafts its migration.

Times are milliseconds since 1970, and days are days since 1970 in UTC.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

METADATA = MetaData()

ROW_ID = BigInteger().with_variant(Integer, "sqlite")
"""SQLite numbers rows by itself only in a key of type INTEGER."""


def required(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, nullable=False)


def key(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=kind is ROW_ID)


def count(name: str) -> Column[int]:
    return Column(name, BigInteger, nullable=False, server_default="0")


# Players and games.

players = Table(
    "players",
    METADATA,
    key("id"),
    # The present nickname and then the former ones, and all of them folded, a line each.
    required("nicknames", JSON),
    required("search"),
    count("named_ms"),
    required("first_seen_ms", BigInteger),
    required("last_seen_ms", BigInteger),
    count("games"),
    # No name or line from before this is indexed.
    Column("deleted_ms", BigInteger),
    Column("linked_to", Text),
    Index("players_by_link", "linked_to"),
)

games = Table(
    "games",
    METADATA,
    key("room_id"),
    required("code"),
    required("game"),
    required("kind"),
    required("options", JSON),
    required("board_hash"),
    required("first_seat", Integer),
    required("began_ms", BigInteger),
    Column("ended_ms", BigInteger),
    required("ending"),
    count("rounds"),
    count("time_ms"),
    Index("games_by_time", "began_ms", "room_id"),
    Index("games_by_game", "game", "began_ms", "room_id"),
    Index("games_by_code", "code"),
    Index(
        "games_running",
        "began_ms",
        sqlite_where=text("ended_ms IS NULL"),
        postgresql_where=text("ended_ms IS NULL"),
    ),
)

seats = Table(
    "seats",
    METADATA,
    key("room_id"),
    key("seat", Integer),
    Column("player_id", Text),
    count("bot"),
    # These two are the game's, so that one index searches a player's games.
    required("game"),
    required("began_ms", BigInteger),
    count("rank"),
    count("worth"),
    required("lost_seat", Boolean),
    Index("seats_by_player", "player_id", "began_ms", "room_id", "game"),
    sqlite_with_rowid=False,
)

trades = Table(
    "trades",
    METADATA,
    key("room_id"),
    key("number", BigInteger),
    required("at_ms", BigInteger),
    required("proposer", Integer),
    required("receiver", Integer),
    # A serialized TravelTerms.
    required("terms", LargeBinary),
    sqlite_with_rowid=False,
)

chat_lines = Table(
    "chat_lines",
    METADATA,
    key("player_id"),
    # As `say_key` makes it, so that two texts under one id are two rows.
    key("say_id"),
    key("room_id"),
    required("at_ms", BigInteger),
    required("nickname"),
    required("text"),
    count("emoticon"),
    Index("chat_by_room", "room_id", "at_ms"),
    Index("chat_by_time", "at_ms"),
)

# Totals, which the indexer keeps so that no chart reads the games.

player_days = Table(
    "player_days", METADATA, key("player_id"), key("day", Integer), sqlite_with_rowid=False
)

day_totals = Table(
    "day_totals",
    METADATA,
    key("day", Integer),
    count("players"),
    count("new_players"),
)

game_totals = Table(
    "game_totals",
    METADATA,
    key("day", Integer),
    key("game"),
    key("kind"),
    key("ending"),
    count("games"),
    count("completed_games"),
    count("time_ms"),
)

position_totals = Table(
    "position_totals",
    METADATA,
    key("day", Integer),
    key("game"),
    key("seats", Integer),
    key("position", Integer),
    count("games"),
    count("wins"),
)

wait_totals = Table(
    "wait_totals",
    METADATA,
    key("day", Integer),
    key("game"),
    key("from_seconds", Integer),
    count("tickets"),
    count("waited_ms"),
)

gateway_counts = Table(
    "gateway_counts", METADATA, key("gateway"), required("at_ms", BigInteger), count("players")
)

online_peaks = Table(
    "online_peaks",
    METADATA,
    key("step_ms", BigInteger),
    key("at_ms", BigInteger),
    count("players"),
    sqlite_with_rowid=False,
)

# The indexer's place.

cursors = Table("cursors", METADATA, key("stream"), count("sequence"), required("checksum"))

indexed_events = Table(
    "indexed_events",
    METADATA,
    key("id"),
    required("indexed_ms", BigInteger),
    Index("indexed_events_by_time", "indexed_ms"),
)

# Operators.

credentials = Table(
    "credentials",
    METADATA,
    key("name"),
    required("role", Integer),
    required("key_hash"),
    required("created_ms", BigInteger),
    required("created_by"),
    Column("revoked_ms", BigInteger),
    Index("credentials_by_key", "key_hash", unique=True),
)

sessions = Table(
    "sessions",
    METADATA,
    key("token_hash"),
    # A sign-in link, which is exchanged for a session.
    required("is_link", Boolean),
    # It works only while this key does.
    required("key_hash"),
    required("expires_ms", BigInteger),
)

audit_entries = Table(
    "audit_entries",
    METADATA,
    key("id", ROW_ID),
    required("at_ms", BigInteger),
    required("operator"),
    required("method"),
    required("player_id"),
    required("room_id"),
    required("request"),
    required("outcome"),
    *(
        Index(f"audit_by_{column}", column, "id")
        for column in ("operator", "method", "player_id", "room_id")
    ),
)
