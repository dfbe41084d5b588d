"""What must hold after every step of a game that bots play."""

from collections import Counter

from roundtrip.games.game import BANK, Game
from roundtrip.table import step
from roundtrip.table.draft import Draft
from roundtrip.table.timing import has_ended
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import Command, Result

_INTO_THE_FUND = frozenset({"donation", "last_donation"})


class Broken(Exception):
    """An invariant does not hold. The message names it."""


def check_step(game: Game, before: Room, draft: Draft) -> None:
    room = draft.room
    _check_money(game, before, draft)
    _hold(before.time_ms <= room.time_ms <= room.setup.hard_stop_ms, "time runs on to the stop")
    _hold(Room.FromString(room.SerializeToString()) == room, "a stored room reads back equal")
    if has_ended(room):
        _check_result(game, room)
    else:
        _hold(room.prompt.seat in draft.seats_in_play(), "the prompt is for a seat in play")
        _hold(room.prompt.deadline_ms > room.time_ms, "the prompt has time left")


def check_default(game: Game, room: Room) -> None:
    """Raises Refused unless the open prompt's default is legal."""
    command = Command(prompt=room.prompt.id, move=game.prompts[room.prompt.kind].default)
    step.take(game, room, 0, room.prompt.seat, command, by_bot=True)


def check_travel(_before: Room, draft: Draft) -> None:
    state = draft.room.game.travel
    owners = state.owners[:]
    _hold(set(owners) <= {BANK, *draft.seats_in_play()}, "only seats in play own cities")
    pairs = zip(owners, state.levels[:], strict=True)
    _hold(all(owner or not level for owner, level in pairs), "only owned cities are built on")
    _check_debt(draft.room, state.HasField("debt"))


def check_highway(before: Room, draft: Draft) -> None:
    state, earlier = draft.room.game.highway, before.game.highway
    holders = set(state.owners + state.chips)
    _hold(holders <= {BANK, *draft.seats_in_play()}, "only seats in play have deeds and chips")
    if state.chips != earlier.chips:
        changes = zip(earlier.chips, state.chips, state.paid[:], strict=True)
        for old, new, paid in changes:
            _hold(old == new or BANK in (old, new), "a chip never replaces another")
            _hold(new or not paid, "nothing is paid for an empty site")
    fund = earlier.fund
    for event in draft.events:
        paid = event.paid
        fund += paid.amount * ((paid.reason in _INTO_THE_FUND) - (paid.reason == "scholarship"))
    _hold(state.fund == fund >= 0, "the fund is accounted for")
    _check_debt(draft.room, state.HasField("debt"))


def _check_money(game: Game, before: Room, draft: Draft) -> None:
    gains: Counter[int] = Counter()
    for event in draft.events:
        if event.HasField("paid"):
            gains[event.paid.payer] -= event.paid.amount
            gains[event.paid.payee] += event.paid.amount
    earlier, later = (getattr(room.game, game.info.game).players for room in (before, draft.room))
    for seat, (old, new) in enumerate(zip(earlier, later, strict=True), 1):
        _hold(new.cash == old.cash + gains[seat] >= 0, "cash is accounted for")


def _check_debt(room: Room, is_owed: bool) -> None:
    is_asked = room.prompt.kind == "debt" and not has_ended(room)
    _hold(is_owed == is_asked, "a debt stands exactly while its prompt is open")


def _check_result(game: Game, room: Room) -> None:
    result, scores = room.result, game.scores(room.game)
    _hold(len(result.standings) == len(room.seats), "every seat is ranked")
    first = result.standings[0]
    _hold(first.rank == 1 and not room.seats[first.seat - 1].bankruptcy, "a seat in play wins")
    is_best = scores[first.seat - 1] == max(scores)
    _hold(is_best or result.reason == Result.REASON_GOAL, "the richest seat wins")


def _hold(condition: object, invariant: str) -> None:
    if not condition:
        raise Broken(invariant)
