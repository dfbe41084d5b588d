"""Downloading a player's data, and deleting it from every store."""

import asyncio
import json

import nats
from google.protobuf.json_format import MessageToDict
from tests.admin.moderation.games import past_game, play_rated_game
from tests.admin.moderation.test_reports import reports_of
from tests.admin.moderation.traces import places_with
from tests.admin.operators import Operator
from tests.cli.commands import run
from tests.fixtures.stacks import eventually
from tests.services.gameplay import catch_up, choices, offer, play_until, refusal, sit_down

from roundtrip.bus.room_storage import RoomStorage
from roundtrip.bus.store import Store
from roundtrip.nicknames import numbered_nickname
from roundtrip.tools.verify.check import check
from roundtrip.v1 import moderation_pb2 as api
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.admin_pb2 import ListAuditEntriesRequest
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import CONTROL_BOT

FIRST_NAME, NAME, LINE, LOBBY_LINE = "Zebulon", "꼬마너구리", "quixotic jackdaws", "비밀 이야기"
TEXTS = (FIRST_NAME, NAME, LINE, LOBBY_LINE)


async def leave_a_replay(stack, client):
    """A game that no profile has, and whose record has been dropped."""
    room_id = await sit_down([client], bots=1)
    await client.leave()
    async with await nats.connect(stack.nats_url) as connection:
        storage = RoomStorage(Store(connection, 1))
        await eventually(lambda: storage.get_archive(room_id, 0))
        await storage.purge(room_id)


async def leave_traces(stack, connect):
    """A player who is in every store, and is still playing. Also their opponent and rooms."""
    leaver, other, host = [await connect(stack, nickname=x) for x in (FIRST_NAME, "Other", "Host")]
    owner, player_id = Operator(stack), leaver.player.id
    await leaver.join_lobby((await host.create_lobby(LobbyRules(game="travel"))).lobby.code)
    await leaver.wait_for_place(lambda it: it.HasField("lobby"))
    await leaver.say(LOBBY_LINE)
    await host.remove_member(player_id)
    await host.block_player(player_id)
    await leave_a_replay(stack, leaver)
    rated = await play_rated_game(other, leaver)
    await leaver.renew_guest(NAME)
    running = await sit_down([leaver, other])
    await catch_up([leaver, other], await leaver.move(offer(2, give_cash=5), aside=True))
    await other.choose(choices(other.state.update, "accept")[0])
    await play_until([leaver, other], lambda update: update.number > 40)
    line = await leaver.say(LINE)
    await other.say("my own line")
    await leaver.create_transfer()
    await other.report_player(player_id, room_id=running, line_id=line.say.id, comment=LINE)
    await leaver.report_player(other.player.id, room_id=running, comment=f"I am {NAME}")
    await reports_of(owner, other, 1)
    await owner.call(api.WarnPlayerRequest(player_id=player_id, reason=f"You said {LINE}"))
    await owner.call(api.WarnPlayerRequest(player_id=other.player.id, reason=f"{NAME}에게 욕설"))
    await owner.call(api.VoidGameRequest(room_id=rated, reason=f"{FIRST_NAME.upper()} cheated"))
    assert await places_with(stack, TEXTS) >= {
        *("room", "archive", "chat", "event", "report", "transfer"),
        *("profiles", "lobbies", "leaderboards", "restrictions"),
        *("players", "chat_lines", "reports", "report_lines", "sanctions", "audit_entries"),
    }
    return leaver, other, rated, running


async def test_an_operators_deletion_leaves_no_trace_and_the_others_records_whole(
    admin_stack, owner, connect
):
    leaver, other, rated, running = await leave_traces(admin_stack, connect)
    player_id, trades = leaver.player.id, await other.get_own_events(running)
    before = await other.get_history(running)
    data = await leaver.export_own_data()
    assert (data.player.nickname, data.former_nicknames) == (NAME, [FIRST_NAME])
    assert [each.text for each in data.chat] == [LOBBY_LINE, LINE]
    assert [each.room_id for each in data.games[1:]] == [rated, running]
    assert data.profile.ratings and data.reports and data.sanctions and not data.partial

    async def admin(*arguments):
        command = ("admin", "--data", admin_stack.settings.data, "players", *arguments, "--json")
        return await asyncio.to_thread(run, *command)

    assert json.loads((await admin("export", player_id)).stdout) == MessageToDict(data)
    assert json.loads((await admin("delete", player_id, "--yes")).stdout) == {"finished": True}
    assert await places_with(admin_stack, TEXTS) == set()
    assert (await owner.call(api.DeletePlayerRequest(player_id=player_id))).finished
    for attempt in (leaver.renew_guest(), leaver.export_own_data(), leaver.sign_out_elsewhere()):
        assert (await refusal(attempt)).code == codes.REFUSAL_CODE_BAD_TOKEN

    update = await other.next_turn()
    assert update.table.seats[0].control == CONTROL_BOT
    assert update.table.setup.plan.occupants[0].player.nickname == numbered_nickname(player_id)
    await other.leave()
    await eventually(lambda: past_game(other, running))
    for earlier, later in zip(before, await other.get_history(running), strict=False):
        earlier.table.setup.plan.occupants[0].player.nickname = numbered_nickname(player_id)
        assert earlier == later
    assert trades and await other.get_own_events(running) == trades
    for room_id in (rated, running):
        check(await other.replay(room_id))
    assert (await refusal(other.get_profile(player_id))).code == codes.REFUSAL_CODE_NO_SUCH_PLAYER
    assert await places_with(admin_stack, TEXTS) == set()
    assert {"chat", "chat_lines", "report_lines"} <= await places_with(admin_stack, ["my own line"])
    entries = await owner.call(ListAuditEntriesRequest(player_id=player_id, method="WarnPlayer"))
    assert json.loads(entries.entries[0].request) == {"player_id": player_id, "reason": "***"}
