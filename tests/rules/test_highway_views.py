"""A client knows no rules, so every figure that Highway shows must be what then happens."""

from collections import Counter

import pytest
from tests.rules.random_play import RandomPlay, choices_of

from roundtrip.games.registry import load_game
from roundtrip.table import step, views
from roundtrip.v1.table_pb2 import CONTROL_HUMAN, PHASE_OVER, Command, Result

GAME = load_game("highway")
BOARD = GAME.board.data.highway
SITES = [site.id for site in BOARD.sites]


@pytest.fixture(scope="module")
def steps():
    options = {"victory": "five-routes", "salary": "claim"}
    *ordinary, rich = (RandomPlay(GAME, 2, options, seed) for seed in (0, 1, 2, 3))
    for player in rich.room.game.highway.players:
        player.cash = 100_000
    return [taken for play in (*ordinary, rich) for taken in play]


def view_of(room):
    return views.public_update(GAME, room).game.highway


def tried(steps, *kinds):
    """Each listed choice of these kinds, with the view before it and the step that it makes."""
    for room in (taken.transition.room for taken in steps):
        seat = room.prompt.seat
        by_bot = room.seats[seat - 1].control != CONTROL_HUMAN
        for choice in choices_of(GAME, room, seat):
            kind = choice.move.highway.WhichOneof("kind")
            if kind in kinds and (by_bot or room.seats[seat - 1].connected):
                command = Command(prompt=room.prompt.id, move=choice.move)
                transition = step.apply_command(GAME, room, 0, seat, command, by_bot=by_bot)
                yield seat, choice, view_of(room), transition


def changed_sites(before, after):
    pairs = zip(SITES, before.chips, after.chips, strict=True)
    return {site for site, old, new in pairs if old != new}


def paid(transition, *reasons):
    return sum(event.paid.amount for event in transition.events if event.paid.reason in reasons)


def test_buying_and_building_do_as_previewed(steps):
    seen = Counter()
    for seat, choice, before, transition in tried(steps, "buy", "build", "place"):
        preview, after = choice.preview.highway, view_of(transition.room)
        tolls = {each.square: each.toll for each in preview.raised}
        if site := choice.move.highway.place.site:
            assert changed_sites(before, after) == {site}
        else:
            square = before.players[seat - 1].square
            tolls[square] = preview.toll
            assert changed_sites(before, after) == set(preview.sites)
            assert after.chip_counts[square] == preview.chip_count
        assert tolls == {at: new for at, new in enumerate(after.tolls) if new != before.tolls[at]}
        assert paid(transition, "deed", "building") == choice.cost
        result = transition.room.result
        is_won = transition.room.phase == PHASE_OVER and result.reason == Result.REASON_GOAL
        assert preview.winner == (result.standings[0].seat if is_won else 0)
        seen.update(raised=bool(preview.raised), wins=is_won)
    assert seen["raised"] and seen["wins"]


def test_a_sale_does_as_previewed_and_each_kept_chip_forgoes_its_price(steps):
    keeping = whole = 0
    for _, choice, before, transition in tried(steps, "sell"):
        preview, sale = choice.preview.highway, choice.move.highway.sell
        assert changed_sites(before, view_of(transition.room)) == set(preview.sites)
        assert paid(transition, "sale") == choice.proceeds
        if sale.keep:
            keeping += 1
            assert choice.proceeds + sum(each.forgone for each in preview.keepable) == whole
        whole = choice.proceeds
    assert keeping


def test_the_fund_holds_what_was_donated_and_not_yet_taken(steps):
    for taken in steps:
        change = paid(taken.transition, "donation", "last_donation") - paid(
            taken.transition, "scholarship"
        )
        assert view_of(taken.transition.room).fund == view_of(taken.before).fund + change


def test_tolls_and_progress_follow_from_the_map(steps):
    for taken in steps[::10]:
        view = view_of(taken.transition.room)
        complete = Counter()
        for index, route in enumerate(BOARD.routes):
            chips = [view.chips[SITES.index(site)] for site in route.sites]
            deeds = [at for at, square in enumerate(BOARD.squares) if square.route == route.id]
            owners = {view.owners[at] for at in deeds}
            holder = owners.pop() if len(owners) == 1 else 0
            assert (view.route_holders[index], view.empty_sites[index]) == (holder, chips.count(0))
            complete[holder] += all(chips)
            for at in (at for at in deeds if view.owners[at]):
                square, count = BOARD.squares[at], chips.count(view.owners[at])
                toll = square.tolls[min(count, 10)] + square.extra * max(0, count - 10)
                assert (view.chip_counts[at], view.tolls[at]) == (count, toll)
        assert view.complete_routes == [complete[1], complete[2]]


def test_a_crowded_map_is_stored_and_shown_in_under_a_kilobyte(steps):
    rooms = [taken.transition.room for taken in steps]
    assert min(room.game.highway.chips.count(0) for room in rooms) < len(SITES) / 2
    assert max(room.game.ByteSize() for room in rooms) < 600
    assert max(view_of(room).ByteSize() for room in rooms) < 600
