"""A typed asynchronous client that reconnects and retries safely by itself.

async with Client("127.0.0.1:8051") as client:
    await client.create_lobby(LobbyRules(game="travel"), [BOT_LEVEL_NORMAL], start=True)
    while turn := await client.next_turn():
        await client.choose(turn.own.choices[0], turn)
"""

from roundtrip.client.client import Client
from roundtrip.client.feed import Feed
from roundtrip.client.grpc_link import GrpcLink
from roundtrip.client.link import Link, Stream
from roundtrip.client.state import has_ended
from roundtrip.client.websocket_link import WebSocketLink
from roundtrip.refusal import Refused

__all__ = ["Client", "Feed", "GrpcLink", "Link", "Refused", "Stream", "WebSocketLink", "has_ended"]
