"""Rated games that are over in moments, and what a player may do."""

from tests.fixtures.stacks import eventually

from roundtrip.refusal import Refused


async def begin_rated_game(*clients):
    before = clients[0].state.room_id
    for client in clients:
        await client.join_queue("highway", len(clients), humans_only=True)
    for client in clients:
        await client.wait_for_update(
            lambda it: it.room_id != before and all(seat.connected for seat in it.table.seats)
        )
    return clients[0].state.room_id


async def play_rated_game(loser, winner):
    """The loser leaves first, and so loses points."""
    room_id = await begin_rated_game(loser, winner)
    await loser.leave()
    await winner.leave()
    for client in (loser, winner):
        await eventually(lambda client=client: past_game(client, room_id))
    return room_id


async def past_game(client, room_id):
    return next(
        (each for each in (await client.get_profile()).games if each.room_id == room_id), None
    )


async def is_allowed(attempt):
    try:
        await attempt
    except Refused:
        return False
    return True
