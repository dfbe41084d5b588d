"""Rated games on a real stack."""

from tests.fixtures.stacks import eventually
from tests.services.gameplay import catch_up, mover

from roundtrip.client import has_ended


async def quick_match(*clients):
    """Returns the room's id, and the clients in seat order once all are in."""
    before = clients[0].state.update and clients[0].state.update.room_id
    for client in clients:
        await client.join_queue("travel", len(clients), humans_only=True)

    def all_are_in(update):
        return update.room_id != before and all(seat.connected for seat in update.table.seats)

    room_id = (await clients[0].wait_for_update(all_are_in)).room_id
    for client in clients:
        await client.wait_for_update(lambda it: it.room_id == room_id and all_are_in(it))
    return room_id, sorted(clients, key=lambda client: client.state.update.own.seat)


async def take_defaults(seated, until=has_ended):
    await catch_up(seated, max(client.state.update.number for client in seated))
    while not (until(update := seated[0].state.update) or has_ended(update)):
        await catch_up(seated, await mover(seated)[0].move(update.table.prompt.default_move))


async def past_game(client, room_id):
    async def find():
        games = (await client.get_profile()).games
        return next((each for each in games if each.room_id == room_id), None)

    return await eventually(find)
