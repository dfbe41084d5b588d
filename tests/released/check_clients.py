"""The release's clients play against today's services."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from google.protobuf import json_format
from tests.released.installations import RELEASE, TIMEOUT_S
from tests.released.players import GAMES, Player, assert_nothing_lost, start_game

from roundtrip.client import has_ended
from roundtrip.v1.replay_pb2 import Replay
from roundtrip.v1.table_pb2 import PHASE_OVER

pytestmark = pytest.mark.xdist_group("beside-the-rollout")


async def test_the_python_client_chats_and_plays_both_games_to_a_result(todays_stack):
    async def play(game):
        async with Player(todays_stack["grpc"]) as host, Player(todays_stack["grpc"]) as guest:
            room_id = await start_game(game, host, guest)
            host.play()
            guest.play()
            await host.client.say("안녕")
            await guest.client.wait_for_chat(lambda line: line.say.text == "안녕")
            last = await host.client.wait_for_update(has_ended)
            history = (await host.client.replay(room_id)).updates
            assert (last.table.phase, last.number) == (PHASE_OVER, len(history))
            assert_nothing_lost(history, [host, guest])

    async with asyncio.timeout(TIMEOUT_S):
        await asyncio.gather(*map(play, GAMES))


def test_the_terminal_plays_both_games_and_verifies_their_replays(todays_stack, tmp_path):
    def play(game):
        file = tmp_path / f"{game}.json"
        flags = ["--server", todays_stack["grpc"], "--game", game, "--save", file]
        shown = RELEASE.run("play", *flags, "--bots=2", "--auto", XDG_DATA_HOME=str(tmp_path))
        replay = json_format.Parse(file.read_text(encoding="utf-8"), Replay())
        assert " rolled " in shown
        assert replay.updates[-1].table.phase == PHASE_OVER
        assert replay.kept.command_ids
        RELEASE.run("verify", file)

    with ThreadPoolExecutor() as threads:
        list(threads.map(play, GAMES))


def test_the_load_test_plays_over_the_websocket(todays_stack):
    flags = ["--target", todays_stack["web"], "--rooms=1", "--rate=50", "--warmup=0", "--seconds=1"]
    figures = json.loads(RELEASE.run("load", *flags, "--json"))
    assert figures["moves"] > 0
    assert figures["errors"] == 0
