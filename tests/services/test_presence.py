import asyncio
import time

from tests.fixtures.stacks import eventually
from tests.services.connections import RawSocket, TcpProxy
from tests.services.gameplay import ROLL, catch_up, events, mover, sit_down, table_of

from roundtrip.v1.table_pb2 import PHASE_CLOSED, PHASE_PAUSED


async def test_closing_a_half_open_connection_leaves_the_new_one_seated(stack, connect):
    async with TcpProxy(stack.gateways[0]) as proxy:
        old, other = await connect([proxy.address]), await connect(stack)
        room_id = await sit_down([old, other])
        proxy.is_dead = True
        new = await connect(stack, token=old.token)
        assert (await new.wait_for_update()).own.seat == 1
        connections = stack.metric("gateway", "roundtrip_connections")
    await eventually(lambda: stack.metric("gateway", "roundtrip_connections") < connections)

    await mover([new, other])[0].move(ROLL)

    assert events(await new.get_history(room_id), "disconnected") == []


async def test_ten_fast_refreshes_end_in_the_same_seat_and_connected(stack, connect):
    player, other = await table_of(connect, stack, 2)
    await player.disconnect()
    for _ in range(10):
        socket = await RawSocket.open(stack.web)
        socket.hello(player.token)
        assert (await socket.next("update")).own.seat == 1
        socket.close()
    last = await connect(stack, token=player.token)
    await last.wait_for_update()

    await catch_up([last, other], await mover([last, other])[0].move(ROLL))
    await other.wait_for_update(lambda update: update.table.seats[0].connected)
    await asyncio.sleep(1)  # Two beats, in which any late report would have come.

    assert (await other.follow(other.state.room_id)).table.seats[0].connected
    assert last.state.update.own.seat == 1


async def test_a_silent_client_is_disconnected_and_its_room_later_gone(shared_stack, connect):
    stack = shared_stack(time_scale=20)

    async def go_silent(proxy, room_id):
        spectator = await connect(stack, room_id=room_id)
        await spectator.wait_for_update(lambda update: update.table.seats[0].connected)
        proxy.is_dead, began = True, time.monotonic()
        paused = await spectator.wait_for_update(lambda update: update.table.phase == PHASE_PAUSED)
        assert time.monotonic() - began < 10
        assert not paused.table.seats[0].connected
        await spectator.wait_for_update(lambda update: update.table.phase == PHASE_CLOSED)

    async def over_grpc():
        async with TcpProxy(stack.gateways[0]) as proxy:
            phone = await connect([proxy.address])
            await go_silent(proxy, await sit_down([phone], bots=1, hold_ms=60_000))

    async def over_websocket():
        async with TcpProxy(stack.web) as proxy:
            player, phone = await connect(stack), await RawSocket.open(proxy.address)
            phone.hello(player.token)
            room_id = await sit_down([player], bots=1, hold_ms=60_000)
            await phone.next("update")
            await player.disconnect()
            await go_silent(proxy, room_id)
            await eventually(lambda: _is_free(player))

    await asyncio.gather(over_grpc(), over_websocket())


async def _is_free(player):
    return not (await player.get_place()).HasField("room")
