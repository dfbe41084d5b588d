"""Runs a scenario, which is a list of steps, with one client.

A step's first key is an action of the client's (see a driver), or a method here. An action must
succeed, unless the step names the code with which it is `refused`. It may also say what the action
`gives`, that it takes `at_least_ms`, and to do so many `at_once`. Messages are in protobuf's JSON,
and one matches if it has at least the fields that are named. `$room` is the followed room's id.
"""

import asyncio
import json
import time

from cryptography.hazmat.primitives.asymmetric import ec
from google.protobuf.json_format import MessageToDict, ParseDict
from tests.fixtures.stacks import eventually
from tests.services.gameplay import events
from tests.services.test_identity import app_token

from roundtrip.ids import new_id
from roundtrip.refusal import code_name
from roundtrip.v1.gateway_pb2 import PlayResponse
from roundtrip.v1.refusal_pb2 import Refusal
from roundtrip.v1.replay_pb2 import Replay

CLOCK_LEEWAY_S = 30


def matches(found, wanted):
    if isinstance(wanted, dict):
        return isinstance(found, dict) and all(matches(found.get(k), wanted[k]) for k in wanted)
    if isinstance(wanted, list):
        return len(found or ()) == len(wanted) and all(map(matches, found or (), wanted))
    return found == wanted


class Runner:
    def __init__(self, driver, relay, gateways, witness):
        """`gateways` are addresses by name, and `witness` is a client that reads the history."""
        self._driver, self._relay, self._gateways, self._witness = driver, relay, gateways, witness
        self._user = new_id()
        self._supplies = []
        self._expiring = ""

    async def run(self, steps):
        try:
            for step in steps:
                try:
                    await self._step(await self._substitute(step))
                except AssertionError as error:
                    error.add_note(f"In the step {step}")
                    raise
        finally:
            await self._do("close")
        assert (self._relay.to_lose, self._relay.to_refuse) == ([], [])

    # Faults.

    async def lose(self, kind):
        """The connection breaks at the next such message, or such a call's reply."""
        self._relay.to_lose.append(kind)

    async def refuse(self, refusals):
        """The next such request gets this refusal, in place of the gateway's answer."""
        for kind, refusal in refusals.items():
            self._relay.to_refuse.append((kind, ParseDict(refusal, Refusal())))

    async def inject(self, message):
        await self._relay.inject(ParseDict(message, PlayResponse()))

    async def freeze(self, gateway):
        """Its connections stay open, and pass nothing."""
        self._relay.frozen.add(gateway)

    async def shorten_tokens(self, _):
        """Each welcome says that its token has a second left."""
        self._relay.shortens_tokens = True

    async def provide(self, supply):
        """What the app gives when it is next asked for a token. The last is repeated."""
        self._supplies.append(supply)

    # Checks.

    async def state(self, wanted):
        """The client's state comes to match."""

        async def has_come():
            return matches((await self._do("state"))["gives"], wanted)

        await eventually(has_come)

    async def sent(self, counts):
        found = {kind: len(self._relay.requests(kind)) for kind in counts}
        assert found == counts, found

    async def streams(self, count):
        assert len(self._relay.streams) == count, len(self._relay.streams)

    async def last_hello(self, wanted):
        assert matches(MessageToDict(self._relay.requests("hello")[-1].play.hello), wanted)

    async def tokens_used(self, count):
        """Comes to have said hello with so many."""
        await eventually(
            lambda: len({each.play.hello.token for each in self._relay.requests("hello")}) >= count
        )

    async def goodbye(self, name):
        """The gateway comes to end a stream with this code."""
        goodbyes = self._relay.goodbyes
        await eventually(lambda: name.lower() in [code_name(each.code) for each in goodbyes])

    async def moves_stored(self, count):
        """The game has so many of this client's moves, and a repeat was sent unchanged."""
        commands = [each.play.command for each in self._relay.requests("command")]
        answered = events(await self._witness.get_history(commands[-1].room_id), "answered")
        assert len(answered) == count, answered
        for each in answered:
            sent = {one.SerializeToString() for one in commands if one.id == each.command_id}
            assert len(sent) == 1

    async def replay_kept(self, room_id):
        """The client's replay has its seat, the commitment, and the ids of the moves it sent."""
        replay = ParseDict((await self._do("replay", room_id))["gives"], Replay())
        ids = [each.play.command.id for each in self._relay.requests("command")]
        assert (replay.kept.seat, replay.kept.command_ids) == (1, ids)
        assert replay.kept.commitment == replay.updates[0].table.setup.commitment
        assert (replay.format, replay.board.game) == ("roundtrip-replay-1", "travel")

    async def _step(self, step):
        name, argument = next(iter(step.items()))
        if hasattr(self, name):
            await getattr(self, name)(argument)
            return
        if name == "connect":
            argument = {"token": "", "gateways": ["first"]} | (argument or {})
            argument["gateways"] = [self._gateways[each] for each in argument["gateways"]]
        began = time.monotonic()
        attempts = [self._do(name, argument) for _ in range(step.get("at_once", 1))]
        for outcome in await asyncio.gather(*attempts):
            assert outcome.get("refused") == step.get("refused"), outcome
            assert "gives" not in step or matches(outcome["gives"], step["gives"]), outcome
        assert 1000 * (time.monotonic() - began) >= step.get("at_least_ms", 0)

    async def _substitute(self, step):
        text = json.dumps(step).replace("$too_long", "x" * 20_000)
        if "$room" in text:
            text = text.replace("$room", (await self._do("state"))["gives"]["roomId"])
        return json.loads(text)

    async def _do(self, action, argument=None):
        return await self._driver.do(action, argument, self._provide_token)

    async def _provide_token(self):
        supplies = self._supplies or ["fresh"]
        supply = supplies.pop(0) if len(supplies) > 1 else supplies[0]
        if supply == "expiring":
            self._expiring = self._expiring or app_token(self._user, 2 - CLOCK_LEEWAY_S)
            return self._expiring
        if supply == "forged":
            return app_token(self._user, key=ec.generate_private_key(ec.SECP256R1()))
        if supply == "another user's":
            return app_token(new_id())
        return {"fresh": app_token(self._user), "an error": "Bad Gateway", "nothing": ""}[supply]
