"""A player who is alone with bots: the pause (A9) and the longer hold (A2)."""

import pytest

from roundtrip.games.registry import GAMES, load_game
from roundtrip.refusal import Refused
from roundtrip.table import step
from roundtrip.table.outcome import outcome
from roundtrip.table.pause import MAX_PAUSE_MS
from roundtrip.table.rng import SEEDED
from roundtrip.table.setup import new_room
from roundtrip.table.views import own_part
from roundtrip.tools.script.harness import Harness
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.table_pb2 import (
    BOT_LEVEL_EASY,
    PHASE_CLOSED,
    PHASE_PAUSED,
    PHASE_RUNNING,
    Command,
    Plan,
)

MINUTE_MS = 60_000
PAUSE, UNPAUSE, RESUME, LEAVE = (
    Command(**{kind: {}}) for kind in ("pause", "unpause", "resume", "leave")
)


def start(name="travel", humans=1, hold_ms=0):
    game = load_game(name)
    players = [{"player": {"id": f"P{seat}"}} for seat in range(1, humans + 1)]
    plan = Plan(occupants=[*players, {"bot": BOT_LEVEL_EASY}], hold_ms=hold_ms)
    return Harness(game, new_room(game, "room", plan, bytes(32)), SEEDED)


def refusal(table, seat, command):
    with pytest.raises(Refused) as refused:
        table.command(seat, command)
    return refused.value.code


@pytest.mark.parametrize("name", GAMES)
def test_a_pause_stops_time_and_moves_and_outlasts_a_reconnection(name):
    table = start(name)
    table.wait(5_000)
    before = table.view().table
    for _ in range(2):
        table.command(1, PAUSE)
    table.wait(MINUTE_MS)
    table.set_connected(1, False)
    table.wait(MINUTE_MS)
    table.set_connected(1, True)
    table.room = step.recover(table.game, table.room).room

    paused = table.view().table
    assert (paused.phase, paused.pause_left_ms) == (PHASE_PAUSED, MAX_PAUSE_MS - 2 * MINUTE_MS)
    for _ in range(2):
        table.command(1, UNPAUSE)
    assert table.view().table == before


def paused_at_turn_of(seat, name):
    table = start(name)
    while table.room.prompt.seat != seat:
        table.wait(table.view().table.prompt.left_ms)
    table.command(1, PAUSE)
    table.wait(MINUTE_MS)
    prompt = table.view().table.prompt
    return table, Command(prompt=prompt.id, move=prompt.default_move)


@pytest.mark.parametrize("name", GAMES)
def test_the_players_move_ends_a_pause(name):
    table, move = paused_at_turn_of(1, name)
    assert move.move in [choice.move for choice in own_part(table.game, table.room, 1).choices]
    room = step.apply_command(table.game, table.room, 0, 1, move).room
    assert (room.phase, room.time_ms) == (PHASE_RUNNING, table.room.time_ms)
    assert room.prompt.id > move.prompt
    assert not room.pause_ends_ms


@pytest.mark.parametrize("name", GAMES)
def test_no_bot_moves_in_a_pause_and_resume_ends_it(name):
    table, move = paused_at_turn_of(2, name)
    assert not own_part(table.game, table.room, 2, for_bot=True).choices
    with pytest.raises(Refused) as refused:
        step.apply_command(table.game, table.room, 0, 2, move, by_bot=True)
    assert refused.value.code == codes.REFUSAL_CODE_GAME_PAUSED
    assert refusal(table, 1, move) == codes.REFUSAL_CODE_NOT_YOUR_TURN
    assert table.room.phase == PHASE_PAUSED
    table.command(1, RESUME)
    assert table.room.phase == PHASE_RUNNING
    assert refusal(table, 1, RESUME) == codes.REFUSAL_CODE_NOT_AWAY


def test_all_of_a_games_pauses_share_one_limit():
    table = start()
    table.command(1, PAUSE)
    table.wait(MAX_PAUSE_MS - MINUTE_MS)
    table.command(1, UNPAUSE)
    table.command(1, PAUSE)
    table.wait(MINUTE_MS - 1)
    assert table.room.phase == PHASE_PAUSED
    table.wait(1)
    assert table.room.phase == PHASE_RUNNING
    assert refusal(table, 1, PAUSE) == codes.REFUSAL_CODE_PAUSE_USED_UP


def test_a_pause_that_runs_out_in_an_absence_leaves_the_game_waiting():
    table = start()
    table.command(1, PAUSE)
    table.wait(MAX_PAUSE_MS - MINUTE_MS)
    table.set_connected(1, False)
    table.wait(2 * MINUTE_MS)
    assert (table.room.phase, table.view().table.pause_left_ms) == (PHASE_PAUSED, 0)
    table.set_connected(1, True)
    assert table.room.phase == PHASE_RUNNING


def test_nobody_pauses_another_person():
    table = start(humans=2)
    table.set_connected(2, False)
    assert refusal(table, 1, PAUSE) == codes.REFUSAL_CODE_NOT_ALONE_WITH_BOTS
    table.wait(MINUTE_MS)
    table.command(1, PAUSE)
    table.command(1, LEAVE)
    assert table.room.phase == PHASE_CLOSED


@pytest.mark.parametrize(("asked_ms", "held_ms"), [(0, 30 * MINUTE_MS), (MINUTE_MS, MINUTE_MS)])
def test_the_seat_is_held_for_half_an_hour_unless_the_plan_says_otherwise(asked_ms, held_ms):
    table = start(hold_ms=asked_ms)
    table.set_connected(1, False)
    table.wait(held_ms - 1)
    assert table.room.phase == PHASE_PAUSED
    table.wait(1)
    assert table.room.phase == PHASE_CLOSED


@pytest.mark.parametrize("is_bankrupt", [False, True])
def test_a_seat_counts_as_lost_only_if_it_was_still_in_play(is_bankrupt):
    table = start(humans=2)
    waiting = 2 if table.room.prompt.seat == 1 else 1
    table.room.seats[waiting - 1].bankruptcy = int(is_bankrupt)
    table.command(waiting, LEAVE)
    assert table.view().table.seats[waiting - 1].retired == is_bankrupt
    assert outcome(table.room).lost_seats == ([] if is_bankrupt else [waiting])
