"""Callers of the admin API: over gRPC to a stack, and within this process to a database."""

import dataclasses

import grpc
from google.protobuf.message_factory import GetMessageClass

from roundtrip.admin.build import HANDLERS
from roundtrip.admin.context import Caller, Context
from roundtrip.admin.fields import DAY_MS
from roundtrip.admin.index import index_event, writing_index
from roundtrip.admin.key_file import read_key_file
from roundtrip.admin.service import Admin
from roundtrip.mesh.membership import ADMIN, SERVICES
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.runtime.rpc import method_of, path_of, refusal_of
from roundtrip.v1.admin_pb2 import ROLE_OWNER, CreateCredentialRequest, Role

WITH_ADMIN = (*SERVICES, ADMIN)
NOON_MS = 20_000 * DAY_MS + DAY_MS // 2
"""Of 2024-10-04, when a LocalAdmin's clock starts."""


class Operator:
    """`await Operator(stack).call(request)`, as the owner unless a key is given."""

    def __init__(self, stack, key=None, address=None):
        self.stack = stack
        self.key = read_key_file(stack.admin_key_file) if key is None else key
        self.address = address or stack.admin.address

    async def call(self, request):
        """Raises Refused."""
        method = method_of(type(request))
        async with grpc.aio.insecure_channel(self.address) as channel:
            try:
                answer = await channel.unary_unary(path_of(method))(
                    request.SerializeToString(),
                    timeout=30,
                    metadata=[("authorization", f"Bearer {self.key}")],
                )
            except grpc.aio.AioRpcError as error:
                raise refusal_of(error) from None
        return GetMessageClass(method.output_type).FromString(answer)

    async def colleague(self, name, role):
        """An Operator with a new credential. The role is a word, such as "viewer"."""
        request = CreateCredentialRequest(name=name, role=Role.Value(f"ROLE_{role.upper()}"))
        return Operator(self.stack, (await self.call(request)).key)


class LocalAdmin:
    """The service's logic on a real database, with a clock that tests set, and no other service."""

    def __init__(self, settings, database, bus=None):
        self.now_ms = NOON_MS
        unwatched = Restrictions(None, lambda: self.now_ms / 1000)
        self.context = Context(settings, database, bus, unwatched, lambda: self.now_ms)

    def connect(self, bus, **others):
        self.context = dataclasses.replace(self.context, bus=bus, **others)

    async def call(self, request, role=ROLE_OWNER):
        async def identify():
            return Caller("tester", role, "")

        return await Admin(self.context, HANDLERS).answer(type(request), identify, lambda: request)

    async def index(self, *events):
        async with writing_index(self.context.database) as connection:
            for event in events:
                await index_event(connection, event)
