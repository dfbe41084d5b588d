"""A data folder that the release made opens whole under today's `roundtrip up`."""

import asyncio
import contextlib
import json

import pytest
from google.protobuf import json_format
from tests.released.installations import RELEASE, TIMEOUT_S, TODAY
from tests.released.players import (
    GAMES,
    Player,
    assert_nothing_lost,
    events_of,
    start_game,
    wait_for_a_whole_round,
)

from roundtrip.client import Client, has_ended
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import BOT_LEVEL_HARD, PHASE_OVER

pytestmark = pytest.mark.xdist_group("beside-the-rollout")


async def test_a_released_data_folder_opens_whole_and_its_games_go_on(tmp_path):
    data = tmp_path / "data"
    async with asyncio.timeout(2 * TIMEOUT_S):
        with RELEASE.up(data, "--time-scale=100") as run:
            rivals, finished_id = await finish_a_rated_game(run["grpc"])
        with RELEASE.up(data) as run:
            records = await read_records(run["grpc"], rivals, finished_id)
            games = await asyncio.gather(*(begin_game(run["grpc"], game) for game in GAMES))
            lobby = await open_lobby(run["grpc"])
        with TODAY.up(data) as run:
            await assert_indexed(data, finished_id)
            await start_lobby(run["grpc"], *lobby)
            assert await read_records(run["grpc"], rivals, finished_id) == records
            await asyncio.gather(*(resume_game(run["grpc"], *game) for game in games))

    (tmp_path / "replay.json").write_text(json_format.MessageToJson(records["replay"]))
    TODAY.run("verify", tmp_path / "replay.json")


async def finish_a_rated_game(gateway):
    async with Player(gateway, "민아") as mina, Player(gateway, "Joon") as joon:
        for player in (mina, joon):
            await player.client.join_queue("travel", 2, humans_only=True)
            player.play()
        last = await mina.client.wait_for_update(has_ended)
        assert last.table.phase == PHASE_OVER
        while len(await mina.client.get_leaderboard("travel")) < 2:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
    return [mina.client.token, joon.client.token], last.room_id


async def read_records(gateway, tokens, room_id):
    async with Client(gateway, token=tokens[0]) as mina, Client(gateway, token=tokens[1]) as joon:
        profiles = [await client.get_profile() for client in (mina, joon)]
        for profile in profiles:
            assert [game.room_id for game in profile.games] == [room_id]
            assert sum(rating.games for rating in profile.ratings) == 1
        replay = await mina.replay(room_id)
        replay.ClearField("kept")
        return {
            "players": known([mina.player, joon.player]),
            "profiles": known(profiles),
            "leaderboard": known(await mina.get_leaderboard("travel")),
            "replay": known([replay])[0],
        }


async def assert_indexed(data, room_id):
    """The admin service has found the game and its players by itself."""

    async def ask(*arguments):
        printed = await asyncio.to_thread(TODAY.run, "admin", "--data", data, "--json", *arguments)
        return json.loads(printed)

    while not (games := (await ask("games", "list", "--code", room_id))["games"]):  # noqa: ASYNC110
        await asyncio.sleep(0.5)
    assert (games[0]["kind"], bool(games[0]["ending"])) == ("rated", True)
    [mina] = (await ask("players", "find", "민아"))["players"]
    assert (await ask("games", "list", "--player", mina["id"]))["games"] == games


async def begin_game(gateway, game):
    async with Player(gateway) as host, Player(gateway) as guest:
        room_id = await start_game(game, host, guest)
        line = await host.client.say(f"{game} 한 판")
        host.play()
        guest.play()
        await wait_for_a_whole_round(host)
    async with Client(gateway) as spectator:
        return room_id, await spectator.get_history(room_id), line, [host, guest]


async def resume_game(gateway, room_id, before, line, earlier_players):
    async with contextlib.AsyncExitStack() as connected:
        players = []
        for earlier in earlier_players:
            player = await connected.enter_async_context(
                Player(gateway, token=earlier.client.token)
            )
            update = await player.client.wait_for_update()
            assert (update.room_id, update.own.seat) == (room_id, earlier.updates[-1].own.seat)
            assert known([await player.client.wait_for_chat()]) == [line]
            player.play()
            players.append(player)
        await wait_for_a_whole_round(players[0])
        for player in players:
            await player.stop()
        history = await players[0].client.get_history(room_id)
    assert_nothing_lost(history, earlier_players + players)
    assert known(history[: len(before)]) == before
    assert events_of(history, "timed_out", "hold_ended") == []


async def open_lobby(gateway):
    async with Client(gateway) as host, Client(gateway) as guest:
        rules = LobbyRules(game="highway", seats=4, hold_ms=120_000, listed=True)
        code = (await host.create_lobby(rules, [BOT_LEVEL_HARD])).lobby.code
        lobby = (await guest.join_lobby(code)).lobby
        await host.wait_for_place(lambda place: place.lobby.code == code)
        return host.token, lobby, await host.say("곧 시작해요"), await guest.create_transfer()


async def start_lobby(gateway, token, before, line, transfer):
    async with Client(gateway, token=token) as host, Client(gateway) as newcomer:
        (lobby,) = known([(await host.get_place()).lobby])
        for member in (*lobby.members, *before.members):
            member.ClearField("connected")
        assert lobby == before
        assert known([await host.wait_for_chat()]) == [line]
        assert [each.code for each in (await host.list_tables()).lobbies] == [lobby.code]

        device = Client(gateway)
        assert (await device.redeem_transfer(transfer.secret)).id == lobby.members[-1].id
        await device.close()
        await newcomer.join_lobby(lobby.code)
        await host.start_game()
        update = await newcomer.wait_for_update()
        assert (update.room_id, len(update.table.seats)) == (lobby.room_id, 4)


def known(messages):
    """Without the fields that were added after the release."""
    for message in messages:
        message.DiscardUnknownFields()
    return list(messages)
