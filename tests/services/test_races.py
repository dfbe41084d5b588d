"""Commands that meet a deadline, their own repeat, or each other."""

import asyncio

import pytest
from tests.fixtures.stacks import eventually
from tests.services.connections import replica_of
from tests.services.gameplay import (
    ROLL,
    catch_up,
    choices,
    events,
    mover,
    offer,
    play_until,
    table_of,
)

from roundtrip.bus.room_storage import RoomStorage
from roundtrip.bus.store import Store
from roundtrip.engine.storage import read_record
from roundtrip.mesh.membership import ENGINE, GATEWAY, MATCHMAKING
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.mesh_pb2 import Batch
from roundtrip.v1.room_pb2 import Alarm
from roundtrip.v1.table_pb2 import PHASE_RUNNING, Command
from roundtrip.v1.travel_pb2 import TravelMove

SCALE = 5


class ClockByHand:
    """Sends a room's ticks in a stack that has no clock, so that a test decides their order."""

    def __init__(self, node, nats, client):
        self._node, self._client, self._room_id = node, client, client.state.room_id
        self._storage = RoomStorage(Store(nats, 1))

    async def tick(self, connected=(1, 2), alarm=None):
        epoch = (await self._room()).epoch
        batch = self._node.to_owner(ENGINE, self._room_id)
        batch.timer_events.add(room_id=self._room_id, epoch=epoch, connected=connected, alarm=alarm)

    async def due_alarm(self):
        """The open prompt's, once game time waits at its deadline."""

        async def is_due():
            return not (await self._client.follow(self._room_id)).table.prompt.left_ms

        await eventually(is_due)
        prompt = (await self._room()).prompt
        return Alarm(at_ms=prompt.deadline_ms, prompt=prompt.id, seat=prompt.seat)

    async def _room(self):
        return read_record(self._room_id, (await self._storage.last(self._room_id))[1]).room


@pytest.fixture
async def at_the_deadline(start_stack, connect):
    """A player whose roll is due, the alarm that has not rung yet, and the clock to ring it."""
    stack = start_stack(services=(GATEWAY, MATCHMAKING, ENGINE), time_scale=50)
    clients = host, guest = [await connect(stack) for _ in range(2)]
    await guest.join_lobby((await host.create_lobby(LobbyRules(game="travel"))).lobby.code)
    await host.start_game()
    await host.wait_for_update()
    async with replica_of(stack) as (node, nats):
        clock = ClockByHand(node, nats, host)
        await eventually(lambda: node.membership.names(ENGINE))
        await clock.tick()
        for client in clients:
            await client.wait_for_update(
                lambda it: it.table.phase == PHASE_RUNNING and it.table.seats[0].connected
            )
        yield mover(clients)[0], await clock.due_alarm(), clock


async def check_rolled_once(client, seen, answer):
    history = await client.get_history(seen.room_id, after=seen.number)
    assert len(events(history, "rolled")) == 1
    assert len(events(history, "answered")) == answer.HasField("update")
    assert len(events(history, "timed_out")) == answer.HasField("refusal")
    assert answer.update or answer.refusal.code == codes.REFUSAL_CODE_PROMPT_CLOSED
    assert history[-1].table.prompt.id == seen.table.prompt.id + 1


async def test_a_roll_that_beats_the_alarm_stands_and_the_alarm_takes_no_prompt(at_the_deadline):
    client, alarm, clock = at_the_deadline
    seen = client.state.update

    answer = await client.submit(client.command(Command(move=ROLL), seen))
    await clock.due_alarm()  # The next prompt is due too, and only its own alarm may close it.
    await clock.tick(alarm=alarm)
    await clock.tick(connected=[1])  # Once this shows, the alarm before it has been judged.
    await client.wait_for_update(lambda update: not update.table.seats[1].connected)

    assert answer.update
    await check_rolled_once(client, seen, answer)


async def test_a_roll_that_the_alarm_beats_is_refused_and_answers_no_prompt(at_the_deadline):
    client, alarm, clock = at_the_deadline
    seen = client.state.update

    await clock.tick(alarm=alarm)
    await client.wait_for_update(lambda update: update.table.prompt.id > alarm.prompt)
    answer = await client.submit(client.command(Command(move=ROLL), seen))

    assert answer.refusal.code == codes.REFUSAL_CODE_PROMPT_CLOSED
    await check_rolled_once(client, seen, answer)


async def test_a_roll_that_races_the_real_clock_is_made_once(shared_stack, connect):
    stack = shared_stack(time_scale=SCALE)

    async def race(offset_s):
        client, _ = mover(await table_of(connect, stack, 2))
        seen = await client.follow(client.state.room_id)
        await asyncio.sleep(seen.table.prompt.left_ms / 1000 / SCALE + offset_s)
        answer = await client.submit(client.command(Command(move=ROLL), seen))
        await check_rolled_once(client, seen, answer)

    await asyncio.gather(*(race(offset_ms / 1000) for offset_ms in range(-50, 51, 5)))


async def test_an_alarm_that_comes_twice_sounds_once(shared_stack, connect):
    stack = shared_stack(time_scale=SCALE)
    async with replica_of(stack) as (node, nats):
        clients = await table_of(connect, stack, 2)
        room_id, alarms = clients[0].state.room_id, []

        async def overhear(message):
            ticks = Batch.FromString(message.data).timer_events
            alarms.extend(it for it in ticks if it.room_id == room_id and it.HasField("alarm"))

        await nats.subscribe(
            f"roundtrip.parcel.{node.membership.owner(ENGINE, room_id)}", cb=overhear
        )
        rung = await clients[0].wait_for_update(lambda update: events([update], "timed_out"))
        await catch_up(clients, rung.number)
        await eventually(lambda: alarms)
        heard = len(alarms)
        node.to_owner(ENGINE, room_id).timer_events.append(alarms[0])
        await eventually(lambda: len(alarms) > heard)

        # The repeat reached the engine before this does, and left the prompt open.
        assert await mover(clients)[0].move(rung.table.prompt.default_move) == rung.number + 1


async def test_a_repeated_sale_sells_once_and_gets_its_first_answer(stack, connect):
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
    first, *_ = await table_of(connect, stack, 4)
    forgotten = first.command(Command(move=offer(2, give_cash=1)))
    assert (await first.submit(forgotten)).update
    for receiver in (2, 3, 3, 4):  # A third offer to one player would have to wait.
        await first.choose(choices(first.state.update, "cancel")[0])
        await first.move(offer(receiver, give_cash=1), aside=True)
    await first.choose(choices(first.state.update, "cancel")[0])

    assert (await first.submit(forgotten)).refusal.code == codes.REFUSAL_CODE_COMMAND_TOO_OLD


async def test_an_offer_and_another_players_roll_both_succeed(stack, connect):
    roller, proposer, receiver = mover(await table_of(connect, stack, 3))
    seen = roller.state.update.number

    numbers = await asyncio.gather(
        roller.move(ROLL),
        proposer.move(offer(receiver.state.update.own.seat, give_cash=10), aside=True),
    )

    assert sorted(numbers) == [seen + 1, seen + 2]
    await catch_up([receiver], seen + 2)
    assert receiver.state.update.own.game.travel.offer.terms.give_cash == 10
