import asyncio
import os
import subprocess
import sys

import grpc
import pytest
from tests.fixtures.stacks import eventually
from tests.services.gameplay import events, mover, offer, refusal, sit_down

from roundtrip.bus.operator_connection import connect_as_operator
from roundtrip.bus.room_operator import Operator
from roundtrip.bus.room_storage import RoomStorage
from roundtrip.engine.storage import FORMAT, read_record, write_record
from roundtrip.runtime.settings import Settings
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.room_pb2 import Record
from roundtrip.v1.table_pb2 import PHASE_CLOSED, PHASE_RUNNING


@pytest.fixture(scope="module")
def stack(stack_factory):
    """Two engines, so that a call may first reach one that does not own the room."""
    with (
        stack_factory(log_level="debug") as stack,
        stack_factory(["engine"], nats=stack.nats_url, log_level="debug") as second,
    ):
        stack.engine_logs = lambda: stack.logs("engine") + second.logs()
        yield stack


@pytest.fixture
async def inside(stack):
    async with connect_as_operator(Settings(nats=stack.nats_url)) as inside:
        yield inside


async def rooms(*arguments, **variables):
    command = [sys.executable, "-m", "roundtrip", "rooms", *map(str, arguments)]
    return await asyncio.to_thread(
        subprocess.run, command, capture_output=True, text=True, env=os.environ | variables
    )


async def test_an_operator_finds_inspects_and_closes_a_room(stack, connect):
    clients = [await connect(stack, nickname=name) for name in ("김민아", "Guest")]
    room_id = await sit_down(clients, bots=1)
    data = ("--data", stack.data_dir.path)

    header, row = (await rooms("find", "민아", *data)).stdout.splitlines()
    assert header.split() == ["CODE", "ROOM", "GAME", "STATE", "TIME", "ROUND", "SEATS"]
    assert row.split()[:4] == [room_id[:6], room_id, "travel", "running"]
    assert row.endswith("김민아, Guest, (normal bot)")

    shown = (await rooms("inspect", room_id[:6].lower(), ROUNDTRIP_NATS=stack.nats_url)).stdout
    assert f"Room    {room_id}: running, on engine-" in shown
    assert f"Seat 2  Guest: player {clients[1].player.id}, human, connected" in shown
    assert "#1      0:00  began { seat:" in shown

    assert (await rooms("close", room_id, *data)).stdout == f"{room_id} is closed.\n"
    for client in clients:
        await client.wait_for_update(lambda update: update.table.phase == PHASE_CLOSED)
    await eventually(lambda: clients[0].state.place.WhichOneof("kind") is None)


async def test_lobbies_are_found_by_code_link_and_nickname(stack, connect, inside):
    host = await connect(stack, nickname="Sora Lee")
    lobby = (await host.create_lobby(LobbyRules(game="highway"))).lobby

    [found] = [each for each in await Operator(inside).listings() if each.code == lobby.code]

    assert (found.state, found.game, found.room_id) == ("lobby", "highway", lobby.room_id)
    for text in (lobby.code.lower(), f"https://play.example/join/{lobby.code}", "sora", "LEE"):
        assert found.matches(text)
    assert not found.matches("Guest")


async def test_inspecting_shows_no_seed_and_no_offer_even_after_the_end(stack, connect, inside):
    clients = [await connect(stack) for _ in range(2)]
    room_id, operator = await sit_down(clients), Operator(inside)
    sender, receiver = mover(clients)
    await sender.move(offer(receiver.state.update.own.seat, give_cash=137))
    room = read_record(room_id, (await RoomStorage(inside.store).last(room_id))[1]).room
    assert "137" in str(room.game)

    running = await operator.inspect(room_id, 100)
    await operator.close(room_id)
    closed = await operator.inspect(room_id, 100)

    assert (running.state, closed.state) == ("running", "closed")
    assert len(events(closed.records, "closed")) == 1
    for shown in (running, closed):
        assert room.rng.seed not in shown.SerializeToString()
        assert "give_cash" not in str(shown)


