"""Commands that meet a deadline, their own repeat, or each other."""

import asyncio

from tests.fixtures.stacks import eventually
from tests.services.tables import (
    ROLL,
    catch_up,
    choices,
    events,
    mover,
    offer,
    play_until,
    table_of,
)
from tests.services.wires import replica_of

from roundtrip.mesh.roster import ENGINE
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.mesh_pb2 import Parcel
from roundtrip.v1.table_pb2 import Command
from roundtrip.v1.travel_pb2 import TravelMove

SCALE = 5


async def test_k1_a_roll_at_the_deadline_is_made_once(shared_stack, connect):
    stack = shared_stack(time_scale=SCALE)

    async def race(offset_s):
        client, _ = mover(await table_of(connect, stack, 2))
        seen = await client.follow(client.state.room_id)
        await asyncio.sleep(seen.table.prompt.left_ms / 1000 / SCALE + offset_s)
        answer = await client.submit(client.command(Command(move=ROLL), seen))
        history = await client.get_history(seen.room_id, after=seen.number)
        assert len(events(history, "rolled")) == 1
        assert len(events(history, "answered")) == answer.HasField("update")
        assert len(events(history, "timed_out")) == answer.HasField("refusal")
        assert answer.update or answer.refusal.code == codes.REFUSAL_CODE_PROMPT_CLOSED
        assert history[-1].table.prompt.id == seen.table.prompt.id + 1

    await asyncio.gather(*(race(offset_ms / 1000) for offset_ms in range(-50, 51, 5)))


async def test_k1_an_alarm_that_comes_twice_sounds_once(shared_stack, connect):
    stack = shared_stack(time_scale=SCALE)
    async with replica_of(stack) as (node, nats):
        clients = await table_of(connect, stack, 2)
        room_id, alarms = clients[0].state.room_id, []

        async def overhear(message):
            ticks = Parcel.FromString(message.data).ticks
            alarms.extend(it for it in ticks if it.room_id == room_id and it.HasField("alarm"))

        await nats.subscribe(f"roundtrip.parcel.{node.roster.owner(ENGINE, room_id)}", cb=overhear)
        rung = await clients[0].wait_for_update(lambda update: events([update], "timed_out"))
        await catch_up(clients, rung.number)
        await eventually(lambda: alarms)
        heard = len(alarms)
        node.to_owner(ENGINE, room_id).ticks.append(alarms[0])
        await eventually(lambda: len(alarms) > heard)

        # The repeat reached the engine before this does, and left the prompt open.
        assert await mover(clients)[0].move(rung.table.prompt.default_move) == rung.number + 1


async def test_k2_a_repeated_sale_sells_once_and_gets_its_first_answer(stack, connect):
    clients = await table_of(connect, stack, 2)
    seller = await play_until(clients, lambda update: choices(update, "build"))
    hotel = max(choices(seller.state.update, "build"), key=lambda it: it.move.travel.build.level)
    square, level = hotel.move.travel.build.square, hotel.move.travel.build.level
    seat = seller.state.update.own.seat
    await catch_up(clients, await seller.choose(hotel))
    await play_until(clients, lambda update: update.own.seat == seat and choices(update, "sell"))
    sale = Move(travel=TravelMove(sell=TravelMove.City(square=square)))
    command = seller.command(Command(move=sale))

    answers = [await seller.submit(command), await seller.submit(command)]
    await seller.disconnect()
    await seller.connect()
    answers.append(await seller.submit(command))

    assert answers[0].update
    assert answers == [answers[0]] * 3
    cities = (await seller.follow(command.room_id)).game.travel.cities
    assert [city.level for city in cities if city.square == square] == [level - 1]


async def test_a_repeat_gets_its_first_refusal_even_when_it_could_now_be_taken(stack, connect):
    first, second = await table_of(connect, stack, 2)
    await first.move(offer(2, give_cash=1), aside=True)
    command = first.command(Command(move=offer(2, give_cash=2)))
    refused = await first.submit(command)
    await catch_up([second], first.state.update.number)
    await second.choose(choices(second.state.update, "decline")[0])

    assert refused.refusal.code == codes.REFUSAL_CODE_ALREADY_TRADING
    assert await first.submit(command) == refused


async def test_a_command_older_than_the_rooms_memory_is_refused(stack, connect):
    first, _ = await table_of(connect, stack, 2)
    forgotten = first.command(Command(move=offer(2, give_cash=1)))
    assert (await first.submit(forgotten)).update
    for _ in range(4):
        await first.choose(choices(first.state.update, "cancel")[0])
        await first.move(offer(2, give_cash=1), aside=True)
    await first.choose(choices(first.state.update, "cancel")[0])

    assert (await first.submit(forgotten)).refusal.code == codes.REFUSAL_CODE_COMMAND_TOO_OLD


async def test_k3_an_offer_and_another_players_roll_both_succeed(stack, connect):
    roller, proposer, receiver = mover(await table_of(connect, stack, 3))
    seen = roller.state.update.number

    numbers = await asyncio.gather(
        roller.move(ROLL),
        proposer.move(offer(receiver.state.update.own.seat, give_cash=10), aside=True),
    )

    assert sorted(numbers) == [seen + 1, seen + 2]
    await catch_up([receiver], seen + 2)
    assert receiver.state.update.own.game.travel.offer.terms.give_cash == 10
