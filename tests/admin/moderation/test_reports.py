"""From a player's report to the moderators' queue, and voiding, on both databases."""

import asyncio

from tests.admin.moderation.games import past_game, play_rated_game
from tests.fixtures.stacks import eventually
from tests.services.gameplay import refusal, sit_down

from roundtrip.v1 import moderation_pb2 as api
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.admin_pb2 import FindGamesRequest, ListAuditEntriesRequest, ListLiveRoomsRequest
from roundtrip.v1.conduct_pb2 import REPORT_REASON_NAME
from roundtrip.v1.gateway_pb2 import PlayRequest, Say
from roundtrip.v1.matchmaking_pb2 import NO_CHANGE_VOIDED, LobbyRules


async def reports_of(operator, client, count):
    async def look():
        found = await operator.call(
            api.ListReportsRequest(state="open", player_id=client.player.id)
        )
        return len(found.reports) == count and list(found.reports)

    return await eventually(look)


async def test_a_report_keeps_the_chat_for_those_who_were_there(admin_stack, owner, connect):
    abuser, victim, outsider = [await connect(admin_stack, nickname=x) for x in ("Ab", "Vi", "Ou")]
    room_id = await sit_down([abuser, victim])
    await victim.say("good luck")
    line = await abuser.say("<img src=x> you are awful")
    about = {"room_id": room_id, "line_id": line.say.id}
    for _ in range(2):
        await victim.report_player(abuser.player.id, comment=" 너무\n해요 ", **about)
    await outsider.report_player(abuser.player.id, REPORT_REASON_NAME, **about)
    await abuser.renew_guest("Innocent")

    first, second = await reports_of(owner, abuser, 2)
    assert (first.reporter.id, first.room_id, first.reporters) == (victim.player.id, room_id, 2)
    report = await owner.call(api.GetReportRequest(report_id=first.id))
    assert [each.line.say.text for each in report.lines] == ["good luck", line.say.text]
    assert (report.line_id, report.nickname, report.comment) == (line.say.id, "Ab", "너무 해요")
    assert report.update_number >= 2
    report = await owner.call(api.GetReportRequest(report_id=second.id))
    assert not (report.lines or report.line_id)

    await owner.call(
        api.MutePlayerRequest(player_id=abuser.player.id, reason="x", report_id=first.id)
    )
    dismissed = await owner.call(api.ResolveReportRequest(report_id=second.id, state="dismissed"))
    assert dismissed.report.resolved_by == "owner"
    listing = api.ListReportsRequest(player_id=abuser.player.id, limit=1)
    page = await owner.call(listing)
    listing.after = page.next
    assert [x.state for x in (*page.reports, *(await owner.call(listing)).reports)] == [
        "dismissed",
        "upheld",
    ]
    reads = await owner.call(ListAuditEntriesRequest(method="GetReport"))
    assert any(first.id in entry.request for entry in reads.entries)


async def test_a_second_text_under_one_id_is_in_the_report(admin_stack, owner, connect):
    abuser, victim = await connect(admin_stack), await connect(admin_stack)
    room_id = await sit_down([abuser, victim])
    say_id = (await abuser.say("hi")).say.id
    for text in ("hi", "you are awful"):
        abuser._stream.flush(PlayRequest(say=Say(id=say_id, text=text)))
    await abuser.say("bye")
    await victim.report_player(abuser.player.id, room_id=room_id, line_id=say_id)

    [filed] = await reports_of(owner, abuser, 1)
    lines = (await owner.call(api.GetReportRequest(report_id=filed.id))).lines
    assert [x.line.say.text for x in lines if x.line.say.id == say_id] == ["hi", "you are awful"]


async def test_a_viewer_is_not_given_the_way_into_a_lobby(admin_stack, owner, connect):
    host, viewer = await connect(admin_stack), await owner.colleague("onlooker", "viewer")
    lobby = (await host.create_lobby(LobbyRules(game="travel"))).lobby
    for operator, expected in ((owner, (lobby.code, lobby.room_id)), (viewer, ("", ""))):
        [room] = (await operator.call(ListLiveRoomsRequest(text=host.player.id))).rooms
        assert (room.code, room.room_id) == expected
    assert not (await viewer.call(ListLiveRoomsRequest(text=lobby.code))).rooms


async def test_a_lobby_can_be_reported_and_bad_or_many_reports_cannot(admin_stack, owner, connect):
    host, guest = await connect(admin_stack, nickname="Host"), await connect(admin_stack)
    lobby = (await host.create_lobby(LobbyRules(game="travel"))).lobby
    await guest.join_lobby(lobby.code)
    for player_id, fields, code in (
        (guest.player.id, {}, codes.REFUSAL_CODE_MALFORMED),
        (host.player.id, {"reason": 99}, codes.REFUSAL_CODE_MALFORMED),
        (host.player.id, {"room_id": "roundtrip.>"}, codes.REFUSAL_CODE_MALFORMED),
        (host.player.id, {"line_id": "without-a-room"}, codes.REFUSAL_CODE_MALFORMED),
        (host.player.id, {"comment": "x" * 301}, codes.REFUSAL_CODE_TOO_LONG),
        ("nobody-at-all", {"room_id": lobby.room_id}, codes.REFUSAL_CODE_NO_SUCH_PLAYER),
    ):
        assert (await refusal(guest.report_player(player_id, **fields))).code == code
    for number in range(9):
        await guest.report_player(host.player.id, room_id=lobby.room_id, comment=str(number))
    refused = await refusal(guest.report_player(host.player.id, room_id=lobby.room_id))
    assert refused.arguments["limit"] == "reports_per_player_per_hour"
    assert {x.reported.nickname for x in await reports_of(owner, host, 9)} == {"Host"}


async def test_a_void_returns_points_once_and_a_line_stays_removed(admin_stack, owner, connect):
    loser, winner = await connect(admin_stack), await connect(admin_stack)
    room_id = await play_rated_game(loser, winner)
    lost = -(await past_game(loser, room_id)).points_gained
    assert lost > 0

    async def is_indexed():
        found = (await owner.call(FindGamesRequest(code=room_id))).games
        return found and found[0].ending

    await eventually(is_indexed)
    void = api.VoidGameRequest(room_id=room_id, reason="Arranged")
    for answer in (
        *await asyncio.gather(owner.call(void), owner.call(void)),
        await owner.call(void),
    ):
        assert {x.player.id: x.points for x in answer.game.changes}[loser.player.id] == lost
    assert (await loser.get_profile()).ratings[0].points == 1000
    past = await past_game(loser, room_id)
    assert (past.points_gained, past.no_change) == (0, NO_CHANGE_VOIDED)

    async def listed():
        return {x.player.id: x.rating.points for x in await winner.get_leaderboard("highway")}

    assert (await listed())[loser.player.id] == 1000
    line = {"player_id": winner.player.id, "game": "highway"}
    await owner.call(api.RemoveLeaderboardLineRequest(**line))
    await play_rated_game(winner, await connect(admin_stack))
    assert winner.player.id not in await listed()
    lines = await owner.call(api.ListLeaderboardLinesRequest(game="highway"))
    assert winner.player.id in [each.id for each in lines.removed]
    await owner.call(api.RestoreLeaderboardLineRequest(**line))
    assert winner.player.id in await listed()
