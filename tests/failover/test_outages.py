"""One outage at a time, over real processes."""

import asyncio
import contextlib
import json
import signal
from functools import partial
from importlib import resources

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from tests.fixtures.stacks import eventually
from tests.services.gameplay import choices, events, play_until, playing, table_of

from roundtrip.mesh.membership import SERVICES
from roundtrip.refusal import Refused
from roundtrip.tools.verify.check import check
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import BOT_LEVEL_HARD, PHASE_CLOSED

SCALE = 5


@pytest.fixture(scope="module")
def boards(tmp_path_factory):
    return tmp_path_factory.mktemp("boards")


@pytest.fixture(scope="module")
def lone(stack_factory, boards):
    """One replica of each service. Every test leaves it whole again."""
    with stack_factory(time_scale=SCALE, boards_dir=boards) as stack:
        yield stack


async def is_unready(stack, service):
    async with grpc.aio.insecure_channel(stack.process(service).role.address) as channel:
        health = health_pb2_grpc.HealthStub(channel)
        answer = await health.Check(health_pb2.HealthCheckRequest(), timeout=10)
    return answer.status == health_pb2.HealthCheckResponse.NOT_SERVING


async def test_a_purchase_and_the_time_left_outlive_the_engine(lone, connect):
    clients = await table_of(connect, lone, 2)
    buyer = await play_until(clients, lambda update: choices(update, "buy"))
    number = await buyer.choose(choices(buyer.state.update, "buy")[0])
    bought = buyer.state.update
    await asyncio.sleep((bought.table.prompt.left_ms - 5000) / 1000 / SCALE)

    async with lone.down("engine"):
        await buyer.wait_until(lambda: buyer.state.stalled)
        await asyncio.sleep(30 / SCALE)
    await buyer.wait_for_update(lambda update: update.number > number)

    [back, *_] = await buyer.get_history(bought.room_id, after=number)
    assert events([back], "recovered")
    assert back.game == bought.game
    assert back.table.prompt.id == bought.table.prompt.id
    assert back.table.prompt.left_ms >= 10_000
    assert [seat.misses for seat in back.table.seats] == [0, 0]


async def test_a_game_goes_on_after_nats_with_no_service_restarted(lone, connect):
    [silent] = await table_of(connect, lone, 1, bots=1)
    room_id, watcher = silent.state.room_id, await connect(lone, room_id=silent.state.room_id)
    pids = [lone.process(service).pid for service in SERVICES]

    async with lone.down("nats"):
        for service in SERVICES:
            await eventually(partial(is_unready, lone, service))
    await asyncio.to_thread(lone.await_ready)
    before = len(await watcher.get_history(room_id))

    async def alarm_and_bot():
        history = await watcher.get_history(room_id, after=before)
        defaults = {each.seat for each in events(history, "timed_out")}
        return 1 in defaults and any(
            roll.seat == 2 and not events([update], "timed_out")
            for update in history
            for roll in events([update], "rolled")
        )

    await eventually(alarm_and_bot, 60)
    await watcher.wait_for_update(lambda update: update.number > before + 1)
    assert [lone.process(service).pid for service in SERVICES] == pids


async def test_a_changed_toll_reaches_only_new_games(lone, connect, boards):
    finished = await table_of(connect, lone, 2)
    for client in finished:
        await client.leave()
    running = await table_of(connect, lone, 2)
    board = json.loads((resources.files("roundtrip.games") / "travel/board.json").read_text())
    old_tolls = set()
    for group in board["groups"]:
        old_tolls |= {group["tolls"][0], group["monopoly_toll"]}
        group["tolls"][0] = group["monopoly_toll"] = 777
    (boards / "travel.json").write_text(json.dumps(board))

    await lone.kill("engine", number=signal.SIGTERM)

    async def first_toll(clients):
        buyer = await play_until(clients, lambda update: choices(update, "buy"))
        purchase = choices(buyer.state.update, "buy")[0]
        return purchase.cost, purchase.preview.travel.toll

    price, toll = await first_toll(running)
    assert toll == price // 10

    def tolls_paid(update):
        return [each.amount for each in events([update], "paid") if each.reason == "toll"]

    [paid] = tolls_paid((await play_until(running, tolls_paid)).state.update)
    assert paid in old_tolls
    assert (await first_toll(await table_of(connect, lone, 2)))[1] == 777
    replay = await finished[0].replay(finished[0].state.room_id)
    assert replay.updates[-1].table.phase == PHASE_CLOSED
    assert replay.board.data.travel.groups[0].tolls[0] == 10


