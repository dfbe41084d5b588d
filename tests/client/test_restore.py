from tests.client.backups import back_up, restore
from tests.fixtures.stacks import eventually
from tests.services.gameplay import catch_up, mover, sit_down

from roundtrip.v1.table_pb2 import PHASE_RUNNING


async def test_running_clients_go_back_with_a_restored_store(start_stack, connect, tmp_path):
    stack = start_stack()
    clients = [await connect(stack), await connect(stack.web)]
    await sit_down(clients)

    def prompts():
        updates = [each.state.update for each in clients if each.state.connected]
        return [each.table.prompt.id for each in updates if each.table.phase == PHASE_RUNNING]

    async def play():
        client = mover(clients)[0]
        await catch_up(clients, await client.move(client.state.update.table.prompt.default_move))

    backed_up = prompts()
    await back_up(stack, tmp_path / "backup")
    for _ in range(12):
        await eventually(lambda: len(prompts()) == 2)
        await play()
    latest = clients[0].state.update.number

    await restore(stack, tmp_path / "backup")

    await eventually(lambda: prompts() == backed_up)
    assert all(each.state.update.number < latest for each in clients)
    await play()
    assert prompts() != backed_up
