"""Moderation's tables. Times are as in the others."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, Integer, Table, Text

from roundtrip.admin.tables import METADATA, ROW_ID, count, key, required

reports = Table(
    "reports",
    METADATA,
    key("id"),
    required("at_ms", BigInteger),
    required("reporter_id"),
    required("player_id"),
    required("nickname"),
    required("reason", Integer),
    required("comment"),
    required("room_id"),
    required("line_id"),
    count("update_number"),
    required("state"),
    required("resolved_by"),
    Column("resolved_ms", BigInteger),
    Index("reports_by_time", "at_ms", "id"),
    Index("reports_by_state", "state", "at_ms", "id"),
    Index("reports_by_player", "player_id", "at_ms", "id"),
    Index("reports_by_reporter", "reporter_id", "at_ms"),
)

report_lines = Table(
    "report_lines",
    METADATA,
    key("report_id"),
    key("position", Integer),
    required("reported_ms", BigInteger),
    required("player_id"),
    required("say_id"),
    required("nickname"),
    required("text"),
    count("emoticon"),
    Index("report_lines_by_player", "player_id"),
    Index("report_lines_by_time", "reported_ms"),
)

# A history. The restrictions say which are in force.
sanctions = Table(
    "sanctions",
    METADATA,
    key("id", ROW_ID),
    required("sanction_id"),
    required("player_id"),
    required("kind", Integer),
    required("reason"),
    required("at_ms", BigInteger),
    Column("until_ms", BigInteger),
    Column("address_until_ms", BigInteger),
    required("operator"),
    required("report_id"),
    required("lifted_by"),
    Column("lifted_ms", BigInteger),
    # From when its row's time runs out; unset while it is for good.
    Column("ends_ms", BigInteger),
    Index("sanctions_by_player", "player_id", "id"),
    Index("sanctions_by_id", "sanction_id"),
    Index("sanctions_by_end", "ends_ms"),
)

voided_games = Table(
    "voided_games",
    METADATA,
    key("room_id"),
    required("at_ms", BigInteger),
    required("operator"),
    required("reason"),
    # By player, the points that were added.
    required("points", JSON),
    Index("voided_games_by_time", "at_ms"),
)

rated_wins = Table(
    "rated_wins",
    METADATA,
    key("winner_id"),
    key("at_ms", BigInteger),
    key("room_id"),
    key("loser_id"),
    required("thrown", Boolean),
    Index("rated_wins_by_time", "at_ms"),
    sqlite_with_rowid=False,
)

farm_flags = Table(
    "farm_flags",
    METADATA,
    key("player_id"),
    # Only the wins after this count.
    count("dismissed_ms"),
    # The latest of those wins, or else the dismissal.
    required("at_ms", BigInteger),
    count("wins"),
    # 0 unless the player is flagged.
    count("suspect_wins"),
    required("signs", JSON),
    required("opponent_ids", JSON),
    required("room_ids", JSON),
    Index("farm_flags_by_wins", "suspect_wins"),
    Index("farm_flags_by_time", "at_ms"),
)

unweighed_games = Table(
    "unweighed_games",
    METADATA,
    key("room_id"),
    # The game's end, here and in a flag.
    required("at_ms", BigInteger),
    required("due_ms", BigInteger),
    count("attempts"),
    Index("unweighed_games_by_due", "due_ms"),
    Index("unweighed_games_by_time", "at_ms"),
)

trade_flags = Table(
    "trade_flags",
    METADATA,
    key("room_id"),
    required("at_ms", BigInteger),
    required("dismissed", Boolean),
    # Unset for a bot.
    Column("taker_id", Text),
    # The fields of a ChanceShift.
    required("giver", Integer),
    required("taker", Integer),
    required("trades", Integer),
    required("fall", Double),
    required("rise", Double),
    required("update_number", BigInteger),
    Index("trade_flags_by_time", "at_ms"),
    Index("trade_flags_by_taker", "taker_id"),
)
