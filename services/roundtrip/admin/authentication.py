"""Which operator a key, a sign-in link or a session belongs to. Only their hashes are stored."""

import hashlib
import secrets
from dataclasses import replace

from sqlalchemy import delete, insert, select

from roundtrip.admin import audit
from roundtrip.admin.context import Caller, Context
from roundtrip.admin.key_file import KEY, read_key_file
from roundtrip.admin.tables import credentials, sessions
from roundtrip.refusal import Refused
from roundtrip.v1.admin_pb2 import ROLE_OWNER, ROLE_SERVER
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_BAD_KEY, REFUSAL_CODE_ROLE_TOO_LOW

FILE_OWNER = "owner"
"""The credential whose key is in `admin_key_file`."""
SESSION_S = 12 * 3600
LINK_S = 3600


class Authenticator:
    """Its methods raise Refused or StoreUnavailable."""

    def __init__(self, context: Context) -> None:
        """Raises CannotRun."""
        self._context = context
        file = context.settings.admin_key_file
        self._file_key_hash = hash_of(read_key_file(file)) if file else None

    async def by_key(self, key: str) -> Caller:
        return await self._by_key_hash(hash_of(key))

    async def by_session(self, token: str) -> Caller:
        query = select(sessions.c.key_hash).where(
            sessions.c.token_hash == hash_of(token),
            ~sessions.c.is_link,
            sessions.c.expires_ms > self._context.now_ms(),
        )
        async with self._context.database.read() as connection:
            key_hash = await connection.scalar(query)
        return replace(await self._by_key_hash(key_hash), is_session=True)

    async def by_link(self, token: str) -> Caller:
        """Uses the link up."""
        statement = delete(sessions).where(
            sessions.c.token_hash == hash_of(token),
            sessions.c.is_link,
            sessions.c.expires_ms > self._context.now_ms(),
        )
        async with self._context.database.write() as connection:
            key_hash = await connection.scalar(statement.returning(sessions.c.key_hash))
        return await self._by_key_hash(key_hash)

    async def sign_in(self, caller: Caller) -> str:
        """A new session's token."""
        if caller.role == ROLE_SERVER:
            raise Refused(REFUSAL_CODE_ROLE_TOO_LOW)
        await audit.record(self._context, caller, "SignIn", outcome=audit.DONE)
        return (await issue_token(self._context, caller, is_link=False))[0]

    async def sign_out(self, token: str) -> None:
        statement = delete(sessions).where(sessions.c.token_hash == hash_of(token))
        async with self._context.database.write() as connection:
            await connection.execute(statement)

    async def _by_key_hash(self, key_hash: str | None) -> Caller:
        if key_hash is None:
            raise Refused(REFUSAL_CODE_BAD_KEY)
        if key_hash == self._file_key_hash:
            return Caller(FILE_OWNER, ROLE_OWNER, key_hash)
        query = select(credentials).where(
            credentials.c.key_hash == key_hash, credentials.c.revoked_ms.is_(None)
        )
        async with self._context.database.read() as connection:
            row = (await connection.execute(query)).first()
        if row is None:
            raise Refused(REFUSAL_CODE_BAD_KEY)
        return Caller(row.name, row.role, key_hash)


async def issue_token(context: Context, caller: Caller, *, is_link: bool) -> tuple[str, int]:
    """The token of a new link or session, and when it expires."""
    token, expires_ms = new_secret(), context.now_ms() + (LINK_S if is_link else SESSION_S) * 1000
    statement = insert(sessions).values(
        token_hash=hash_of(token), is_link=is_link, key_hash=caller.key_hash, expires_ms=expires_ms
    )
    async with context.database.write() as connection:
        await connection.execute(statement)
    return token, expires_ms


def new_secret() -> str:
    """256 random bits, so a fast hash will do and guessing needs no limit."""
    return secrets.token_hex(32)


def hash_of(secret: str) -> str:
    if not KEY.fullmatch(secret := secret.strip()):
        raise Refused(REFUSAL_CODE_BAD_KEY)
    return hashlib.sha256(secret.encode()).hexdigest()
