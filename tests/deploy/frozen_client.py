"""A player in a process that can be frozen: python frozen_client.py ADDRESS CA_FILE TOKEN"""

import asyncio
import ssl
import sys
from pathlib import Path

import grpc

from roundtrip.client import Client, GrpcLink, WebSocketLink


def link_to(address, ca_file):
    if address.startswith("https://"):
        return WebSocketLink(address, ssl.create_default_context(cafile=ca_file))
    return GrpcLink(address, grpc.ssl_channel_credentials(Path(ca_file).read_bytes()))


async def main(address, ca_file, token):
    async with Client([link_to(address, ca_file)], token=token):
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
