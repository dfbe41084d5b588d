"""The admin API over gRPC."""

from functools import partial

import grpc
from google.protobuf.message import DecodeError, Message

from roundtrip.admin.authentication import Authenticator
from roundtrip.admin.service import Admin
from roundtrip.refusal import Refused
from roundtrip.runtime.rpc import Context, abort, add_raw_handler, method_of
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_MALFORMED


def add_methods(server: grpc.aio.Server, admin: Admin, authenticator: Authenticator) -> None:
    async def serve(kind: type[Message], data: bytes, context: Context) -> bytes:
        metadata = {key: str(value) for key, value in context.invocation_metadata() or ()}
        identify = partial(authenticator.by_key, bearer_key(metadata.get("authorization", "")))
        try:
            response = await admin.answer(kind, identify, partial(parse_binary, kind, data))
        except Refused as refused:
            await abort(context, refused)
        return response.SerializeToString()

    for request in admin.requests:
        add_raw_handler(server, method_of(request), partial(serve, request))


def bearer_key(authorization: str) -> str:
    scheme, _, key = authorization.partition(" ")
    return key if scheme.lower() == "bearer" else ""


def parse_binary(kind: type[Message], data: bytes) -> Message:
    try:
        return kind.FromString(data)
    except DecodeError:
        raise Refused(REFUSAL_CODE_MALFORMED, field="request") from None
