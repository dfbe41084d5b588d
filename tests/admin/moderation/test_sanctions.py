"""Warnings, mutes, renames and bans, on two of every service."""

import asyncio
import json
import time

import pytest
from tests.admin.moderation.games import begin_rated_game, is_allowed, past_game, play_rated_game
from tests.admin.moderation.traces import places_with
from tests.cli.commands import run
from tests.fixtures.stacks import eventually
from tests.services.gameplay import mover, play_until, refusal, sit_down
from tests.services.test_identity import app_token

from roundtrip.ids import new_id
from roundtrip.runtime.sanctions import BAN, MUTE, RENAME, WARNING
from roundtrip.v1 import moderation_pb2 as api
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import CONTROL_BOT

TRAVEL = LobbyRules(game="travel")


async def ending_of(client):
    return await refusal(client.wait_until(lambda: None))


def kinds(client):
    return [each.kind for each in client.state.standing.sanctions]


async def test_a_bot_plays_on_for_a_banned_player_until_the_ban_is_lifted(join, pair_stack):
    abuser, other = await join(0), await join(1)
    second_device = await join(1, token=abuser.token)
    await sit_down([abuser, other])

    async def admin(*arguments):
        command = ("admin", "--data", pair_stack.settings.data, "players", *arguments, "--json")
        return json.loads((await asyncio.to_thread(run, *command)).stdout)

    banned = await admin("ban", abuser.player.id, "--reason", "욕설 <b>")
    assert banned["sanction"]["in_force"]
    for device in (abuser, second_device):
        goodbye = await ending_of(device)
        assert (goodbye.code, goodbye.retry_after_ms) == (codes.REFUSAL_CODE_BANNED, 0)
        assert dict(goodbye.arguments) == {"reason": "욕설 <b>", "until": "0"}
    await other.wait_for_update(lambda it: it.table.seats[0].control == CONTROL_BOT)
    while (update := await other.next_turn()).table.round < 2:
        await other.move(update.table.prompt.default_move)

    for attempt in (
        abuser.create_lobby(TRAVEL),
        abuser.renew_guest(),
        abuser.create_transfer(),
        abuser.sign_out_elsewhere(),
        abuser.link_account(app_token(new_id())),
        join(1, token=abuser.token),
    ):
        assert (await refusal(attempt)).code == codes.REFUSAL_CODE_BANNED
    assert (await abuser.export_own_data()).sanctions[0].reason == "욕설 <b>"

    assert await admin("unban", abuser.player.id) == {"lifted": True}
    back = await join(0, token=abuser.token)
    assert (await back.create_lobby(TRAVEL)).HasField("lobby")


async def test_a_ban_frees_a_lobbys_seat_and_a_ticket_and_can_run_out(join, moderator):
    host, guest, waiting = await join(0), await join(1), await join(1)
    await guest.join_lobby((await host.create_lobby(TRAVEL)).lobby.code)
    await waiting.join_queue("travel", 3, humans_only=True)
    for client in (host, waiting):
        await moderator.call(
            api.BanPlayerRequest(player_id=client.player.id, reason="x", seconds=3)
        )
    place = await guest.wait_for_place(lambda it: len(it.lobby.members) == 1)
    assert place.lobby.host_id == guest.player.id
    await eventually(lambda: is_allowed(waiting.get_place()))
    assert not (await waiting.get_place()).WhichOneof("kind")
    [record] = (
        await moderator.call(api.ListSanctionsRequest(player_id=waiting.player.id))
    ).sanctions
    assert not (record.in_force or record.lifted_by)


