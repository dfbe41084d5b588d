"""Fills the admin database with a year of play, in SQL that both databases take."""

from sqlalchemy import URL, text

from roundtrip.admin.database import create_engine
from roundtrip.admin.fields import DAY_MS
from roundtrip.admin.index_activity import PEAK_STEPS_MS, WAIT_BARS_S
from roundtrip.admin.moderation.tables import METADATA
from roundtrip.v1.travel_pb2 import TravelTerms

DAYS = 366
REGULAR = "player-1000000"
"""The id of a player who is in one game in fifty."""

_ALPHABET = "23456789BCDFGHJKMNPQRSTVWXYZ"
_SYLLABLES = "민아준서하윤도현지우수빈예린"
_CHAT_DAYS = 29
_SEEN_DAYS = 170


def _numbers(count: int) -> str:
    return (
        "WITH RECURSIVE numbers(n) AS (SELECT CAST(0 AS BIGINT) UNION ALL "
        f"SELECT n + 1 FROM numbers WHERE n < {count - 1})"
    )


def _letter(letters: str, index: str) -> str:
    return f"substr('{letters}', CAST(({index}) % {len(letters)} AS INTEGER) + 1, 1)"


def _statements(games: int, players: int, now_ms: int, json: str) -> list[str]:
    """`json` is the database's type for that."""
    first_ms = now_ms - DAYS * DAY_MS
    code = " || ".join(_letter(_ALPHABET, f"n / {28**power}") for power in range(5, -1, -1))
    name = " || ".join(_letter(_SYLLABLES, f"n / {14**power}") for power in range(2))
    nickname = f"{name} || ' guest ' || n"
    day = f"began_ms / {DAY_MS}"
    bars = " UNION ALL ".join(f"SELECT {bar} AS bar" for bar in WAIT_BARS_S)
    places = "(SELECT 1 AS seat UNION ALL SELECT 2 UNION ALL SELECT 3 UNION ALL SELECT 4) AS places"
    return [
        f"""INSERT INTO players (id, nicknames, search, named_ms, first_seen_ms, last_seen_ms,
            games)
        {_numbers(players)}
        SELECT 'player-' || (1000000 + n), CAST('["' || {nickname} || '"]' AS {json}),
            {nickname} || '\n', 1, {first_ms},
            {now_ms} - n * 7919 % {players} * {_SEEN_DAYS * DAY_MS // players}, 30
        FROM numbers""",
        # `rounds` holds the game's number, from which the statements below choose.
        f"""INSERT INTO games (room_id, code, game, kind, options, board_hash, first_seat, began_ms,
            ended_ms, ending, rounds, time_ms)
        {_numbers(games)}, coded AS (
            SELECT n, {code} AS code, {first_ms} + (n + 1) * {DAYS * DAY_MS // games} AS at_ms
            FROM numbers)
        SELECT code || '-0123456789abcde', code,
            CASE WHEN n % 5 = 0 THEN 'highway' ELSE 'travel' END,
            CASE n % 7 WHEN 0 THEN 'solo' WHEN 1 THEN 'unrated' ELSE 'rated' END,
            CAST('{{}}' AS {json}), 'abcdef', 1, at_ms, at_ms,
            CASE n % 11 WHEN 0 THEN 'closed' WHEN 1 THEN 'last_standing' ELSE 'last_round' END,
            n, 900000
        FROM coded""",
        f"""INSERT INTO seats (room_id, seat, player_id, game, began_ms, rank, worth, lost_seat)
        SELECT room_id, seat, CASE WHEN seat = 1 AND rounds % 50 = 1 THEN '{REGULAR}'
            ELSE 'player-' || (1000001 + (rounds * 4 + seat) * 7919 % {players - 1}) END,
            game, began_ms, seat, 1000, FALSE
        FROM games CROSS JOIN {places} WHERE seat <= 2 + rounds % 3""",
        f"""INSERT INTO chat_lines (player_id, say_id, room_id, at_ms, nickname, text)
        SELECT player_id, 'say-' || seat || '-' || line, room_id, began_ms, '민아', '좋은 게임!'
        FROM seats CROSS JOIN (SELECT 1 AS line UNION ALL SELECT 2) AS lines
        WHERE began_ms > {now_ms - _CHAT_DAYS * DAY_MS}""",
        """INSERT INTO trades (room_id, number, at_ms, proposer, receiver, terms)
        SELECT room_id, 100, began_ms, 1, 2, :terms FROM games WHERE rounds % 3 = 0""",
        """INSERT INTO audit_entries (at_ms, operator, method, player_id, room_id, request,
            outcome)
        SELECT began_ms, 'operator-' || (rounds % 9), 'GetGameChat', '', room_id, '{}', 'done'
        FROM games WHERE rounds % 5 = 0""",
        # One game in fifty is reported, and half of the reports are of the regular.
        f"""INSERT INTO reports (id, at_ms, reporter_id, player_id, nickname, reason, comment,
            room_id, line_id, state, resolved_by)
        SELECT 'report-' || rounds, games.began_ms, 'player-' || (1000001 + rounds % {players - 1}),
            player_id, '민아', 1, '', games.room_id, '',
            CASE WHEN rounds % 7 = 0 THEN 'open' ELSE 'upheld' END, ''
        FROM games JOIN seats ON seats.room_id = games.room_id AND seat = 1 + rounds / 50 % 2
        WHERE rounds % 50 = 1 AND games.began_ms > {now_ms - _SEEN_DAYS * DAY_MS}""",
        f"""INSERT INTO report_lines (report_id, position, reported_ms, player_id, say_id, nickname,
            text)
        {_numbers(50)}
        SELECT id, n, at_ms, player_id, 'say-' || n, nickname, '좋은 게임!'
        FROM reports CROSS JOIN numbers""",
        """INSERT INTO sanctions (sanction_id, player_id, kind, reason, at_ms, operator, report_id,
            lifted_by)
        SELECT id, player_id, 2, 'Abuse', at_ms, 'operator-1', id, '' FROM reports""",
        f"""INSERT INTO farm_flags (player_id, at_ms, wins, suspect_wins, signs, opponent_ids,
            room_ids)
        SELECT id, {now_ms}, 20, 5 + last_seen_ms % 15, CAST('["same_opponent"]' AS {json}),
            CAST('["{REGULAR}"]' AS {json}), CAST('[]' AS {json})
        FROM players WHERE id LIKE '%00'""",
        f"""INSERT INTO game_totals (day, game, kind, ending, games, completed_games, time_ms)
        SELECT {day}, game, kind, ending, count(*), count(*) * 4 / 5, sum(time_ms)
        FROM games GROUP BY 1, 2, 3, 4""",
        """INSERT INTO day_totals (day, players, new_players)
        SELECT day, sum(games), sum(games) / 10 FROM game_totals GROUP BY 1""",
        f"""INSERT INTO position_totals (day, game, seats, position, games, wins)
        SELECT day, game, size, seat, sum(games), sum(games) / size
        FROM game_totals CROSS JOIN {places}
            CROSS JOIN (SELECT 2 AS size UNION ALL SELECT 3 UNION ALL SELECT 4) AS sizes
        WHERE seat <= size GROUP BY 1, 2, 3, 4""",
        f"""INSERT INTO wait_totals (day, game, from_seconds, tickets, waited_ms)
        SELECT day, game, bar, sum(games), sum(games) * bar * 1000
        FROM game_totals CROSS JOIN ({bars}) AS bars GROUP BY 1, 2, 3""",
        *(
            f"""INSERT INTO online_peaks (step_ms, at_ms, players)
            {_numbers(DAYS * DAY_MS // step_ms)}
            SELECT {step_ms}, ({now_ms // step_ms} - n) * {step_ms}, 100 + n % 50 FROM numbers"""
            for step_ms in PEAK_STEPS_MS
        ),
    ]


async def fill(url: URL, games: int, players: int, now_ms: int) -> None:
    """The database must be migrated and empty. Indexes are made last, which is faster."""
    engine = create_engine(url, statement_s=None)
    is_sqlite = engine.dialect.name == "sqlite"
    indexes = [index for table in METADATA.tables.values() for index in table.indexes]
    terms = TravelTerms(give_cash=100, take=[3]).SerializeToString()
    async with engine.begin() as connection:
        for index in indexes:
            await connection.run_sync(index.drop)
        for statement in _statements(games, players, now_ms, "TEXT" if is_sqlite else "JSON"):
            await connection.execute(text(statement), {"terms": terms})
        for index in indexes:
            await connection.run_sync(index.create)
        if not is_sqlite:
            await connection.execute(text("ANALYZE"))  # Its autovacuum would have.
    await engine.dispose()
