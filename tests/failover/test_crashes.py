import signal

from tests.fixtures.stacks import eventually
from tests.services.gameplay import events, playing, table_of

from roundtrip.mesh.membership import SERVICES


async def test_killing_each_service_in_turn_loses_no_acknowledged_move(start_stack, connect):
    stack = start_stack(time_scale=5)
    clients = await table_of(connect, stack, 3, bots=1)
    taken = {}

    async def moves_again():
        goal = len(taken) + 8
        await eventually(lambda: len(taken) >= goal)

    async with playing(clients, taken):
        await moves_again()
        for service in (*SERVICES, "nats"):
            await stack.kill(service, number=signal.SIGKILL)
            await moves_again()

    history = await clients[0].get_history(clients[0].state.room_id)
    stored = [
        (event.answered.command_id, update.number)
        for update in history
        for event in update.events
        if event.HasField("answered")
    ]
    assert len(stored) == len(dict(stored))
    assert taken.items() <= dict(stored).items()
    assert [each for each in events(history, "timed_out") if each.seat != 4] == []
