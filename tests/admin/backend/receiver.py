"""An app's webhook on loopback, which checks each request with the Standard Webhooks library."""

import asyncio
import contextlib

from aiohttp import web
from standardwebhooks.webhooks import Webhook
from tests.fixtures.stacks import eventually

from roundtrip.v1.webhooks_pb2 import SetWebhookRequest


class Receiver:
    def __init__(self):
        self.url = self.secret = ""
        self.status = 204
        self.requests = []
        """The body and the headers of each, whatever it was answered."""
        self.may_answer = asyncio.Event()
        self.may_answer.set()

    async def register(self, owner, name="app", **fields):
        self.secret = (
            await owner.call(SetWebhookRequest(name=name, url=self.url, **fields))
        ).secret

    def events(self, event_type=None, room_id=""):
        verified = [Webhook(self.secret).verify(*each) for each in self.requests]
        return [
            event
            for event in verified
            if event_type in (None, event["type"])
            and all(room_id in ("", data["roomId"]) for data in event["data"].values())
        ]

    async def wait_for(self, count, event_type=None, room_id="", within_s=30):
        await eventually(lambda: len(self.events(event_type, room_id)) >= count, within_s)
        return self.events(event_type, room_id)

    async def handle(self, request):
        self.requests.append((await request.read(), dict(request.headers)))
        await self.may_answer.wait()
        return web.Response(status=self.status, headers={"Location": f"{self.url}/moved"})


@contextlib.asynccontextmanager
async def open_receiver():
    receiver, app = Receiver(), web.Application()
    app.router.add_route("*", "/{path:.*}", receiver.handle)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    # By name, since other tests search a shared stack's stores for their players' address.
    receiver.url = f"http://localhost:{runner.addresses[0][1]}/hook"
    try:
        yield receiver
    finally:
        receiver.may_answer.set()
        await runner.cleanup()
