"""A deletion while services are down, or are killed."""

from tests.admin.moderation.games import is_allowed
from tests.admin.moderation.test_deletion import LINE, TEXTS, leave_traces
from tests.admin.moderation.test_reports import reports_of
from tests.admin.moderation.traces import places_with
from tests.admin.operators import WITH_ADMIN, Operator
from tests.fixtures.stacks import eventually

from roundtrip.v1.admin_pb2 import GetPlayerRecordRequest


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
