"""Serving gRPC methods, and how refusals and callers cross a call."""

import functools
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any, NoReturn, cast

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message

from roundtrip.refusal import Refused
from roundtrip.runtime.errors import StoreFull, StoreUnavailable, internal_error
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.table_pb2 import Player

Context = grpc.aio.ServicerContext[Any, Any]
Handler = Callable[[Any, Context], Awaitable[Message | bytes]]
"""Answers a request, with a response that it may have serialized itself."""
Handlers = Mapping[type[Message], Handler]

_REFUSAL_KEY = "roundtrip-refusal-bin"
_CALLER_KEY = "roundtrip-caller-bin"
IMPLICIT_DEFAULTS = ("roundtrip-implicit-defaults", "1")
"""The metadata of a service that knows `Option.implicit_default`. The first release sends none."""

_STATUSES = {
    codes.REFUSAL_CODE_MALFORMED: grpc.StatusCode.INVALID_ARGUMENT,
    codes.REFUSAL_CODE_TOO_LONG: grpc.StatusCode.INVALID_ARGUMENT,
    codes.REFUSAL_CODE_BLANK_TEXT: grpc.StatusCode.INVALID_ARGUMENT,
    codes.REFUSAL_CODE_BAD_OPTION: grpc.StatusCode.INVALID_ARGUMENT,
    codes.REFUSAL_CODE_BAD_SEAT_COUNT: grpc.StatusCode.INVALID_ARGUMENT,
    codes.REFUSAL_CODE_BAD_HOLD: grpc.StatusCode.INVALID_ARGUMENT,
    codes.REFUSAL_CODE_BAD_CODE: grpc.StatusCode.INVALID_ARGUMENT,
    codes.REFUSAL_CODE_NICKNAME_RESERVED: grpc.StatusCode.INVALID_ARGUMENT,
    codes.REFUSAL_CODE_NICKNAME_NOT_ALLOWED: grpc.StatusCode.INVALID_ARGUMENT,
    codes.REFUSAL_CODE_BAD_ACCOUNT_TOKEN: grpc.StatusCode.INVALID_ARGUMENT,
    codes.REFUSAL_CODE_UNAVAILABLE: grpc.StatusCode.UNAVAILABLE,
    codes.REFUSAL_CODE_INTERNAL: grpc.StatusCode.INTERNAL,
    codes.REFUSAL_CODE_BAD_TOKEN: grpc.StatusCode.UNAUTHENTICATED,
    codes.REFUSAL_CODE_TOKEN_EXPIRED: grpc.StatusCode.UNAUTHENTICATED,
    codes.REFUSAL_CODE_GUESTS_OFF: grpc.StatusCode.PERMISSION_DENIED,
    codes.REFUSAL_CODE_BANNED: grpc.StatusCode.PERMISSION_DENIED,
    codes.REFUSAL_CODE_ADDRESS_BANNED: grpc.StatusCode.PERMISSION_DENIED,
    codes.REFUSAL_CODE_NICKNAME_LOCKED: grpc.StatusCode.PERMISSION_DENIED,
    codes.REFUSAL_CODE_NO_SUCH_REPORT: grpc.StatusCode.NOT_FOUND,
    codes.REFUSAL_CODE_NOT_HOST: grpc.StatusCode.PERMISSION_DENIED,
    codes.REFUSAL_CODE_TOO_FAST: grpc.StatusCode.RESOURCE_EXHAUSTED,
    codes.REFUSAL_CODE_TOO_MANY: grpc.StatusCode.RESOURCE_EXHAUSTED,
    codes.REFUSAL_CODE_SERVICE_FULL: grpc.StatusCode.RESOURCE_EXHAUSTED,
    codes.REFUSAL_CODE_NO_SUCH_GAME: grpc.StatusCode.NOT_FOUND,
    codes.REFUSAL_CODE_NO_SUCH_BOARD: grpc.StatusCode.NOT_FOUND,
    codes.REFUSAL_CODE_NO_SUCH_PLAYER: grpc.StatusCode.NOT_FOUND,
    codes.REFUSAL_CODE_ROOM_GONE: grpc.StatusCode.NOT_FOUND,
    codes.REFUSAL_CODE_BAD_KEY: grpc.StatusCode.UNAUTHENTICATED,
    codes.REFUSAL_CODE_ROLE_TOO_LOW: grpc.StatusCode.PERMISSION_DENIED,
    codes.REFUSAL_CODE_NO_SUCH_CREDENTIAL: grpc.StatusCode.NOT_FOUND,
    codes.REFUSAL_CODE_NO_SUCH_WEBHOOK: grpc.StatusCode.NOT_FOUND,
    codes.REFUSAL_CODE_NO_SUCH_DELIVERY: grpc.StatusCode.NOT_FOUND,
}