async def test_a_mute_is_shown_ends_by_itself_and_follows_a_guest_to_an_account(join, moderator):
    talker, other = await join(0), await join(1)
    await other.join_lobby((await talker.create_lobby(TRAVEL)).lobby.code)
    mute = api.MutePlayerRequest(player_id=talker.player.id, reason="Spam", seconds=3)
    await moderator.call(mute)
    await talker.wait_until(lambda: kinds(talker) == [MUTE])
    refused = await refusal(talker.say("more"))
    assert (refused.code, refused.arguments["reason"]) == (codes.REFUSAL_CODE_MUTED, "Spam")
    await talker.wait_until(lambda: not kinds(talker))
    await talker.say("sorry")
    assert (await other.wait_for_chat()).say.text == "sorry"

    mute.seconds, token = 0, app_token(new_id())
    await moderator.call(mute)
    await talker.link_account(token)
    account = await join(1, token=token)
    await account.wait_until(lambda: kinds(account) == [MUTE])
    lift = api.LiftSanctionRequest(player_id=account.player.id, kind=MUTE)
    assert (await moderator.call(lift)).lifted
    assert not (await moderator.call(lift)).lifted
    await account.wait_until(lambda: not kinds(account))


async def test_a_warning_waits_for_its_player_and_ends_when_it_is_read(join, moderator):
    player = await join(0)
    await player.disconnect()
    await moderator.call(api.WarnPlayerRequest(player_id=player.player.id, reason=" Be\nkind "))
    back = await join(1, token=player.token)
    [warning] = await back.wait_until(lambda: back.state.standing.sanctions)
    assert (warning.kind, warning.reason) == (WARNING, "Be kind")
    await back.acknowledge_sanction(warning.id)
    await back.wait_until(lambda: not kinds(back))
    history = api.ListSanctionsRequest(player_id=player.player.id)
    assert (await moderator.call(history)).sanctions[0].sanction.acknowledged


async def test_a_forced_nickname_reaches_a_running_game_and_is_locked(join, moderator):
    clients = rude, other = [await join(0, nickname="Rudeword"), await join(1)]
    room_id = await sit_down(clients)
    await play_until(clients, lambda update: update.number > 35)
    await moderator.call(
        api.RenamePlayerRequest(player_id=rude.player.id, reason="Rude", nickname="Polite")
    )

    def name_in(update):
        return update.table.setup.plan.occupants[0].player.nickname

    for client in clients:
        update = await client.wait_for_update(lambda it: name_in(it) == "Polite")
    await mover(clients)[0].move(update.table.prompt.default_move)

    async def history_is_renamed():
        return set(map(name_in, await other.get_history(room_id))) == {"Polite"}

    await eventually(history_is_renamed)
    assert (await rude.say("hello")).player.nickname == rude.player.nickname == "Polite"
    assert (await refusal(rude.renew_guest("Rudeword"))).code == codes.REFUSAL_CODE_NICKNAME_LOCKED
    await moderator.call(api.LiftSanctionRequest(player_id=rude.player.id, kind=RENAME))
    await rude.wait_until(lambda: not kinds(rude))
    assert (await rude.renew_guest("Better")).nickname == "Better"


async def test_an_account_has_its_apps_name_again_when_a_rename_is_lifted(join, moderator):
    account = await join(0, token=app_token(new_id(), name="Appname"))
    await moderator.call(api.RenamePlayerRequest(player_id=account.player.id, reason="Rude"))
    await account.wait_until(lambda: account.player.nickname.startswith("#"))

    async def shown_as():
        return (await account.get_profile()).player.nickname

    assert (await shown_as()).startswith("#")
    await moderator.call(api.LiftSanctionRequest(player_id=account.player.id, kind=RENAME))
    await account.wait_until(lambda: account.player.nickname == "Appname")

    async def is_restored():
        return await shown_as() == "Appname"

    await eventually(is_restored)


async def test_new_guests_at_a_banned_address_can_only_play_with_friends(
    join, moderator, pair_stack
):
    banned, neighbour = await join(0), await join(1)
    await banned.disconnect()
    ban = api.BanPlayerRequest(player_id=banned.player.id, reason="x", address_seconds=7000)
    try:
        await moderator.call(ban)

        async def barred_guest():
            guest = await join(1)
            allowed = await is_allowed(guest.join_queue("travel", 4, humans_only=True))
            await guest.withdraw()
            return not allowed and guest

        guest = await eventually(barred_guest)
        await guest.join_lobby((await neighbour.create_lobby(TRAVEL)).lobby.code)
        refused = await refusal(guest.say("I am back"))
        assert (refused.code, refused.arguments["hours"]) == (
            codes.REFUSAL_CODE_ADDRESS_BANNED,
            "2",
        )
        await neighbour.say("I was here before")
        assert await places_with(pair_stack, ["127.0.0.1"]) <= {"logs"}
    finally:
        await moderator.call(api.LiftSanctionRequest(player_id=banned.player.id, kind=BAN))
    await eventually(lambda: is_allowed(guest.say("Thanks")))


