import asyncio

from tests.cli.commands import run
from tests.fixtures.crossroads import eager_move
from tests.services.gameplay import events, play_on

from roundtrip.client import has_ended
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import BOT_LEVEL_NORMAL, Result


async def play_to_the_end(stack, connect, victory, host_move, guest_move):
    host, guest = await connect(stack), await connect(stack)
    place = await host.create_lobby(LobbyRules(game="highway", options={"victory": victory}))
    await guest.join_lobby(place.lobby.code)
    await host.start_game()

    async def play(client, move):
        while update := await client.next_turn():
            await client.move(move(update), update)
        return await client.wait_for_update(has_ended)

    ending, other = await asyncio.gather(play(host, host_move), play(guest, guest_move))
    assert ending.table.result == other.table.result
    return ending


async def test_five_complete_routes_win(crossroads, connect):
    def move(update):
        return eager_move(update, most_chips=2)

    ending = await play_to_the_end(crossroads, connect, "five-routes", move, move)

    winner, loser = ending.table.result.standings
    assert ending.table.result.reason == Result.REASON_GOAL
    assert ending.game.highway.complete_routes[winner.seat - 1] >= 5
    assert (winner.rank, loser.rank, loser.margin) == (1, 2, Result.MARGIN_GOAL)


async def test_the_last_player_standing_wins(crossroads, connect):
    ending = await play_to_the_end(
        crossroads,
        connect,
        "last-standing",
        lambda update: eager_move(update, most_chips=3),
        lambda update: update.table.prompt.default_move,
    )

    assert ending.table.result.reason == Result.REASON_LAST_STANDING
    assert [seat.bankrupt for seat in ending.table.seats] == [False, True]
    assert [standing.seat for standing in ending.table.result.standings] == [1, 2]


async def test_the_richest_wins_when_time_is_up(fast_stack, connect):
    human = await connect(fast_stack)
    rules = LobbyRules(game="highway", options={"minutes": "10"})
    await human.create_lobby(rules, [BOT_LEVEL_NORMAL] * 3)
    await human.start_game()

    ending = await play_on(human)

    result = ending.table.result
    assert result.reason in (Result.REASON_LAST_ROUND, Result.REASON_HARD_STOP)
    assert 600_000 <= ending.table.time_ms <= 900_000
    assert result.standings[0].worth == max(seat.worth for seat in ending.table.seats)
    history = await human.get_history(ending.room_id)
    builders = {event.highway.built.seat for event in events(history, "game")}
    assert builders & {2, 3, 4}  # A default never builds.


def test_the_terminal_plays_highway_to_its_result(fast_stack):
    game = ("--game", "highway", "--option", "minutes=10", "--option", "salary=claim")
    ended = run("play", "--server", fast_stack.grpc, *game, "--bots", 3, "--auto")

    assert (ended.returncode, ended.stderr) == (0, "")
    assert " built at " in ended.stdout
    assert ended.stdout.count(": net worth ₩") == 4
