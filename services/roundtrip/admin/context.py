"""What the admin service's handlers are given."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from google.protobuf.message import Message

from roundtrip.admin.database import Database
from roundtrip.bus.operator_connection import OperatorConnection
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.runtime.settings import Settings
from roundtrip.v1.admin_pb2 import Role


@dataclass(frozen=True)
class Context:
    settings: Settings
    database: Database
    bus: OperatorConnection
    """JetStream, and calls to the other services."""
    restrictions: Restrictions
    now_ms: Callable[[], int]


@dataclass(frozen=True)
class Caller:
    """The operator who makes a call."""

    name: str
    role: Role.ValueType
    key_hash: str
    is_session: bool = False


Handler = Callable[[Context, Caller, Any], Awaitable[Message]]
"""Raises Refused or StoreUnavailable."""
Handlers = Mapping[type[Message], Handler]