async def test_maintenance_lets_games_go_on_and_starts_none(join, moderator):
    players, host, waiting = [await join(0), await join(1)], await join(0), await join(1)
    room_id = await sit_down(players)
    await host.create_lobby(TRAVEL, [1])
    await waiting.join_queue("travel", 3, humans_only=True)
    try:
        await moderator.call(api.SetNoticeRequest(notice_ko="곧 점검", seconds=600))
        await moderator.call(api.SetMaintenanceRequest(on=True))
        place = await waiting.wait_for_place(lambda it: it.HasField("refusal"))
        assert place.refusal.code == codes.REFUSAL_CODE_MAINTENANCE
        for client in (*players, await join(1)):
            await client.wait_until(lambda it=client: it.state.standing.announcement.maintenance)
            assert client.state.standing.announcement.notice_ko == "곧 점검"
        await play_until(players, lambda update: update.table.round == 2)
        for client in players:
            await client.leave()
        for attempt in (
            host.start_game(),
            waiting.create_lobby(TRAVEL, [1], start=True),
            waiting.join_queue("travel", 2),
            players[0].rematch(room_id),
        ):
            assert (await refusal(attempt)).code == codes.REFUSAL_CODE_MAINTENANCE
    finally:
        await moderator.call(api.SetMaintenanceRequest(on=False))
        await moderator.call(api.SetNoticeRequest())
    await host.wait_until(lambda: not host.state.standing.ByteSize())
    await eventually(lambda: is_allowed(host.start_game()))


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"reason": "\u3164 "}, codes.REFUSAL_CODE_BLANK_TEXT),
        ({"reason": "x" * 301}, codes.REFUSAL_CODE_TOO_LONG),
        ({"seconds": 2**32 - 1}, codes.REFUSAL_CODE_TOO_MANY),
        ({"address_seconds": 31 * 86_400}, codes.REFUSAL_CODE_TOO_MANY),
        ({"report_id": "none"}, codes.REFUSAL_CODE_NO_SUCH_REPORT),
        ({"player_id": "service.announcement"}, codes.REFUSAL_CODE_MALFORMED),
        ({"player_id": "nobody-at-all"}, codes.REFUSAL_CODE_NO_SUCH_PLAYER),
    ],
)
async def test_a_bad_ban_names_its_cause_and_bans_nobody(join, moderator, fields, code):
    player = await join(0)
    request = api.BanPlayerRequest(**{"player_id": player.player.id, "reason": "x"} | fields)
    assert (await refusal(moderator.call(request))).code == code
    await player.get_place()


async def test_a_deleted_account_loses_its_former_guest_keeps_its_mute_and_starts_afresh(
    join, moderator, pair_stack
):
    guest, other, sub = await join(0, nickname="Wolfram"), await join(1), new_id()
    await play_rated_game(other, guest)
    await guest.link_account(token := app_token(sub, name="Xanthippe", iat=int(time.time())))
    account = await join(0, token=token)
    room_id = await begin_rated_game(account, other)
    await other.block_player(account.player.id)
    await moderator.call(api.MutePlayerRequest(player_id=account.player.id, reason="Xanthippe!"))
    assert len((await account.export_own_data()).games) == 2
    await account.delete_own_data()

    async def is_clean():
        return not await places_with(pair_stack, ["Wolfram", "Xanthippe"])

    await eventually(is_clean)
    assert (await refusal(account.get_place())).code == codes.REFUSAL_CODE_BAD_TOKEN
    afresh = await join(1, token=app_token(sub, name="Anew", iat=int(time.time())))
    await other.leave()
    await eventually(lambda: past_game(other, room_id))
    assert not (await afresh.get_profile()).games
    assert [each.reason for each in afresh.state.standing.sanctions] == [""]
    assert [each.id for each in await other.list_blocked()] == [afresh.player.id]
