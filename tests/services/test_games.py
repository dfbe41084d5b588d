import asyncio
import hashlib

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc
from tests.fixtures.stacks import eventually
from tests.services.gameplay import ROLL, events, mover, play_on, playing, refusal, table_of

from roundtrip.mesh.membership import SERVICES
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.table_pb2 import (
    CONTROL_BOT,
    CONTROL_HUMAN,
    CONTROL_STAND_IN,
    PHASE_CLOSED,
    PHASE_OVER,
    PHASE_PAUSED,
    PHASE_RUNNING,
)


async def test_four_clients_play_a_game_to_its_result(fast_stack, connect):
    clients = await table_of(connect, fast_stack, 4)
    first = clients[0].state.update
    spectator = await connect(fast_stack, room_id=first.room_id)

    endings = await asyncio.gather(*(play_on(each, seed) for seed, each in enumerate(clients)))

    endings.append(await spectator.wait_for_update(lambda each: each.table.phase == PHASE_OVER))
    table = endings[0].table
    assert all(each.table.result == table.result for each in endings)
    assert sorted(standing.seat for standing in table.result.standings) == [1, 2, 3, 4]
    assert not first.table.seed
    assert hashlib.sha256(table.seed).digest() == first.table.setup.commitment
    assert not endings[-1].HasField("own")
    history = await spectator.get_history(first.room_id)
    assert [update.number for update in history] == list(range(1, endings[0].number + 1))
    await clients[0].wait_for_place(lambda place: not place.HasField("room"))
    assert await spectator.get_history(first.room_id, after=3) == history[3:]
    assert await spectator.get_history(first.room_id, after=100_000) == []


async def test_a_human_and_three_bots_play_a_game_to_its_result(fast_stack, connect):
    [human] = await table_of(connect, fast_stack, 1, bots=3)

    ending = await play_on(human)

    assert ending.table.phase == PHASE_OVER
    history = await human.get_history(ending.room_id)
    buyers = {event.travel.bought.seat for event in events(history, "game")}
    assert {2, 3, 4} <= buyers  # A default never buys.


async def test_a_pause_stops_game_time_and_the_bots_until_a_player_is_back(shared_stack, connect):
    stack = shared_stack(time_scale=20)
    [human] = await table_of(connect, stack, 1, bots=3)
    room_id = human.state.room_id
    spectator = await connect(stack, room_id=room_id)
    async with playing([human]):
        await human.wait_for_update(lambda each: each.number > 4 and each.table.prompt.seat == 2)

    await human.disconnect()
    paused = await spectator.wait_for_update(lambda each: each.table.phase == PHASE_PAUSED)
    await asyncio.sleep(1.5)  # Longer than a prompt.
    later = await spectator.follow(room_id)

    assert (later.number, later.table.time_ms) == (paused.number, paused.table.time_ms)
    assert later.table.prompt == paused.table.prompt
    assert later.table.seats[0].hold_left_ms <= paused.table.seats[0].hold_left_ms - 30_000

    returned = await connect(stack, token=human.token)
    resumed = await returned.wait_for_update(lambda each: each.table.phase == PHASE_RUNNING)
    assert (resumed.room_id, resumed.own.seat) == (room_id, 1)

    async def every_bot_has_rolled():  # A bot that flies, or sits out, does not roll in that round.
        rolls = events(await returned.get_history(room_id, after=paused.number), "rolled")
        return {roll.seat for roll in rolls} >= {2, 3, 4}

    async with playing([returned]):
        await returned.wait_for_update(lambda each: each.table.round > paused.table.round + 1)
        await eventually(every_bot_has_rolled)


async def test_a_silent_player_gets_a_stand_in_and_can_resume(shared_stack, connect):
    [human] = await table_of(connect, shared_stack(time_scale=20), 1, bots=1)

    def control(wanted):
        return human.wait_for_update(lambda update: update.table.seats[0].control == wanted)

    await control(CONTROL_STAND_IN)
    assert (await refusal(human.move(ROLL))).code == codes.REFUSAL_CODE_AWAY
    await human.resume()
    update = await control(CONTROL_HUMAN)

    assert update.table.prompt.seat == 1
    timeouts = events(await human.get_history(update.room_id), "timed_out")
    assert sum(each.miss for each in timeouts) == 3


async def test_a_bot_takes_a_seat_whose_hold_has_ended(shared_stack, connect):
    stack = shared_stack(time_scale=20)
    stayer, goer = await table_of(connect, stack, 2, hold_ms=60_000)

    await goer.disconnect()
    async with playing([stayer]):
        await stayer.wait_for_update(lambda update: update.table.seats[1].control == CONTROL_BOT)
        watcher = await connect(stack, token=goer.token, room_id=stayer.state.room_id)
        assert not (await watcher.wait_for_update()).HasField("own")
        assert (await refusal(watcher.move(ROLL))).code == codes.REFUSAL_CODE_NOT_SEATED
    await stayer.leave()

    assert stayer.state.update.table.phase == PHASE_CLOSED


async def test_a_refusal_names_its_cause(stack, connect):
    _, waiting = mover(await table_of(connect, stack, 2))

    assert (await refusal(waiting.move(ROLL))).code == codes.REFUSAL_CODE_NOT_YOUR_TURN


async def test_a_command_and_an_alarm_are_measured(shared_stack, connect):
    stack = shared_stack(time_scale=20)
    commands = stack.metric("gateway", "roundtrip_turn_latency_seconds_count")
    alarms = stack.metric("engine", "roundtrip_alarm_lateness_seconds_count")
    turns = stack.metric("engine", "roundtrip_turn_length_seconds_count")
    clients = await table_of(connect, stack, 2)

    await mover(clients)[0].move(ROLL)

    assert stack.metric("gateway", "roundtrip_turn_latency_seconds_count") == commands + 1
    assert stack.metric("gateway", "roundtrip_connections", transport="grpc") >= 2
    assert stack.metric("engine", "roundtrip_rooms", state="running") >= 1
    await eventually(
        lambda: (
            stack.metric("engine", "roundtrip_alarm_lateness_seconds_count") > alarms
            and stack.metric("engine", "roundtrip_turn_length_seconds_count") > turns
        )
    )
    private = {clients[0].state.room_id, *(client.player.id for client in clients)}
    for service in SERVICES:
        labels = {value for each in stack.metrics(service) for value in each.labels.values()}
        assert labels and not labels & private


async def test_every_service_answers_grpc_health(stack):
    for service in SERVICES:
        async with grpc.aio.insecure_channel(stack.process(service).role.address) as channel:
            answer = await health_pb2_grpc.HealthStub(channel).Check(
                health_pb2.HealthCheckRequest(), timeout=10
            )
        assert answer.status == health_pb2.HealthCheckResponse.SERVING