async def test_closing_twice_writes_one_record_and_leaves_other_rooms_alone(stack, connect, inside):
    one, other = await connect(stack), await connect(stack)
    room_id, operator = await sit_down([one], bots=1), Operator(inside)
    other_id = await sit_down([other], bots=1)

    phases = await asyncio.gather(operator.close(room_id), operator.close(room_id))

    assert [*phases, await operator.close(room_id)] == [PHASE_CLOSED] * 3
    assert (await operator.inspect(other_id, 1)).table.phase == PHASE_RUNNING
    await eventually(lambda: RoomStorage(inside.store).get_archive(room_id, 0))
    assert len(events(await one.get_history(room_id), "closed")) == 1


async def test_a_listing_has_every_room_of_many_pages_and_unreadable_ones(stack, connect, inside):
    client = await connect(stack)
    room_id, storage = await sit_down([client], bots=1), RoomStorage(inside.store)
    room = read_record(room_id, (await storage.last(room_id))[1]).room
    ids = {f"listed-{number:03}" for number in range(210)}
    for copy_id in ids:
        room.id = copy_id
        await storage.append(room.id, write_record(room), after=0)
    await storage.append("damaged-room", b"\xff", after=0)
    await storage.append("newer-room", Record(format=FORMAT + 1).SerializeToString(), after=0)
    operator = Operator(inside)

    listings = await operator.listings()

    assert sorted(each.room_id for each in listings if each.room_id in ids) == sorted(ids)
    states = {each.room_id: each.state for each in listings}
    assert states["damaged-room"] == states["newer-room"] == "unreadable"
    for attempt in (operator.close("damaged-room"), operator.inspect("damaged-room", 1)):
        assert (await refusal(attempt)).code == codes.REFUSAL_CODE_ROOM_BROKEN
    assert (await refusal(operator.close("no-such-room"))).code == codes.REFUSAL_CODE_ROOM_GONE


async def test_a_room_that_the_rules_break_is_listed_so_and_can_be_closed(stack, connect, inside):
    client, storage = await connect(stack), RoomStorage(inside.store)
    room_id = await sit_down([client], bots=1)
    room = read_record(room_id, (await storage.last(room_id))[1]).room
    room.id, room.number, room.prompt.kind = "faulty-room", 1, "unheard-of"
    await storage.append(room.id, write_record(room), after=0)
    spectator = await connect(stack)
    await eventually(lambda: len(inside.membership.names("engine")) == 2)

    async def is_listed_as_broken():
        # An engine tries a broken room again now and then, and it breaks when it is next shown.
        assert (await refusal(spectator.follow(room.id))).code == codes.REFUSAL_CODE_ROOM_BROKEN
        states = {each.room_id: each.state for each in await Operator(inside).listings()}
        assert states[room_id] == "running"
        return states[room.id] == "broken"

    await eventually(is_listed_as_broken)

    assert await Operator(inside).close(room.id) == PHASE_CLOSED


async def test_the_gateway_does_not_serve_the_operator(stack):
    async with grpc.aio.insecure_channel(stack.grpc, [("grpc.enable_http_proxy", 0)]) as channel:
        with pytest.raises(grpc.aio.AioRpcError) as failure:
            await channel.unary_unary("/roundtrip.v1.OperatorService/ListRooms")(b"", timeout=10)
    assert failure.value.code() == grpc.StatusCode.UNIMPLEMENTED


async def test_a_folder_with_no_stack_is_named(tmp_path):
    done = await rooms("list", "--data", tmp_path)
    assert done.returncode == 1
    assert f"Roundtrip is not running on {tmp_path}" in done.stderr


async def test_a_command_is_logged_with_its_room_by_gateway_and_engine(stack, connect):
    clients = [await connect(stack) for _ in range(2)]
    room_id = await sit_down(clients)
    client = mover(clients)[0]
    await client.move(client.state.update.table.prompt.default_move)

    command_id = client.state.kept[room_id].command_ids[-1]
    for logs in (stack.logs("gateway"), stack.engine_logs()):
        assert f'"room": "{room_id}", "command": "{command_id}"' in logs
