"""Add moderation."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "farm_flags",
        sa.Column("player_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("dismissed_ms", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.Column("wins", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("suspect_wins", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("signs", sa.JSON(), nullable=False),
        sa.Column("opponent_ids", sa.JSON(), nullable=False),
        sa.Column("room_ids", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("player_id"),
    )
    op.create_index("farm_flags_by_time", "farm_flags", ["at_ms"], unique=False)
    op.create_index("farm_flags_by_wins", "farm_flags", ["suspect_wins"], unique=False)
    op.create_table(
        "rated_wins",
        sa.Column("winner_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("at_ms", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("room_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("loser_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("thrown", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("winner_id", "at_ms", "room_id", "loser_id"),
        sqlite_with_rowid=False,
    )
    op.create_index("rated_wins_by_time", "rated_wins", ["at_ms"], unique=False)
    op.create_table(
        "report_lines",
        sa.Column("report_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("reported_ms", sa.BigInteger(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("say_id", sa.Text(), nullable=False),
        sa.Column("nickname", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("emoticon", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("report_id", "position"),
    )
    op.create_index("report_lines_by_player", "report_lines", ["player_id"], unique=False)
    op.create_index("report_lines_by_time", "report_lines", ["reported_ms"], unique=False)
    op.create_table(
        "reports",
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.Column("reporter_id", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("nickname", sa.Text(), nullable=False),
        sa.Column("reason", sa.Integer(), nullable=False),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.Column("room_id", sa.Text(), nullable=False),
        sa.Column("line_id", sa.Text(), nullable=False),
        sa.Column("update_number", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("resolved_by", sa.Text(), nullable=False),
        sa.Column("resolved_ms", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("reports_by_player", "reports", ["player_id", "at_ms", "id"], unique=False)
    op.create_index("reports_by_reporter", "reports", ["reporter_id", "at_ms"], unique=False)
    op.create_index("reports_by_state", "reports", ["state", "at_ms", "id"], unique=False)
    op.create_index("reports_by_time", "reports", ["at_ms", "id"], unique=False)
    op.create_table(
        "sanctions",
        sa.Column(
            "id",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            autoincrement=True,
            nullable=False,
        ),
        sa.Column("sanction_id", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Integer(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.Column("until_ms", sa.BigInteger(), nullable=True),
        sa.Column("address_until_ms", sa.BigInteger(), nullable=True),
        sa.Column("operator", sa.Text(), nullable=False),
        sa.Column("report_id", sa.Text(), nullable=False),
        sa.Column("lifted_by", sa.Text(), nullable=False),
        sa.Column("lifted_ms", sa.BigInteger(), nullable=True),
        sa.Column("ends_ms", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("sanctions_by_end", "sanctions", ["ends_ms"], unique=False)
    op.create_index("sanctions_by_id", "sanctions", ["sanction_id"], unique=False)
    op.create_index("sanctions_by_player", "sanctions", ["player_id", "id"], unique=False)
    op.create_table(
        "voided_games",
        sa.Column("room_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.Column("operator", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("points", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("room_id"),
    )
    op.create_index("voided_games_by_time", "voided_games", ["at_ms"], unique=False)
