"""No turn of a matchmaker's loop, and no message, grows with the whole population."""

from asyncio import get_running_loop, sleep
from collections import Counter

import pytest
from prometheus_client import REGISTRY
from tests.matchmaking.simulation import player, simulate

from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking.kv import CachedBucket
from roundtrip.matchmaking.presence import PlayerPresence
from roundtrip.matchmaking.visits import TOUCHES_A_ROUND
from roundtrip.mesh.membership import GATEWAY, Peer
from roundtrip.v1.matchmaking_pb2 import JoinQueueRequest, LobbyRules
from roundtrip.v1.matchmaking_state_pb2 import Profile, Reservation, StoredTicket

CROWD = [player(f"{number:05}") for number in range(3000)]
MOST_AT_ONCE = 1000


@pytest.fixture
def lookups(monkeypatch):
    """How often a replica has looked up a player or parsed a record, at each instant."""
    counts = Counter()

    def count(kind, name):
        method = getattr(kind, name)

        def counted(self, *arguments):
            counts[self, get_running_loop().time()] += 1
            return method(self, *arguments)

        monkeypatch.setattr(kind, name, counted)

    count(PlayerPresence, "is_connected")
    count(CachedBucket, "_parse")
    count(CachedBucket, "peek")
    return counts


def store(sim, bucket, records):
    for revision, (key, record) in enumerate(records.items(), 1):
        record.format = 1
        getattr(sim.buckets, bucket).keys[key] = revision, record.SerializeToString()
    getattr(sim.buckets, bucket)._revision = len(records)
    for cache, _ in getattr(sim.buckets, bucket).watchers:
        cache.load(dict(getattr(sim.buckets, bucket).keys))
    sim.check_invariants = lambda: None  # It reads the whole store at each write.


def open_lobbies(sim, hosts):
    rules = LobbyRules(game="travel", seats=2, listed=True, open_to_queue=True)
    opened = {host.id: lobbies.with_player(lobbies.empty(rules), host) for host in hosts}
    store(sim, "lobbies", {lobby.code: lobby for lobby in opened.values()})
    store(sim, "reservations", {key: Reservation(code=each.code) for key, each in opened.items()})
    return list(opened.values())


def test_lobbies_are_loaded_listed_and_expired_a_few_at_a_time(lookups):
    async def scenario(sim):
        sim.report_presence(connected=CROWD)
        opened = open_lobbies(sim, CROWD)
        await sleep(5)
        owned = sum(sim.b._node.owns(lobby.code) for lobby in opened)
        assert REGISTRY.get_sample_value("roundtrip_lobbies") == owned
        before = lookups.total()
        await sleep(20)
        assert lookups.total() == before
        listed = [each.code for each in sim.a.places.list_tables().lobbies]
        assert listed == [lobby.code for lobby in opened[:-51:-1]]

        for replica in sim.replicas:
            replica.on_peer_down(Peer("gateway", GATEWAY, ""))
        await sleep(1)
        sim.report_presence(full=True, connected=CROWD[:1])
        await sleep(80)
        assert [each.code for each in sim.a.places.list_tables().lobbies] == [opened[0].code]
        assert sim.largest_batch < 256 * 1024

    simulate(scenario)
    assert max(lookups.values()) < MOST_AT_ONCE * 2 < len(CROWD)


def test_a_long_queue_is_paired_in_turns_and_absent_players_hold_nobody_up(lookups):
    criteria = JoinQueueRequest(game="travel", seats=2, humans_only=True)

    async def scenario(sim):
        tickets = (StoredTicket(id=who.id, player=who, criteria=criteria) for who in CROWD)
        store(sim, "reservations", {each.id: Reservation(ticket=each) for each in tickets})
        sim.report_presence(connected=CROWD[-2:])
        await sleep(10)
        [plan] = sim.engine.plans.values()
        assert [each.player for each in plan.occupants] == CROWD[-2:]

    simulate(scenario)
    assert max(lookups.values()) < MOST_AT_ONCE


def test_a_crowd_that_returns_has_its_profiles_touched_slowly_and_once():
    async def scenario(sim):
        crowd, guests = CROWD[:600], sim.buckets.guests
        store(sim, "guests", {who.id: Profile(player=who) for who in crowd})
        sim.report_presence(connected=crowd)
        await sleep(1.1)
        assert 0 < guests.reads <= 2 * len(sim.replicas) * TOUCHES_A_ROUND
        await sleep(15)
        assert all(profile.seen_day for profile in guests.values(Profile).values())
        sim.report_presence(disconnected=crowd)
        sim.report_presence(connected=crowd)
        await sleep(15)
        assert guests.reads == len(crowd)

    simulate(scenario)
