"""Seats clients at a real table and plays for them."""

import asyncio
import contextlib
import random

from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import BOT_LEVEL_NORMAL, PHASE_RUNNING
from roundtrip.v1.travel_pb2 import TravelMove, TravelTerms

LONG_HOLD_MS = 600_000
ROLL = Move(travel=TravelMove(roll=TravelMove.Plain()))
# On fast time a prompt can run out while its answer is on the way.
TOO_LATE = (
    codes.REFUSAL_CODE_PROMPT_CLOSED,
    codes.REFUSAL_CODE_AWAY,
    codes.REFUSAL_CODE_GAME_ENDED,
)


async def sit_down(clients, bots=0, hold_ms=LONG_HOLD_MS, game="travel"):
    """Starts a game with the clients in seat order, and returns its room's id once all are in."""
    host, *guests = clients
    rules = LobbyRules(game=game, hold_ms=hold_ms)
    lobby = (await host.create_lobby(rules, [BOT_LEVEL_NORMAL] * bots * (not guests))).lobby
    for guest in guests:
        await guest.join_lobby(lobby.code)
    for _ in range(bots if guests else 0):
        await host.add_bot()
    await host.start_game()

    def all_are_in(update):
        connected = sum(seat.connected for seat in update.table.seats)
        return update.room_id == lobby.room_id and connected == len(clients)

    for client in clients:
        await client.wait_for_update(all_are_in)
    return lobby.room_id


async def table_of(connect, stack, humans, **rules):
    clients = [await connect(stack, nickname=f"Player {at + 1}") for at in range(humans)]
    await sit_down(clients, **rules)
    return clients


def offer(receiver, **terms):
    proposal = TravelMove.Offer(receiver=receiver, terms=TravelTerms(**terms))
    return Move(travel=TravelMove(offer=proposal))


def kind_of(choice):
    move = getattr(choice.move, choice.move.WhichOneof("game"))
    return move.WhichOneof("kind")


def choices(update, kind):
    return [choice for choice in update.own.choices if kind_of(choice) == kind]


def events(updates, kind):
    return [
        getattr(event, kind) for each in updates for event in each.events if event.HasField(kind)
    ]


def mover(clients):
    """The client whose prompt is open, and then the others."""
    seat = clients[0].state.update.table.prompt.seat
    return [clients[seat - 1], *clients[: seat - 1], *clients[seat:]]


async def catch_up(clients, number):
    for client in clients:
        await client.wait_for_update(lambda update: update.number >= number)


async def play_until(clients, wanted):
    """Buys and never builds, until a client's own prompt is as wanted. Returns that client."""
    await catch_up(clients, max(client.state.update.number for client in clients))
    while not wanted((client := mover(clients)[0]).state.update):
        update = client.state.update
        assert update.table.phase == PHASE_RUNNING
        buying = choices(update, "buy")
        move = buying[0].move if buying else update.table.prompt.default_move
        await catch_up(clients, await client.move(move))
    return client


async def play_on(client, seed=0, taken=None, pause_s=0):
    """Plays at random to the end. `taken` gathers each acknowledged command's id and update."""
    rng = random.Random(seed)
    while update := await client.next_turn():
        await asyncio.sleep(pause_s)
        answers = [
            each for each in update.own.choices if not each.aside and kind_of(each) != "sell"
        ]
        try:
            number = await client.choose(rng.choice(answers), update)
        except Refused as refused:
            assert refused.code in TOO_LATE, refused
        else:
            if taken is not None:
                taken[client.state.kept[update.room_id].command_ids[-1]] = number
    return client.state.update


@contextlib.asynccontextmanager
async def playing(clients, taken=None, pause_s=0.05):
    """Keeps the clients playing during a block."""
    async with asyncio.TaskGroup() as group:
        tasks = [
            group.create_task(play_on(client, seed, taken, pause_s))
            for seed, client in enumerate(clients)
        ]
        yield
        for task in tasks:
            task.cancel()


async def refusal(attempt):
    """The refusal that an awaitable must end in."""
    try:
        await attempt
    except Refused as refused:
        return refused.refusal
    raise AssertionError("it was not refused")
