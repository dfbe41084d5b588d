"""Puts a gateway together, for its process and for the simulation."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from roundtrip.bus.rpc_client import RpcClient
from roundtrip.gateway.admission import Admission, Priority
from roundtrip.gateway.chat import Chat, ChatLog
from roundtrip.gateway.limits import Limits
from roundtrip.gateway.service import Gateway
from roundtrip.gateway.tokens import Identity
from roundtrip.mesh.membership import MATCHMAKING
from roundtrip.mesh.node import Node
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tasks import Tasks
from roundtrip.runtime.tracing import Tracer
from roundtrip.v1.matchmaking_pb2 import GetPlaceRequest, GetPlaceResponse, Place
from roundtrip.v1.table_pb2 import Player


class Built(NamedTuple):
    gateway: Gateway
    limits: Limits
    admission: Admission
    chat: Chat


def build(
    node: Node,
    settings: Settings,
    tasks: Tasks,
    rpc_client: RpcClient,
    chat_log: ChatLog,
    identify: Callable[[str], Identity],
    page_version: str = "",
    tracer: Tracer | None = None,
) -> Built:
    limits, admission = Limits(settings, node.now), Admission()
    may_read = partial(admission.admits, Priority.BROWSING)
    chat = Chat(chat_log, tasks, settings.max_chat_length, may_read)
    gateway = node.listener = Gateway(
        node,
        settings,
        tasks,
        limits=limits,
        admission=admission,
        chat=chat,
        identify=identify,
        fetch_place=partial(_fetch_place, rpc_client),
        page_version=page_version,
        tracer=tracer,
    )
    return Built(gateway, limits, admission, chat)


async def _fetch_place(rpc_client: RpcClient, player: Player) -> Place:
    return (await rpc_client.call(MATCHMAKING, GetPlaceRequest(), GetPlaceResponse, player)).place
