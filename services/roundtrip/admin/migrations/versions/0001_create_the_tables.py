"""Create the tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "audit_entries",
        sa.Column(
            "id",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            autoincrement=True,
            nullable=False,
        ),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.Column("operator", sa.Text(), nullable=False),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("room_id", sa.Text(), nullable=False),
        sa.Column("request", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("audit_by_method", "audit_entries", ["method", "id"], unique=False)
    op.create_index("audit_by_operator", "audit_entries", ["operator", "id"], unique=False)
    op.create_index("audit_by_player_id", "audit_entries", ["player_id", "id"], unique=False)
    op.create_index("audit_by_room_id", "audit_entries", ["room_id", "id"], unique=False)
    op.create_table(
        "chat_lines",
        sa.Column("player_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("say_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("room_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.Column("nickname", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("emoticon", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("player_id", "say_id", "room_id"),
    )
    op.create_index("chat_by_room", "chat_lines", ["room_id", "at_ms"], unique=False)
    op.create_index("chat_by_time", "chat_lines", ["at_ms"], unique=False)
    op.create_table(
        "credentials",
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("role", sa.Integer(), nullable=False),
        sa.Column("key_hash", sa.Text(), nullable=False),
        sa.Column("created_ms", sa.BigInteger(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("revoked_ms", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_index("credentials_by_key", "credentials", ["key_hash"], unique=True)
    op.create_table(
        "cursors",
        sa.Column("stream", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("sequence", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("checksum", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("stream"),
    )
    op.create_table(
        "day_totals",
        sa.Column("day", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("players", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("new_players", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("day"),
    )
    op.create_table(
        "game_totals",
        sa.Column("day", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("game", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("ending", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("games", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("completed_games", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("time_ms", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("day", "game", "kind", "ending"),
    )
    op.create_table(
        "games",
        sa.Column("room_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("game", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("board_hash", sa.Text(), nullable=False),
        sa.Column("first_seat", sa.Integer(), nullable=False),
        sa.Column("began_ms", sa.BigInteger(), nullable=False),
        sa.Column("ended_ms", sa.BigInteger(), nullable=True),
        sa.Column("ending", sa.Text(), nullable=False),
        sa.Column("rounds", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("time_ms", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("room_id"),
    )
    op.create_index("games_by_code", "games", ["code"], unique=False)
    op.create_index("games_by_game", "games", ["game", "began_ms", "room_id"], unique=False)
    op.create_index("games_by_time", "games", ["began_ms", "room_id"], unique=False)
    op.create_index(
        "games_running",
        "games",
        ["began_ms"],
        unique=False,
        sqlite_where=sa.text("ended_ms IS NULL"),
        postgresql_where=sa.text("ended_ms IS NULL"),
    )
    op.create_table(
        "gateway_counts",
        sa.Column("gateway", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.Column("players", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("gateway"),
    )
    op.create_table(
        "indexed_events",
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("indexed_ms", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("indexed_events_by_time", "indexed_events", ["indexed_ms"], unique=False)
    op.create_table(
        "online_peaks",
        sa.Column("step_ms", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("at_ms", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("players", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("step_ms", "at_ms"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "player_days",
        sa.Column("player_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("day", sa.Integer(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("player_id", "day"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "players",
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("nicknames", sa.JSON(), nullable=False),
        sa.Column("search", sa.Text(), nullable=False),
        sa.Column("named_ms", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("first_seen_ms", sa.BigInteger(), nullable=False),
        sa.Column("last_seen_ms", sa.BigInteger(), nullable=False),
        sa.Column("games", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("deleted_ms", sa.BigInteger(), nullable=True),
        sa.Column("linked_to", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("players_by_link", "players", ["linked_to"], unique=False)
    op.create_table(
        "position_totals",
        sa.Column("day", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("game", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("seats", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("games", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("wins", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("day", "game", "seats", "position"),
    )
    op.create_table(
        "seats",
        sa.Column("room_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("seat", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("player_id", sa.Text(), nullable=True),
        sa.Column("bot", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("game", sa.Text(), nullable=False),
        sa.Column("began_ms", sa.BigInteger(), nullable=False),
        sa.Column("rank", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("worth", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("lost_seat", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("room_id", "seat"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "seats_by_player", "seats", ["player_id", "began_ms", "room_id", "game"], unique=False
    )
    op.create_table(
        "sessions",
        sa.Column("token_hash", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("is_link", sa.Boolean(), nullable=False),
        sa.Column("key_hash", sa.Text(), nullable=False),
        sa.Column("expires_ms", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("token_hash"),
    )
    op.create_table(
        "trades",
        sa.Column("room_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("number", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.Column("proposer", sa.Integer(), nullable=False),
        sa.Column("receiver", sa.Integer(), nullable=False),
        sa.Column("terms", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("room_id", "number"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "wait_totals",
        sa.Column("day", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("game", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("from_seconds", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("tickets", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("waited_ms", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("day", "game", "from_seconds"),
    )
