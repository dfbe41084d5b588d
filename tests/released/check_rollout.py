"""Games go on while the release's replicas are replaced, one by one, with today's.

Every table has a player on each of the two gateways. After each replacement, tables are added until
every replica has done work, so old and new ones cannot just ignore each other.
"""

import asyncio
import contextlib

from tests.released.deployment import SERVICES, Deployment
from tests.released.installations import TODAY
from tests.released.players import (
    GAMES,
    Player,
    assert_nothing_lost,
    events_of,
    start_game,
    wait_for_a_whole_round,
)

from roundtrip.client import has_ended
from roundtrip.v1.table_pb2 import CONTROL_HUMAN

TIME_SCALE = 4
"""A prompt lasts 5 s, and a hold 15 s."""
STEP_TIMEOUT_S = 45
FIRST_TABLES = 4
WORK = {
    "gateway": "roundtrip_turn_latency_seconds_count",
    "engine": "roundtrip_command_seconds_count",
    "clock": "roundtrip_ticks_total",
    "bots": "roundtrip_bot_decision_seconds_count",
}
"""Matchmaking counts no calls. A gateway sends them to its replicas in turn."""


async def test_games_go_on_while_replicas_are_replaced_one_by_one(tmp_path):
    with contextlib.closing(Deployment(tmp_path, f"--time-scale={TIME_SCALE}")) as deployment:
        deployment.start()
        async with contextlib.AsyncExitStack() as cleanup:
            tables = Tables(deployment.gateways, cleanup)
            async with step("start the games"):
                await asyncio.gather(*(tables.add() for _ in range(FIRST_TABLES)))
            for replaced, replica in enumerate(deployment.replicas, 1):
                await asyncio.to_thread(replica.replace, TODAY)
                print(f"{replica.name} is ready, with {len(tables.all)} tables")
                await exercise(deployment, tables)
                if replaced == len(SERVICES):
                    # With old and new replicas of every service, all must resync with each other.
                    await asyncio.to_thread(deployment.restart_nats)
                    print("NATS was restarted")
                    await exercise(deployment, tables)
            for table in tables.all:
                await table.assert_nothing_lost()


async def exercise(deployment, tables):
    async with step("share the partitions between each service's two replicas"):
        while not await asyncio.to_thread(are_partitions_shared, deployment):  # noqa: ASYNC110
            await asyncio.sleep(0.2)
    before = await asyncio.to_thread(work_done, deployment)

    async def use_every_replica():
        await asyncio.gather(*(table.exercise() for table in tables.all))
        async with step("give work to every replica"):
            while before.items() & (await asyncio.to_thread(work_done, deployment)).items():
                await (await tables.add()).exercise()

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(use_every_replica())
        tasks.create_task(miss_a_deadline(deployment.gateways))
    assert await asyncio.to_thread(are_partitions_shared, deployment)


def are_partitions_shared(deployment):
    """Replicas that hear no heartbeats from each other would each own all of them."""
    total = deployment.replicas[0].metric("roundtrip_partitions")
    owned = {service: [] for service in SERVICES}
    for replica in deployment.replicas:
        owned[replica.service].append(replica.metric("roundtrip_partitions_owned"))
    return all(all(shares) and sum(shares) == total for shares in owned.values())


def work_done(deployment):
    return {
        each.name: each.metric(WORK[each.service])
        for each in deployment.replicas
        if each.service in WORK
    }


async def miss_a_deadline(gateways):
    """Quick match seats two players who never answer. This takes a prompt's time at least."""
    async with Player(gateways) as first, Player(gateways[::-1]) as second:
        async with step("seat a quick match"):
            for player in (first, second):
                await player.client.join_queue("travel", 2, humans_only=True)
            await first.client.wait_for_update()
        async with step("fire a deadline"):
            await first.client.wait_until(lambda: events_of(first.updates, "timed_out"))
        async with step("let players leave"):
            for player in (first, second):
                if not has_ended(await player.client.wait_for_update()):
                    await player.client.leave()


class Tables:
    def __init__(self, gateways, cleanup):
        self.all = []
        self._gateways = gateways
        self._cleanup = cleanup

    async def add(self):
        players = [Player(self._gateways[::order], pause_s=0.2) for order in (1, -1)]
        table = Table(GAMES[len(self.all) % len(GAMES)], players)
        self.all.append(table)
        for player in players:
            await self._cleanup.enter_async_context(player)
        await table.start()
        return table


class Table:
    """Two humans and a bot."""

    def __init__(self, game, players):
        self._game = game
        self._players = players
        self._room_id = ""

    async def start(self):
        self._room_id = await start_game(self._game, *self._players)
        for player in self._players:
            player.play()

    async def exercise(self):
        host, guest = self._players
        if has_ended(host.updates[-1]):
            return
        for player, other in ((host, guest), (guest, host)):
            await self._reconnect(player, other)
        if not has_ended(await host.client.wait_for_update()):
            async with step(f"pass on chat in {self._room_id}"):
                line = await host.client.say("Still here?")
                await guest.client.wait_for_chat(lambda heard: heard.say.id == line.say.id)
        async with step(f"play a round of {self._room_id}"):
            await wait_for_a_whole_round(host)

    async def assert_nothing_lost(self):
        for player in self._players:
            await player.stop()
        history = await self._players[0].client.get_history(self._room_id)
        assert_nothing_lost(history, self._players)
        assert events_of(history, "timed_out", "went_away", "hold_ended") == []
        for player in self._players:
            assert history[-1].table.seats[player.updates[-1].own.seat - 1].control == CONTROL_HUMAN

    async def _reconnect(self, player, other):
        """Brings a player back to their own gateway, and has the other see them go and return."""
        seat = player.updates[-1].own.seat

        def shows(connected):
            return lambda it: has_ended(it) or it.table.seats[seat - 1].connected == connected

        async with step(f"notice a player's disconnection and return in {self._room_id}"):
            await other.client.wait_for_update(shows(connected=True))
            await player.close()
            await other.client.wait_for_update(shows(connected=False))
            await player.come_back()
            await other.client.wait_for_update(shows(connected=True))


@contextlib.asynccontextmanager
async def step(what):
    try:
        async with asyncio.timeout(STEP_TIMEOUT_S):
            yield
    except TimeoutError:
        raise AssertionError(f"The services did not {what} in {STEP_TIMEOUT_S} s") from None
