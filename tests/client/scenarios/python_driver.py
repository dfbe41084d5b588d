"""Does a scenario's actions with the Python client. Messages go in and out as protobuf's JSON."""

from google.protobuf.json_format import MessageToDict, ParseDict

from roundtrip.client import Client, Refused
from roundtrip.ids import new_id
from roundtrip.refusal import code_name
from roundtrip.v1 import gateway_pb2, matchmaking_pb2
from roundtrip.v1.games_pb2 import Move


class PythonDriver:
    async def do(self, action, argument, provide_token):
        self._provide_token = provide_token
        try:
            return {"gives": await getattr(self, f"_{action}")(argument)}
        except Refused as refused:
            return {"refused": code_name(refused.code).upper()}

    async def _connect(self, options):
        token, fresh_token = options["token"], None
        if token == "account":
            token, fresh_token = await self._provide_token(), self._provide_token
        self._client = Client(options["gateways"], token=token, fresh_token=fresh_token)
        await self._client.connect()

    async def _call(self, call):
        [(name, fields)] = call.items()
        if name == "SignOutElsewhere":
            return await self._client.sign_out_elsewhere()
        module = gateway_pb2 if hasattr(gateway_pb2, f"{name}Request") else matchmaking_pb2
        request = ParseDict(fields, getattr(module, f"{name}Request")())
        if hasattr(request, "request_id"):
            request.request_id = new_id()
        return MessageToDict(await self._client.call(request, getattr(module, f"{name}Response")))

    async def _next_turn(self, _):
        turn = await self._client.next_turn()
        return turn and MessageToDict(turn)

    async def _move(self, move):
        update = self._client.state.update
        default = update.table.prompt.default_move if update else Move()
        return await self._client.move(ParseDict(move, Move()) if move else default)

    async def _pause(self, _):
        return await self._client.pause()

    async def _follow(self, room_id):
        return MessageToDict(await self._client.follow(room_id))

    async def _replay(self, room_id):
        return MessageToDict(await self._client.replay(room_id))

    async def _review(self, room_id):
        return MessageToDict(await self._client.review(room_id))

    async def _say(self, text):
        return MessageToDict(await self._client.say(text))

    async def _state(self, _):
        state = self._client.state
        return {
            "roomId": state.room_id,
            "stalled": state.stalled,
            "update": state.update and MessageToDict(state.update),
            "chat": [MessageToDict(line) for line in state.chat.values()],
        }

    async def _close(self, _):
        await self._client.close()
