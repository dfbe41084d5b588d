"""Players whose places are wanted at once share a call and its reads."""

import asyncio

import pytest
from tests.matchmaking.simulation import player, simulate

from roundtrip.gateway.place_client import PlaceClient
from roundtrip.matchmaking import rpc
from roundtrip.mesh.membership import MATCHMAKING, Membership, Peer
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import Conflict
from roundtrip.runtime.rpc import as_caller
from roundtrip.v1.matchmaking_pb2 import CreateLobbyRequest, JoinQueueRequest, LobbyRules
from roundtrip.v1.profiles_pb2 import GetPlacesRequest
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_INTERNAL

FOUR = [player(name) for name in "abcd"]


class Calls:
    """A gateway's client of one matchmaker, whose handlers it calls directly."""

    def __init__(self, sim, protocol=1):
        self.made, self.refused = [], ()
        self._handlers = rpc.handlers(sim.a)
        membership = Membership(1)
        membership.add(Peer("a", MATCHMAKING, "", protocol))
        self._client = PlaceClient(self.relay, membership)

    async def places(self, players):
        self.made.clear()
        return await asyncio.gather(*map(self._client.fetch, players))

    async def relay(self, _service, request, caller):
        self.made.append(type(request).__name__)
        if isinstance(request, self.refused):
            raise Refused(REFUSAL_CODE_INTERNAL)
        return (await self._handlers[type(request)](request, Context(caller))).SerializeToString()


class Context:
    def __init__(self, caller):
        self.invocation_metadata = lambda: as_caller(caller)


async def gather_four(sim):
    actions, request = sim.a.player_actions, CreateLobbyRequest(rules=LobbyRules(game="travel"))
    lobby = (await sim.call(actions.create_lobby, FOUR[0], request)).lobby
    for guest in FOUR[1:]:
        await sim.call(actions.join_lobby, guest, lobby.code)
    return lobby


def test_a_lobby_and_then_its_room_cost_one_call_and_one_read():
    async def scenario(sim):
        calls, lobby = Calls(sim), await gather_four(sim)
        for kind in ("lobby", "room"):
            reads = sim.buckets.lobbies.reads
            places = await calls.places(FOUR)
            assert (calls.made, sim.buckets.lobbies.reads) == (["GetPlacesRequest"], reads + 1)
            assert places == [await sim.place(each) for each in FOUR]
            assert {place.WhichOneof("kind") for place in places} == {kind}
            await sim.call(sim.a.host_actions.start, FOUR[0].id)

        sim.engine.holders[lobby.room_id].remove(FOUR[1].id)
        places = await calls.places(FOUR)
        assert [bool(each.room.room_id) for each in places] == [True, False, True, True]
        assert calls.made == ["GetPlacesRequest", "GetPlaceRequest"]

    simulate(scenario)


def test_a_crowd_is_asked_for_in_bounded_calls():
    async def scenario(sim):
        calls, crowd = Calls(sim), [player(str(number)) for number in range(20)]
        await sim.call(sim.a.player_actions.join_queue, crowd[9], JoinQueueRequest(game="travel"))
        places = await calls.places(crowd)
        assert [at for at, place in enumerate(places) if place.WhichOneof("kind")] == [9]
        assert calls.made == ["GetPlacesRequest"] * 3

    simulate(scenario)


@pytest.mark.parametrize(("protocol", "shared_calls"), [(0, 0), (1, 1)])
def test_each_asks_alone_of_the_release_or_after_a_refusal(protocol, shared_calls):
    async def scenario(sim):
        calls, lobby = Calls(sim, protocol), await gather_four(sim)
        calls.refused = GetPlacesRequest
        assert [place.lobby.code for place in await calls.places(FOUR)] == [lobby.code] * 4
        assert calls.made == ["GetPlacesRequest"] * shared_calls + ["GetPlaceRequest"] * 4

    simulate(scenario)


@pytest.mark.parametrize("fault", [None, Conflict(), Refused(REFUSAL_CODE_INTERNAL)])
def test_a_room_that_hangs_or_fails_holds_no_stranger_back(fault):
    async def troubled(_room_id):
        if fault:
            raise fault
        await asyncio.Event().wait()

    async def scenario(sim):
        calls, lobby = Calls(sim), await gather_four(sim)
        await sim.call(sim.a.host_actions.start, FOUR[0].id)
        sim.engine.get_holders = troubled
        began = asyncio.get_running_loop().time()
        stranger, *seated = await calls.places([player("stranger"), *FOUR])

        assert asyncio.get_running_loop().time() - began < 1  # Of simulated time.
        assert not stranger.WhichOneof("kind")
        assert [each.room.room_id for each in seated] == [lobby.room_id] * 4
        assert calls.made == ["GetPlacesRequest"] + ["GetPlaceRequest"] * 4

    simulate(scenario)


def test_one_who_stops_waiting_does_not_cancel_the_call():
    async def scenario(sim):
        calls, lobby = Calls(sim), await gather_four(sim)
        leaving, staying = (asyncio.create_task(calls._client.fetch(each)) for each in FOUR[:2])
        await asyncio.sleep(0)
        leaving.cancel()
        assert (await staying).lobby.code == lobby.code

    simulate(scenario)
