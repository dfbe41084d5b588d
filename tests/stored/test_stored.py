"""What earlier releases stored, and what no release could have."""

import asyncio
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import aiohttp
import nats
import pytest
from tests.fixtures.stacks import eventually
from tests.services.gameplay import ROLL, catch_up, mover, refusal, table_of
from tests.stored.snapshots import fill_store, load

from roundtrip.bus.room_storage import RoomStorage
from roundtrip.bus.store import Store
from roundtrip.engine.game_cache import GameCache
from roundtrip.engine.room_api import RoomApi
from roundtrip.gateway.tokens import Tokens
from roundtrip.runtime.settings import Settings
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.games_pb2 import Board
from roundtrip.v1.room_pb2 import Record
from roundtrip.v1.table_pb2 import PHASE_OVER, Player

STORES = sorted(Path(__file__).parent.glob("store-*.json.gz"))


def all_are_in(update):
    return all(seat.connected for seat in update.table.seats)


async def tells_the_winner(stack, last):
    winner = last.table.setup.plan.occupants[last.table.result.standings[0].seat - 1].player
    async with aiohttp.request("GET", f"{stack.web}/review/{last.room_id}") as page:
        return f'Travel: {winner.nickname} wins">' in await page.text()


@pytest.mark.parametrize("file", STORES, ids=lambda file: file.name)
async def test_a_released_store_opens_whole(file, start_stack, connect):
    stored, stack = load(file), start_stack()
    await fill_store(stack.nats_url, stored["messages"])
    tokens = Tokens(Settings(signing_key_file=stack.data_dir.signing_key_file()))

    for room_id, was in stored["running"].items():
        guests = [Player(id=player_id, nickname="Back") for player_id in was["players"]]
        clients = [await connect(stack, token=tokens.sign(guest)) for guest in guests]
        for client in clients:
            update = await client.wait_for_update(all_are_in)
        assert (update.room_id, update.table.prompt.id) == (room_id, was["prompt"])
        assert [seat.worth for seat in update.table.seats] == was["worths"]
        assert (await client.wait_for_chat()).say.text == "안녕"
        assert await mover(clients)[0].move(update.table.prompt.default_move)
    replay = await client.replay(stored["finished"]["room_id"])
    assert len(replay.updates) == stored["finished"]["updates"]
    assert replay.updates[-1].table.phase == PHASE_OVER
    await eventually(lambda: tells_the_winner(stack, replay.updates[-1]))
    profile = await client.get_profile(stored["profile"]["player_id"])
    assert profile.ratings[0].points == stored["profile"]["points"]
    assert profile.games[0].room_id == stored["finished"]["room_id"]


async def test_a_corrupt_or_newer_record_stops_only_its_own_room(start_stack, connect):
    stack = start_stack()
    corrupt, newer, sound = [await table_of(connect, stack, 2) for _ in range(3)]
    subjects = [f"roundtrip.room.{table[0].state.room_id}" for table in (corrupt, newer)]
    async with await nats.connect(stack.nats_url) as connection:
        jetstream = connection.jetstream()
        async with stack.down("engine", number=signal.SIGTERM):
            record = Record.FromString((await jetstream.get_last_msg("ROOMS", subjects[1])).data)
            record.format += 1
            await jetstream.publish(subjects[0], b"\xff not a record")
            written = await jetstream.publish(subjects[1], record.SerializeToString())

        broken = await refusal(corrupt[0].wait_for_update(lambda _: False))
        await newer[0].wait_until(lambda: newer[0].state.stalled)
        assert await mover(sound)[0].move(ROLL)

        assert broken.code == codes.REFUSAL_CODE_ROOM_BROKEN
        assert stack.metric("engine", "roundtrip_rooms", state="broken") == 1
        assert "a room is broken" in stack.logs("engine")
        await eventually(lambda: "a later release wrote this room" in stack.logs("engine"))
        assert (await jetstream.get_last_msg("ROOMS", subjects[1])).seq == written.seq


async def test_a_room_of_a_game_that_a_later_release_added_waits(start_stack, connect):
    stack = start_stack()
    player, _ = await table_of(connect, stack, 2)
    room_id, board = player.state.room_id, Board(game="later", hash="abc123")
    subject = f"roundtrip.room.{room_id}"
    async with await nats.connect(stack.nats_url) as connection:
        jetstream = connection.jetstream()
        async with stack.down("engine", number=signal.SIGTERM):
            record = Record.FromString((await jetstream.get_last_msg("ROOMS", subject)).data)
            record.room.setup.board_hash = board.hash
            await jetstream.publish(f"roundtrip.board.{board.hash}", board.SerializeToString())
            written = await jetstream.publish(subject, record.SerializeToString())

        await eventually(lambda: "a later release wrote this room" in stack.logs("engine"))
        await player.wait_until(lambda: player.state.stalled)
        assert stack.metric("engine", "roundtrip_rooms", state="broken") == 0
        assert (await jetstream.get_last_msg("ROOMS", subject)).seq == written.seq

        storage = RoomStorage(Store(connection, 1))
        room_api = RoomApi(None, storage, GameCache(storage, []))
        for question in (room_api.view(room_id, player.player.id), room_api.board(board.hash)):
            assert (await refusal(question)).code == codes.REFUSAL_CODE_UNAVAILABLE
    assert (await player.get_place()).room.room_id == room_id


async def test_a_replica_with_another_partition_count_refuses_to_start(stack):
    flags = ["--nats", stack.nats_url, "--partitions", "7"]
    command = [sys.executable, "-m", "roundtrip", "serve", "clock", *flags]

    ended = await asyncio.to_thread(
        subprocess.run, command, capture_output=True, text=True, timeout=60
    )

    assert ended.returncode == 1
    assert "This replica has 7 partitions" in ended.stderr.splitlines()[-1]


async def test_a_copy_of_the_data_folder_restores_its_games(stack_factory, connect, tmp_path):
    with stack_factory(data=tmp_path / "data") as stack:
        clients = await table_of(connect, stack, 2)
        await catch_up(clients, await mover(clients)[0].move(ROLL))
        before = clients[0].state.update
        for client in clients:
            await client.close()
    shutil.copytree(tmp_path / "data", tmp_path / "backup")
    shutil.rmtree(tmp_path / "data")

    with stack_factory(data=tmp_path / "backup") as stack:
        after = await (await connect(stack, token=clients[0].token)).wait_for_update()

    assert (after.room_id, after.own.seat, after.game) == (before.room_id, 1, before.game)
