"""The API's methods about operators: who the caller is, sign-in links, and credentials."""

from typing import Any

from sqlalchemy import Row, func, select, update

from roundtrip.admin.authentication import FILE_OWNER, hash_of, issue_token, new_secret
from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.database import insert_new
from roundtrip.admin.fields import read_name, timestamp
from roundtrip.admin.roles import ACCESS, may_call
from roundtrip.admin.tables import credentials
from roundtrip.refusal import Refused
from roundtrip.runtime.rpc import method_of
from roundtrip.v1 import admin_pb2 as api
from roundtrip.v1 import refusal_pb2 as codes

_MOST_CREDENTIALS = 1000


async def get_operator(_: Context, caller: Caller, __: object) -> api.GetOperatorResponse:
    methods = [method_of(request).name for request in ACCESS if may_call(caller.role, request)]
    return api.GetOperatorResponse(name=caller.name, role=caller.role, methods=methods)


async def create_sign_in_link(
    context: Context, caller: Caller, _: object
) -> api.CreateSignInLinkResponse:
    if caller.is_session:  # Or a stolen session could renew itself for ever.
        raise Refused(codes.REFUSAL_CODE_ROLE_TOO_LOW)
    token, expires_ms = await issue_token(context, caller, is_link=True)
    console = context.settings.admin_url or f"http://127.0.0.1:{context.settings.admin_port}"
    # A browser sends no fragment, so the token reaches no proxy's log.
    url = f"{console}/#link={token}"
    return api.CreateSignInLinkResponse(url=url, expires_at=timestamp(expires_ms))


async def list_credentials(context: Context, _: Caller, __: object) -> api.ListCredentialsResponse:
    async with context.database.read() as connection:
        rows = await connection.execute(select(credentials).order_by(credentials.c.created_ms))
    in_file = [api.Credential(name=FILE_OWNER, role=api.ROLE_OWNER)]
    listed = [*(in_file if context.settings.admin_key_file else ()), *map(_credential, rows)]
    return api.ListCredentialsResponse(credentials=listed)


async def create_credential(
    context: Context, caller: Caller, request: api.CreateCredentialRequest
) -> api.CreateCredentialResponse:
    name, key, now_ms = read_name(request.name), new_secret(), context.now_ms()
    if request.role not in api.Role.values()[1:]:
        raise Refused(codes.REFUSAL_CODE_MALFORMED, field="role")
    async with context.database.write() as connection:
        made = (
            await connection.execute(select(func.count()).select_from(credentials))
        ).scalar_one()
        if made >= _MOST_CREDENTIALS:
            raise Refused(codes.REFUSAL_CODE_TOO_MANY, limit="credentials", most=_MOST_CREDENTIALS)
        if name == FILE_OWNER or not await insert_new(
            connection,
            credentials,
            name=name,
            role=request.role,
            key_hash=hash_of(key),
            created_ms=now_ms,
            created_by=caller.name,
        ):
            raise Refused(codes.REFUSAL_CODE_CREDENTIAL_EXISTS)
    credential = api.Credential(
        name=name, role=request.role, created_at=timestamp(now_ms), created_by=caller.name
    )
    return api.CreateCredentialResponse(credential=credential, key=key)


async def revoke_credential(
    context: Context, _: Caller, request: api.RevokeCredentialRequest
) -> api.RevokeCredentialResponse:
    name = read_name(request.name)
    if name == FILE_OWNER and context.settings.admin_key_file:
        raise Refused(codes.REFUSAL_CODE_CREDENTIAL_IN_FILE)
    statement = (
        update(credentials)
        .where(credentials.c.name == name)
        .values(revoked_ms=func.coalesce(credentials.c.revoked_ms, context.now_ms()))
        .returning(credentials)
    )
    async with context.database.write() as connection:
        row = (await connection.execute(statement)).first()
    if row is None:
        raise Refused(codes.REFUSAL_CODE_NO_SUCH_CREDENTIAL)
    return api.RevokeCredentialResponse(credential=_credential(row))


def _credential(row: Row[Any]) -> api.Credential:
    return api.Credential(
        name=row.name,
        role=row.role,
        created_at=timestamp(row.created_ms),
        created_by=row.created_by,
        revoked_at=timestamp(row.revoked_ms),
    )


HANDLERS: Handlers = {
    api.GetOperatorRequest: get_operator,
    api.CreateSignInLinkRequest: create_sign_in_link,
    api.ListCredentialsRequest: list_credentials,
    api.CreateCredentialRequest: create_credential,
    api.RevokeCredentialRequest: revoke_credential,
}
