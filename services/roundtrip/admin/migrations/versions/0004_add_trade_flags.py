"""Add trade flags."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "trade_flags",
        sa.Column("room_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.Column("dismissed", sa.Boolean(), nullable=False),
        sa.Column("taker_id", sa.Text(), nullable=True),
        sa.Column("giver", sa.Integer(), nullable=False),
        sa.Column("taker", sa.Integer(), nullable=False),
        sa.Column("trades", sa.Integer(), nullable=False),
        sa.Column("fall", sa.Double(), nullable=False),
        sa.Column("rise", sa.Double(), nullable=False),
        sa.Column("update_number", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("room_id"),
    )
    op.create_index("trade_flags_by_taker", "trade_flags", ["taker_id"], unique=False)
    op.create_index("trade_flags_by_time", "trade_flags", ["at_ms"], unique=False)
    op.create_table(
        "unweighed_games",
        sa.Column("room_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.Column("due_ms", sa.BigInteger(), nullable=False),
        sa.Column("attempts", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("room_id"),
    )
    op.create_index("unweighed_games_by_due", "unweighed_games", ["due_ms"], unique=False)
    op.create_index("unweighed_games_by_time", "unweighed_games", ["at_ms"], unique=False)
