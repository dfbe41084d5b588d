"""Puts a gateway together, for its process and for the simulation."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from roundtrip.bus.rpc_client import RpcClient
from roundtrip.gateway.address_bans import AddressBans
from roundtrip.gateway.admission import Admission, Priority
from roundtrip.gateway.authenticator import Authenticator
from roundtrip.gateway.chat import Chat, ChatLog
from roundtrip.gateway.limits import Limits
from roundtrip.gateway.place_client import PlaceClient
from roundtrip.gateway.service import Gateway
from roundtrip.gateway.standings import Standings
from roundtrip.gateway.tokens import Identity
from roundtrip.mesh.node import Node
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tasks import Tasks
from roundtrip.runtime.tracing import Tracer
from roundtrip.words.nickname_rules import NicknameRules
from roundtrip.words.word_file import load_reserved_names, load_word_list


class Built(NamedTuple):
    gateway: Gateway
    limits: Limits
    admission: Admission
    chat: Chat
    authenticator: Authenticator
    nicknames: NicknameRules
    standings: Standings


def build(
    node: Node,
    settings: Settings,
    tasks: Tasks,
    rpc_client: RpcClient,
    chat_log: ChatLog,
    restrictions: Restrictions,
    check_token: Callable[[str], Identity],
    page_version: str = "",
    tracer: Tracer | None = None,
    address_hashes: Callable[[str], list[str]] = lambda _: [],
) -> Built:
    limits, admission = Limits(settings, node.now), Admission()
    may_read = partial(admission.admits, Priority.BROWSING)
    words = load_word_list(settings.word_list_file)
    nicknames = NicknameRules(words, load_reserved_names(), settings.max_nickname_length)
    authenticator = Authenticator(check_token, restrictions, nicknames)
    standings = Standings(restrictions, AddressBans(restrictions, tasks, address_hashes))
    chat = Chat(chat_log, tasks, restrictions, words, settings.max_chat_length, may_read)
    gateway = node.listener = Gateway(
        node,
        settings,
        tasks,
        limits=limits,
        admission=admission,
        chat=chat,
        authenticator=authenticator,
        restrictions=restrictions,
        standings=standings,
        fetch_place=PlaceClient(rpc_client.relay, node.membership).fetch,
        page_version=page_version,
        tracer=tracer,
    )
    tasks.spawn(restrictions.watch())
    return Built(gateway, limits, admission, chat, authenticator, nicknames, standings)
