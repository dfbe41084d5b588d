from tests.services.gameplay import catch_up, choices, offer, play_until, table_of

from roundtrip.engine.pages import PAGE_UPDATES
from roundtrip.v1.gateway_pb2 import GetHistoryRequest, GetHistoryResponse
from roundtrip.v1.table_pb2 import PHASE_PAUSED, PHASE_RUNNING


async def test_a_trades_terms_can_be_read_again_by_its_parties_alone(stack, connect):
    clients = proposer, receiver, third = await table_of(connect, stack, 3)
    room_id, spectator = third.state.room_id, await connect(stack)
    await catch_up(clients, await proposer.move(offer(2, give_cash=137), aside=True))
    offered = receiver.state.update
    await catch_up(clients, await receiver.choose(choices(offered, "accept")[0]))
    accepted = receiver.state.update
    live = {update.number: list(update.own.events) for update in (offered, accepted)}
    secrets = [event.SerializeToString() for events in live.values() for event in events]

    async def check():
        for party in (proposer, receiver):
            assert await party.get_own_events(room_id) == live
        assert list(await receiver.get_own_events(room_id, offered.number)) == [accepted.number]
        for other in (third, spectator):
            assert await other.get_own_events(room_id) == {}
            page = await other.call(GetHistoryRequest(room_id=room_id), GetHistoryResponse)
            assert not any(secret in page.SerializeToString() for secret in secrets)
            (public,) = page.updates[accepted.number - 1].events
            assert public.game.travel.dealt.receiver == 2

    assert live[accepted.number][-1].paid.amount == 137
    await check()
    await play_until(clients, lambda update: update.number > PAGE_UPDATES + 1)
    for client in clients:
        await client.leave()
    await check()


async def test_the_clock_ends_a_pause_that_has_run_out(shared_stack, connect):
    (player,) = await table_of(connect, shared_stack(time_scale=1000), 1, bots=1)
    paused = await player.pause()
    await player.wait_for_update(lambda it: it.number > paused and it.table.phase != PHASE_PAUSED)
    before, after = (await player.get_history(player.state.room_id, paused - 1))[:2]
    assert (before.table.phase, after.table.phase) == (PHASE_PAUSED, PHASE_RUNNING)
    assert before.table.time_ms == after.table.time_ms
