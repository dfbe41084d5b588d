"""How refusals and callers cross a gRPC call."""

import functools
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, NoReturn, TypeVar

import grpc
from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message_factory import GetMessageClass

from roundtrip.refusal import Refused
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.table_pb2 import Player

Context = grpc.aio.ServicerContext[Any, Any]
Servicer = TypeVar("Servicer")
Request = TypeVar("Request")
Response = TypeVar("Response")

_REFUSAL_KEY = "roundtrip-refusal-bin"
_CALLER_KEY = "roundtrip-caller-bin"

_STATUSES = {
    codes.REFUSAL_CODE_MALFORMED: grpc.StatusCode.INVALID_ARGUMENT,
    codes.REFUSAL_CODE_TOO_LONG: grpc.StatusCode.INVALID_ARGUMENT,
    codes.REFUSAL_CODE_BLANK_TEXT: grpc.StatusCode.INVALID_ARGUMENT,
    codes.REFUSAL_CODE_BAD_OPTION: grpc.StatusCode.INVALID_ARGUMENT,
    codes.REFUSAL_CODE_BAD_SEAT_COUNT: grpc.StatusCode.INVALID_ARGUMENT,
    codes.REFUSAL_CODE_BAD_HOLD: grpc.StatusCode.INVALID_ARGUMENT,
    codes.REFUSAL_CODE_BAD_CODE: grpc.StatusCode.INVALID_ARGUMENT,
    codes.REFUSAL_CODE_UNAVAILABLE: grpc.StatusCode.UNAVAILABLE,
    codes.REFUSAL_CODE_BAD_TOKEN: grpc.StatusCode.UNAUTHENTICATED,
    codes.REFUSAL_CODE_TOKEN_EXPIRED: grpc.StatusCode.UNAUTHENTICATED,
    codes.REFUSAL_CODE_GUESTS_OFF: grpc.StatusCode.PERMISSION_DENIED,
    codes.REFUSAL_CODE_NOT_HOST: grpc.StatusCode.PERMISSION_DENIED,
    codes.REFUSAL_CODE_TOO_FAST: grpc.StatusCode.RESOURCE_EXHAUSTED,
    codes.REFUSAL_CODE_TOO_MANY: grpc.StatusCode.RESOURCE_EXHAUSTED,
    codes.REFUSAL_CODE_SERVICE_FULL: grpc.StatusCode.RESOURCE_EXHAUSTED,
    codes.REFUSAL_CODE_NO_SUCH_GAME: grpc.StatusCode.NOT_FOUND,
    codes.REFUSAL_CODE_NO_SUCH_BOARD: grpc.StatusCode.NOT_FOUND,
    codes.REFUSAL_CODE_NO_SUCH_PLAYER: grpc.StatusCode.NOT_FOUND,
    codes.REFUSAL_CODE_ROOM_GONE: grpc.StatusCode.NOT_FOUND,
}


async def abort(context: Context, refused: Refused) -> NoReturn:
    await context.abort(
        _STATUSES.get(refused.code, grpc.StatusCode.FAILED_PRECONDITION),
        str(refused),
        ((_REFUSAL_KEY, refused.refusal.SerializeToString()),),
    )


def refusing(
    method: Callable[[Servicer, Request, Context], Awaitable[Response]],
) -> Callable[[Servicer, Request, Context], Coroutine[Any, Any, Response]]:
    """Lets a servicer's method raise Refused or StoreUnavailable."""

    @functools.wraps(method)
    async def answer(servicer: Servicer, request: Request, context: Context) -> Response:
        try:
            return await method(servicer, request, context)
        except Refused as refused:
            await abort(context, refused)
        except StoreUnavailable:
            await abort(context, Refused(codes.REFUSAL_CODE_UNAVAILABLE))

    return answer


def refusal_of(error: grpc.aio.AioRpcError) -> Refused:
    """The refusal that a failed call carries. One that carries none never reached a decision."""
    for key, value in error.trailing_metadata() or ():
        if key == _REFUSAL_KEY and isinstance(value, bytes):
            return Refused.of(codes.Refusal.FromString(value))
    return Refused(codes.REFUSAL_CODE_UNAVAILABLE)


def as_caller(player: Player) -> tuple[tuple[str, bytes], ...]:
    """The metadata with which the gateway vouches for a player to a service behind it."""
    return ((_CALLER_KEY, player.SerializeToString()),)


def caller_of(context: Context) -> Player:
    for key, value in context.invocation_metadata() or ():
        if key == _CALLER_KEY and isinstance(value, bytes):
            return Player.FromString(value)
    raise Refused(codes.REFUSAL_CODE_BAD_TOKEN)


def add_methods(server: grpc.aio.Server, service: ServiceDescriptor, servicer: object) -> None:
    """Serves those of a service's unary methods that the servicer has."""
    handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {
        method.name: grpc.unary_unary_rpc_method_handler(
            getattr(servicer, method.name),
            GetMessageClass(method.input_type).FromString,
            GetMessageClass(method.output_type).SerializeToString,
        )
        for method in service.methods
        if hasattr(servicer, method.name)
    }
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler(service.full_name, handlers)]
    )