async def test_a_room_keeps_its_board_and_house_rules_when_the_file_has_gone(lone, connect, boards):
    board = json.loads((resources.files("roundtrip.games") / "travel/board.json").read_text())
    file = boards / "Travel-Rich.json"
    file.write_text(json.dumps(board | {"starting_cash": 5000, "salary": 900}))
    (boards / "board.json").write_text("{}")
    await lone.kill("engine", number=signal.SIGTERM)
    await lone.kill("matchmaking", number=signal.SIGTERM)  # It keeps the list of games for 30 s.
    assert "board.json: a board's file is called" in lone.logs("engine")
    host, late = await connect(lone), await connect(lone)
    default, rich = (await host.list_games())[0].boards
    assert (default.id, rich.id, rich.defaults) == ("default", "rich", {"starting_cash": "5000"})
    options = {"board": "rich", "minutes": "5", "starting_cash": "1000", "choice_seconds": "300"}
    rules = LobbyRules(game="travel", options=options)
    await late.create_lobby(rules, [BOT_LEVEL_HARD])
    await host.create_lobby(rules, [BOT_LEVEL_HARD], start=True)
    room_id = (await host.wait_for_update()).room_id

    file.unlink()
    await lone.kill("engine", number=signal.SIGTERM)

    with pytest.raises(Refused) as refused:
        await late.start_game()
    assert refused.value.refusal.arguments == {"option": "board"}
    await late.configure_lobby(LobbyRules())
    await late.start_game()
    await late.wait_for_update()
    await late.leave()

    async def salaries():
        paid = events(await host.get_history(room_id), "paid")
        return {each.amount for each in paid if each.reason == "salary"}

    while (update := await host.next_turn()).table.round < 4 or not await salaries():
        await host.move(update.table.prompt.default_move, update)
    await host.leave()
    replay = await host.replay(room_id)
    first = replay.updates[0]
    assert (replay.board.hash, first.table.setup.plan.options) == (rich.hash, options)
    assert [player.cash for player in first.game.travel.players] == [1000, 1000]
    assert (first.table.setup.last_round_ms, first.table.prompt.left_ms) == (300_000, 300_000)
    assert await salaries() == {900}
    check(replay)


def per_engine(stack, name, **labels):
    return [
        each.value for each in stack.metrics("engine") if (each.name, each.labels) == (name, labels)
    ]


@contextlib.asynccontextmanager
async def six_games(stack, connect):
    """Keeps them going, yields a wait for all to move, and checks that nothing was lost."""
    tables = [await table_of(connect, stack, 2) for _ in range(6)]
    taken = [{} for _ in tables]

    async def all_move():
        goals = [len(each) + 2 for each in taken]
        await eventually(lambda: all(len(a) >= b for a, b in zip(taken, goals, strict=True)))

    async with contextlib.AsyncExitStack() as games:
        for clients, acknowledged in zip(tables, taken, strict=True):
            await games.enter_async_context(playing(clients, acknowledged, pause_s=0.5))
        yield all_move

    for (client, _), acknowledged in zip(tables, taken, strict=True):
        history = await client.get_history(client.state.room_id)
        answered = [each.command_id for each in events(history, "answered")]
        assert len(answered) == len(set(answered))
        assert acknowledged.keys() <= set(answered)
        assert events(history, "timed_out") == []


async def test_replicas_share_the_rooms_and_take_over_from_each_other(start_stack, connect):
    stack = start_stack(replicas=2)
    shares = partial(per_engine, stack, "roundtrip_partitions_owned")

    async with six_games(stack, connect) as all_move:
        assert sum(shares()) == 256 > max(shares())
        for service in ("engine", "gateway"):
            async with stack.down(service, number=signal.SIGTERM):
                await all_move()
        frozen = stack.process("engine", 1)
        frozen.freeze()
        try:
            await all_move()
        finally:
            frozen.thaw()
        await eventually(lambda: sum(shares()) == 256 > max(shares()))
        await all_move()


async def test_a_killed_engines_rooms_go_on_at_the_other_while_it_stays_down(start_stack, connect):
    stack = start_stack(replicas=2)
    running = partial(per_engine, stack, "roundtrip_rooms", state="running")

    async with six_games(stack, connect) as all_move:
        await all_move()
        rooms = running()
        await asyncio.to_thread(
            stack.process("engine", rooms.index(max(rooms))).stop, signal.SIGKILL
        )
        await all_move()
        assert running() == [6]
