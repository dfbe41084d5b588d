"""What must hold after every step of a game that bots play."""

from itertools import compress
from operator import ne, not_

from roundtrip.games.game import BANK, Game
from roundtrip.table import step
from roundtrip.table.timing import has_ended
from roundtrip.table.transition import Transition
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import Command, Event, Result

_TO_FUND = {"donation": 1, "last_donation": 1, "scholarship": -1}


class InvariantError(Exception):
    """An invariant does not hold. The message names it."""


def check_step(game: Game, before: Room, transition: Transition) -> None:
    room = transition.room
    _check_money(game, before, transition)
    _require(before.time_ms <= room.time_ms <= room.setup.hard_stop_ms, "time runs on to the stop")
    _require(Room.FromString(room.SerializeToString()) == room, "a stored room reads back equal")
    if has_ended(room):
        _check_result(game, room)
    else:
        _require(room.prompt.seat in transition.seats_in_play(), "the prompt is for a seat in play")
        _require(room.prompt.deadline_ms > room.time_ms, "the prompt has time left")


def check_default(game: Game, room: Room) -> None:
    """Raises Refused unless the open prompt's default is legal."""
    command = Command(prompt=room.prompt.id, move=game.prompts[room.prompt.kind].default)
    step.apply_command(game, room, 0, room.prompt.seat, command, by_bot=True)


def check_travel(_before: Room, transition: Transition) -> None:
    state = transition.room.game.travel
    owners = state.owners[:]
    _require(set(owners) <= {BANK, *transition.seats_in_play()}, "only seats in play own cities")
    pairs = zip(owners, state.levels[:], strict=True)
    _require(all(owner or not level for owner, level in pairs), "only owned cities are built on")
    _check_debt(transition.room, state.HasField("debt"))


def check_highway(before: Room, transition: Transition) -> None:
    state, earlier = transition.room.game.highway, before.game.highway
    held = set(state.owners + state.chips)
    _require(held <= {BANK, *transition.seats_in_play()}, "only seats in play have deeds and chips")
    if state.chips != earlier.chips:
        changed = sum(map(ne, earlier.chips, state.chips))
        filled = earlier.chips.count(BANK) - state.chips.count(BANK)
        _require(changed == abs(filled), "a chip never replaces another")
        paid_for_gaps = compress(state.paid[:], map(not_, state.chips))
        _require(not any(paid_for_gaps), "nothing is paid for an empty site")
    fund = earlier.fund + sum(
        paid.amount * _TO_FUND.get(paid.reason, 0) for paid in _paid(transition)
    )
    _require(state.fund == fund >= 0, "the fund is accounted for")
    _check_debt(transition.room, state.HasField("debt"))


def _check_money(game: Game, before: Room, transition: Transition) -> None:
    gains = [0] * (len(before.seats) + 1)
    for paid in _paid(transition):
        gains[paid.payer] -= paid.amount
        gains[paid.payee] += paid.amount
    earlier = getattr(before.game, game.info.game).players[:]
    later = getattr(transition.room.game, game.info.game).players[:]
    for seat, (old, new) in enumerate(zip(earlier, later, strict=True), 1):
        _require(new.cash == old.cash + gains[seat] >= 0, "cash is accounted for")


def _check_debt(room: Room, is_owed: bool) -> None:
    is_asked = room.prompt.kind == "debt" and not has_ended(room)
    _require(is_owed == is_asked, "a debt stands exactly while its prompt is open")


def _check_result(game: Game, room: Room) -> None:
    result, scores = room.result, game.scores(room.game)
    _require(len(result.standings) == len(room.seats), "every seat is ranked")
    first = result.standings[0]
    _require(first.rank == 1 and not room.seats[first.seat - 1].bankruptcy, "a seat in play wins")
    is_best = scores[first.seat - 1] == max(scores)
    _require(is_best or result.reason == Result.REASON_GOAL, "the richest seat wins")


def _paid(transition: Transition) -> list[Event.Paid]:
    return [event.paid for event in transition.events if event.HasField("paid")]


def _require(condition: object, invariant: str) -> None:
    if not condition:
        raise InvariantError(invariant)
