"""Seeded nonsense in every public message, against a real stack."""

import random

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message_factory import GetMessageClass
from tests.services.connections import RawSocket
from tests.services.gameplay import mover, table_of

from roundtrip.gateway.routes import METHODS
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.gateway_pb2 import CreateGuestRequest, CreateGuestResponse, PlayRequest
from roundtrip.v1.socket_pb2 import SocketRequest
from roundtrip.v1.table_pb2 import Command

LOAD_KEY = "a key for fuzz tests"
TEXTS = [
    "",
    "travel",
    "highway",
    "a" * 12,
    "a" * 3000,
    ">",
    "*",
    "a.b c\r\nPUB",
    "\0",
    "방 😀",
    "%s{}",
]
NUMBERS = [0, 1, 2, 3, 4, 5, 31, 32, 40, 60_000, 2**31 - 1]


def fill(message, rng, texts):
    for field in rng.sample(list(message.DESCRIPTOR.fields), len(message.DESCRIPTOR.fields)):
        if rng.random() < 0.25:
            continue
        target = getattr(message, field.name)
        if field.message_type and field.message_type.GetOptions().map_entry:
            target[rng.choice(["minutes", "victory", *texts])] = rng.choice(texts)
        elif field.message_type:
            fill(target.add() if field.is_repeated else target, rng, texts).SetInParent()
        elif field.is_repeated:
            target.extend(value(field, rng, texts) for _ in range(rng.choice([1, 2, 50])))
        else:
            setattr(message, field.name, value(field, rng, texts))
    return message


def value(field, rng, texts):
    match field.type:
        case FieldDescriptor.TYPE_STRING:
            return rng.choice(texts)
        case FieldDescriptor.TYPE_BYTES:
            return rng.randbytes(8)
        case FieldDescriptor.TYPE_BOOL:
            return rng.random() < 0.5
        case FieldDescriptor.TYPE_INT32 | FieldDescriptor.TYPE_ENUM:
            return rng.choice([*NUMBERS, -1, -(2**31)])
    return rng.choice([*NUMBERS, 2**32 - 1])


def mangle(data, rng):
    at = rng.randrange(len(data) + 1)
    return data[:at] + rng.randbytes(rng.randrange(3)) + data[at + rng.randrange(3) :]


async def test_nonsense_is_refused_and_breaks_nothing(start_stack, connect):
    rng, stack = random.Random(8), start_stack(load_key=LOAD_KEY)
    bystanders = await table_of(connect, stack, 2)
    texts = [*TEXTS, bystanders[0].state.room_id, bystanders[0].player.id]
    # A message over the size limit would close the socket, and so end the round.
    short_texts = [text[:100] for text in texts]

    async def open_socket():
        return await RawSocket.open(stack.web, roundtrip_load_key=LOAD_KEY)

    socket = await open_socket()
    for round_ in range(12):
        for path, method in METHODS.items():
            # A guest of its own, since some calls make their token void.
            guest = await socket.call("GatewayService/CreateGuest", CreateGuestRequest())
            token = CreateGuestResponse.FromString(guest.response).token
            data = fill(GetMessageClass(method.input_type)(), rng, texts).SerializeToString()
            request = mangle(data, rng) if round_ % 3 == 0 else data
            reply = await socket.call(path.removeprefix("/roundtrip.v1."), request, token)
            assert reply.refusal.code != codes.REFUSAL_CODE_UNAVAILABLE, (path, request)

    for game in ("travel", "highway"):
        player, _ = mover(await table_of(connect, stack, 2, game=game))
        socket = await open_socket()
        socket.hello(player.token, player.state.room_id)
        await socket.next("update")
        for count in range(1, 301):
            command = player.command(Command())
            fill(getattr(command.move, game), rng, short_texts).SetInParent()
            socket.send(command=command)
            if count % 6 == 0:
                await socket.until(lambda: len(socket.received("answer")) == count)  # noqa: B023

        for _ in range(100):
            socket = await open_socket()
            socket.hello(player.token if rng.random() < 0.8 else "")
            request = SocketRequest(play=fill(PlayRequest(), rng, texts)).SerializeToString()
            socket.send_bytes(mangle(request, rng) if rng.random() < 0.5 else request)
            socket.send(ping=PlayRequest.Ping())
            await socket.until(lambda: socket.is_closed or socket.received("pong"))  # noqa: B023
            socket.close()

    assert await mover(bystanders)[0].move(bystanders[0].state.update.table.prompt.default_move)
    assert '"level": "error"' not in stack.logs()
    assert "Traceback" not in stack.logs()
