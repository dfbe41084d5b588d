"""The app's own users, and the coins that they have earned."""

import secrets
import sqlite3
from pathlib import Path
from typing import NamedTuple

_TABLES = """
CREATE TABLE IF NOT EXISTS users (id TEXT PRIMARY KEY, name TEXT, session TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS rewards (
    user_id TEXT, event_id TEXT, coins INTEGER, PRIMARY KEY (user_id, event_id)
);
"""


class User(NamedTuple):
    id: str
    name: str


class Users:
    def __init__(self, file: Path) -> None:
        self._database = sqlite3.connect(file, isolation_level=None)
        self._database.executescript(_TABLES)

    def sign_up(self, name: str) -> str:
        """Returns the secret of the new user's session."""
        user_id, session = secrets.token_hex(8), secrets.token_urlsafe()
        self._database.execute("INSERT INTO users VALUES (?, ?, ?)", (user_id, name, session))
        return session

    def of_session(self, session: str) -> User | None:
        query = "SELECT id, name FROM users WHERE session = ?"
        row = self._database.execute(query, (session,)).fetchone()
        return User(*row) if row else None

    def reward(self, user_id: str, event_id: str, coins: int) -> None:
        """An event may come twice. The primary key makes it count once."""
        query = "INSERT OR IGNORE INTO rewards VALUES (?, ?, ?)"
        self._database.execute(query, (user_id, event_id, coins))

    def coins(self, user_id: str) -> int:
        query = "SELECT total(coins) FROM rewards WHERE user_id = ?"
        return int(self._database.execute(query, (user_id,)).fetchone()[0])
