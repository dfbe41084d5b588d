"""What the console's tests show: a made-up month in the index, and real games."""

import itertools
import math
import random
import time

import nats
from tests.fixtures.stacks import eventually
from tests.matchmaking.rated_games import past_game, quick_match
from tests.page.browser_user import catalogue
from tests.page.unhurried import unhurried
from tests.services.gameplay import catch_up, mover

from roundtrip.admin.database import Database
from roundtrip.admin.fields import DAY_MS
from roundtrip.admin.index import index_event, writing_index
from roundtrip.bus.outcomes import Outcomes
from roundtrip.bus.store import Store
from roundtrip.client import has_ended
from roundtrip.ids import new_id
from roundtrip.room_codes import new_code, new_room_id
from roundtrip.v1.admin_pb2 import FindPlayersRequest
from roundtrip.v1.events_pb2 import ServiceEvent
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import BOT_LEVEL_NORMAL, Occupant, Plan, Player, Result

UNHURRIED = {"commands_per_minute": 60_000, "messages_per_minute": 60_000}
"""Settings under which clients may play as fast as they can."""
THROWN_GAMES = 5
"""Enough for their winner to be flagged."""
DAYS = 30
_HOUR_MS = DAY_MS // 24


async def index_a_month(stack):
    """Returns its players, in the order in which they first came."""
    known = []
    database = Database(f"sqlite:///{stack.data_dir.admin_database}")
    for events in _days(random.Random(1), known):
        async with writing_index(database) as connection:
            for event in events:
                await index_event(connection, event)
    await database.close()
    return known


async def rate_games(stack, players, count):
    """Has matchmaking record made-up games of Travel, which fill its leaderboard."""
    rng = random.Random(2)
    standings = [Result.Standing(seat=seat, rank=seat) for seat in (1, 2)]
    async with await nats.connect(stack.nats_url) as connection:
        for _ in range(count):
            occupants = [Occupant(player=each) for each in rng.sample(players, 2)]
            plan, result = (
                Plan(game="travel", occupants=occupants, rated=True),
                {"standings": standings},
            )
            outcome = Outcome(room_id=new_id(), plan=plan, result=result, round=40)
            await Outcomes(Store(connection, 1)).enqueue(outcome)


def _days(rng, known):
    names, now_ms = _nicknames(rng), int(time.time() * 1000)
    for day in range(DAYS):
        start_ms = now_ms - (DAYS - day) * DAY_MS
        crowd = (10 + day / 2) * (1.4 if day % 7 > 4 else 1)
        times = [start_ms + rng.randrange(DAY_MS) for _ in range(100)]
        new = [Player(id=new_id(), nickname=next(names)) for _ in range(rng.randint(4, 9))]
        present = new + rng.sample(known, min(len(known), int(crowd * 0.7)))
        known += new
        events = [ServiceEvent(at_ms=times.pop(), player_seen=each) for each in present]
        events += [_game(rng, present, times.pop()) for _ in range(int(crowd * 0.8))]
        for game in ("travel", "highway"):
            waited = {"game": game, "waits_ms": [int(rng.gammavariate(2, 3500)) for _ in new]}
            events.append(ServiceEvent(at_ms=times.pop(), queue_waited=waited))
        for hour in range(24):
            online = crowd * (0.35 - 0.25 * math.cos(hour / 24 * math.tau)) * rng.uniform(0.8, 1.2)
            count = {"gateway": "past", "players": round(online)}
            events.append(ServiceEvent(at_ms=start_ms + hour * _HOUR_MS, players_online=count))
        yield events


def _nicknames(rng):
    names = [
        " ".join(words)
        for texts in map(catalogue, ("ko", "en"))
        for words in itertools.product(
            texts["nickname.moods"].split(", "), texts["nickname.animals"].split(", ")
        )
    ]
    return itertools.cycle(rng.sample(names, len(names)))


def _game(rng, present, at_ms):
    seats = rng.choice((2, 2, 3, 4))
    people = [Occupant(player=each) for each in rng.sample(present, rng.choice((1, seats, seats)))]
    plan = Plan(
        game=rng.choice(("travel", "travel", "highway")),
        occupants=people + [Occupant(bot=BOT_LEVEL_NORMAL)] * (seats - len(people)),
        rated=len(people) > 1 and rng.random() < 0.6,
    )
    outcome = Outcome(
        room_id=new_room_id(new_code()), plan=plan, everybody_left=rng.random() < 0.12
    )
    outcome.round = rng.randint(12, 40)
    outcome.seats.extend(Outcome.Seat() for _ in range(seats))
    if not outcome.everybody_left:
        outcome.result.reason = rng.choice(
            [Result.REASON_LAST_STANDING] * 4
            + [Result.REASON_LAST_ROUND] * 5
            + [Result.REASON_GOAL]
        )
        for rank, seat in enumerate(rng.sample(range(1, seats + 1), seats), 1):
            outcome.result.standings.add(seat=seat, rank=rank, worth=4000 // rank)
    ended = {"outcome": outcome, "first_seat": 1, "time_ms": rng.randint(400_000, 1_500_000)}
    return ServiceEvent(at_ms=at_ms, game_ended=ended | {"rounds": outcome.round})


async def indexed(owner, client):
    """The id of the client's player, once the admin service knows their name."""

    async def is_named():
        found = await owner.call(FindPlayersRequest(text=client.player.id))
        return found.players and found.players[0].nickname

    await eventually(is_named)
    return client.player.id


async def start_friendly_game(game, host, *guests):
    """Returns the room's id once all are in. The seats are in the clients' order."""
    lobby = (await host.create_lobby(unhurried(game))).lobby
    for guest in guests:
        await guest.join_lobby(lobby.code)
    await host.start_game()
    for client in (host, *guests):
        await client.wait_for_update(
            lambda it: it.room_id == lobby.room_id and all(s.connected for s in it.table.seats)
        )
    return lobby.room_id


async def play_eagerly(seated, moves, buyers=None):
    """The buyers, who are everybody by default, buy what they can. All else is left to defaults."""
    await catch_up(seated, max(client.state.update.number for client in seated))
    for _ in range(moves):
        if has_ended(seated[0].state.update):
            return
        client = mover(seated)[0]
        update = client.state.update
        buys = [
            choice.move
            for choice in update.own.choices
            if client in (buyers or seated)
            and (choice.move.travel.HasField("buy") or choice.move.highway.HasField("buy"))
        ]
        await catch_up(seated, await client.move([*buys, update.table.prompt.default_move][0]))


async def throw_game(winner, loser, lines=()):
    """A rated game in which the loser hands over their cash until they are bankrupt."""
    room_id, seated = await quick_match(winner, loser)
    for speaker, line in zip(itertools.cycle((winner, loser)), lines):
        await speaker.say(line)
    while not has_ended(update := loser.state.update):
        cash = update.game.travel.players[update.own.seat - 1].cash
        if cash and update.table.prompt.kind == "roll":
            offer = {"receiver": winner.state.update.own.seat, "terms": {"give_cash": cash}}
            await catch_up(seated, await loser.move(Move(travel={"offer": offer}), aside=True))
            accept = {"offer": winner.state.update.own.game.travel.offer.id}
            await catch_up(seated, await winner.move(Move(travel={"accept": accept}), aside=True))
        await play_eagerly(seated, 1, buyers=[winner])
    await past_game(winner, room_id)
    return room_id
