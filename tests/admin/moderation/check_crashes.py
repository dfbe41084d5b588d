"""A deletion and a trade's flag while services are down, or are killed."""

import re

from tests.admin.moderation.games import is_allowed
from tests.admin.moderation.test_deletion import LINE, TEXTS, leave_traces
from tests.admin.moderation.test_reports import reports_of
from tests.admin.moderation.traces import places_with
from tests.admin.operators import WITH_ADMIN, Operator
from tests.admin.test_stack import command
from tests.fixtures.stacks import eventually
from tests.page.console_data import UNHURRIED, throw_game

from roundtrip.v1.admin_pb2 import GetGameRecordRequest, GetPlayerRecordRequest
from roundtrip.v1.moderation_pb2 import ListFarmFlagsRequest, VoidGameRequest


async def test_a_deletion_outlasts_crashes_and_the_admin_service_being_down(start_stack, connect):
    stack = start_stack(services=WITH_ADMIN)
    leaver, other, _, running = await leave_traces(stack, connect)
    witness = await connect(stack)
    async with stack.down("admin"):
        await witness.report_player(other.player.id, room_id=running)
        data = await leaver.export_own_data()
        assert data.partial and [each.text for each in data.chat] == [LINE]
        async with stack.down("engine"):
            await leaver.delete_own_data(wait=False)
            await eventually(lambda: "a deletion will be tried again" in stack.logs("matchmaking"))

        async def has_lost_profile():
            return not await is_allowed(other.get_profile(leaver.player.id))

        # The profile goes first, so this is in the middle.
        await eventually(has_lost_profile)
        await stack.kill("matchmaking")
        await leaver.delete_own_data()
        assert "players" in await places_with(stack, TEXTS)

    async def is_clean():
        return not await places_with(stack, TEXTS)

    await eventually(is_clean)
    await reports_of(Operator(stack), other, 2)
    record = await Operator(stack).call(GetPlayerRecordRequest(player_id=leaver.player.id))
    assert record.player.HasField("deleted_at") and record.player.games == 3
    assert await is_clean()


async def test_a_gift_is_flagged_after_a_restart_once_a_bot_runner_is_back(
    start_stack, database_url, connect
):
    stack = start_stack(services=WITH_ADMIN, admin_database=database_url, **UNHURRIED)
    owner, taker = Operator(stack), await connect(stack, nickname="Taker")

    async def has_ended():
        request = GetGameRecordRequest(room_id=room_ids[-1])
        return await is_allowed(owner.call(request)) and (await owner.call(request)).game.ending

    async def flags(count):
        found = (await owner.call(ListFarmFlagsRequest())).trade_flags
        return len(found) == count and (found or True)

    async with stack.down("bots"):
        room_ids = [await throw_game(taker, await connect(stack, nickname="Giver")) for _ in "ab"]
        await eventually(has_ended)
        assert await flags(0)
        await stack.kill("admin")
    await eventually(lambda: is_allowed(flags(0)))

    flag, _ = await eventually(lambda: flags(2), within_s=90)
    assert (flag.giver.player.nickname, flag.taker.player.id) == ("Giver", taker.player.id)
    [given] = [x for x in await taker.get_history(flag.room_id) if x.number == flag.update]
    assert any(each.game.travel.HasField("dealt") for each in given.events)
    listed = await command(stack, "farms", "list")
    assert re.search(rf"{flag.room_id} .* Giver +-\d+% +Taker +\+\d+% +{flag.trades}\n", listed)
    await command(stack, "farms", "dismiss-trade", room_ids[0])
    assert await flags(1)
    await owner.call(VoidGameRequest(room_id=room_ids[1]))
    assert await flags(0)