def status_of(refused: Refused) -> grpc.StatusCode:
    return _STATUSES.get(refused.code, grpc.StatusCode.FAILED_PRECONDITION)


async def abort(context: Context, refused: Refused) -> NoReturn:
    trailers: list[tuple[str, str | bytes]] = [(_REFUSAL_KEY, refused.refusal.SerializeToString())]
    if retry_after_ms := refused.refusal.retry_after_ms:
        trailers.append(("grpc-retry-pushback-ms", str(retry_after_ms)))
    await context.abort(status_of(refused), str(refused), tuple(trailers))


def refusal_of(error: grpc.aio.AioRpcError) -> Refused:
    """The refusal that a failed call carries. One that carries none never reached a decision."""
    return refusal_in(error.trailing_metadata()) or Refused(codes.REFUSAL_CODE_UNAVAILABLE)


def refusal_in(trailers: Iterable[Any] | None) -> Refused | None:
    for key, value in trailers or ():
        if key == _REFUSAL_KEY and isinstance(value, bytes):
            return Refused.of(codes.Refusal.FromString(value))
    return None


def as_caller(player: Player) -> tuple[tuple[str, bytes], ...]:
    """The metadata with which the gateway names the authenticated player to a service behind it."""
    return ((_CALLER_KEY, player.SerializeToString()),)


def caller_of(context: Context) -> Player:
    for key, value in context.invocation_metadata() or ():
        if key == _CALLER_KEY and isinstance(value, bytes):
            return Player.FromString(value)
    raise Refused(codes.REFUSAL_CODE_BAD_TOKEN)


def knows_implicit_defaults(context: Context) -> bool:
    return any(key == IMPLICIT_DEFAULTS[0] for key, _ in context.invocation_metadata() or ())


def method_of(request: type[Message]) -> MethodDescriptor:
    """Every method has a request type of its own, so code names a method by that."""
    descriptor = request.DESCRIPTOR
    services = descriptor.file.services_by_name.values()
    methods = (method for service in services for method in service.methods)
    return cast(MethodDescriptor, next(each for each in methods if each.input_type is descriptor))


def path_of(method: MethodDescriptor) -> str:
    return f"/{method.containing_service.full_name}/{method.name}"


def add_handlers(server: grpc.aio.Server, handlers: Handlers) -> None:
    """Serves unary methods. A handler may raise Refused or StoreUnavailable."""
    for request, handler in handlers.items():
        add_raw_handler(server, method_of(request), functools.partial(_serve, request, handler))


def add_raw_handler(
    server: grpc.aio.Server, method: MethodDescriptor, handler: Callable[..., Awaitable[Any]]
) -> None:
    """Serves a method whose handler takes and gives serialized messages."""
    unary, stream = grpc.unary_unary_rpc_method_handler, grpc.stream_stream_rpc_method_handler
    wrapped: Any = stream(handler) if method.server_streaming else unary(handler)
    service, handlers = method.containing_service.full_name, {method.name: wrapped}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service, handlers)])


async def _serve(request: type[Message], handler: Handler, data: bytes, context: Context) -> bytes:
    try:
        response = await handler(request.FromString(data), context)
    except Refused as refused:
        await abort(context, refused)
    except StoreFull:
        await abort(context, Refused(codes.REFUSAL_CODE_SERVICE_FULL))
    except StoreUnavailable:
        await abort(context, Refused(codes.REFUSAL_CODE_UNAVAILABLE))
    except Exception:
        await abort(context, internal_error("a call failed", method=method_of(request).name))
    return response if isinstance(response, bytes) else response.SerializeToString()
