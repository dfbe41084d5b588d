"""What games on the real rules do to ratings, and the wait that abandoning them earns."""

from collections import defaultdict
from random import Random

import pytest
from benchmarks.ratings.games import RatedGame, honest_game
from benchmarks.ratings.season import Season, is_taken_for_thrown

from roundtrip import outcomes
from roundtrip.games.registry import load_game
from roundtrip.ids import new_id
from roundtrip.matchmaking import abandons, leaderboards, ratings, records, verdict
from roundtrip.table import step
from roundtrip.table.outcome import outcome as outcome_of
from roundtrip.v1 import matchmaking_pb2 as api
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.matchmaking_state_pb2 import Profile, Skill
from roundtrip.v1.room_pb2 import Outcome, TimerEvent
from roundtrip.v1.table_pb2 import Command, Occupant, Plan, Player, Result
from roundtrip.v1.travel_pb2 import TravelMove

TRAVEL = load_game("travel")
DAY_S = verdict.DAY_S


class Records:
    def __init__(self):
        self.profiles, self.now_s = defaultdict(Profile), 100 * DAY_S

    def add(self, outcome):
        """Returns the players' past games, in seat order."""
        outcome.room_id = new_id()
        seated = {seat: self.profiles[it.id] for seat, it in outcomes.players(outcome).items()}
        decided = verdict.decide(outcome, seated, self.now_s)
        for seat, profile in seated.items():
            records.add_game(profile, outcome, decided, seat)
        return [profile.games[0] for profile in seated.values()]

    def play(self, *order, lost_seats=()):
        """A game that they finish in this order."""
        plan = Plan(
            game="travel", rated=True, occupants=[Occupant(player=Player(id=n)) for n in order]
        )
        standings = [Result.Standing(seat=n, rank=n) for n in range(1, len(order) + 1)]
        result = Result(standings=standings)
        return self.add(Outcome(plan=plan, result=result, round=60, lost_seats=lost_seats))

    def forfeit(self, winner, leaver):
        return effects(self.play(winner, leaver, lost_seats=[2]))

    def make_regular(self, *names):
        for name in names:
            for _ in range(ratings.NEWCOMER_GAMES):
                self.play(name, new_id())

    def rating(self, name):
        return ratings.rating_of(self.profiles[name], "travel")


def at_round(round_, seats=2):
    game = RatedGame(TRAVEL, ["normal"] * seats, Random(2))
    assert not game.play(until_round=round_).HasField("result")
    return game


def send_timer_event(game, **event):
    event = TimerEvent(epoch=game.room.epoch, **event)
    game.room = step.apply_timer_event(TRAVEL, game.room, 0, event).room


def effects(pasts):
    """The sign of each one's change, or why there was none."""
    return [
        api.NoChange.Name(each.no_change).removeprefix("NO_CHANGE_").lower()
        if each.no_change
        else f"{each.points_gained:+}"[0]
        for each in pasts
    ]


def worth(game, seat):
    return TRAVEL.scores(game.room.game)[seat - 1].worth


def test_players_who_all_leave_rank_in_reverse_and_none_gains():
    game = at_round(8, seats=3)
    for seat in (2, 3, 1):
        game.leave(seat)
    pasts = Records().add(outcome_of(game.room))
    assert [each.rank for each in pasts] == [1, 3, 2]
    assert effects(pasts) == ["lost_seat", "-", "lost_seat"]


def test_a_player_who_disconnected_left_then_and_not_when_the_hold_ended():
    game = at_round(8)
    send_timer_event(game, connected=[1])
    game.leave(1)
    send_timer_event(game, ended_holds=[2])
    assert effects(Records().add(outcome_of(game.room))) == ["lost_seat", "-"]


def test_a_lost_seat_tied_with_a_much_stronger_one_gains_nothing():
    game, book = at_round(8, seats=3), Records()
    book.profiles["player-2"].skills["travel"].CopyFrom(Skill(mu=50, sigma=3))
    send_timer_event(game, connected=[1])
    send_timer_event(game, connected=[1], ended_holds=[2, 3])
    _, weak, strong = book.add(game.play())
    assert weak.rank == strong.rank
    assert weak.points_gained <= 0 > strong.points_gained


def test_the_cost_of_leaving_is_what_was_foretold():
    game = at_round(8, seats=4)
    foretold = Records().add(outcomes.if_left_now(outcome_of(game.room), 2))[1]
    game.leave(2)
    assert Records().add(game.play())[1].points_gained == foretold.points_gained < 0


@pytest.mark.parametrize(("round_", "winner"), [(1, "ended_early"), (5, "ended_early"), (6, "+")])
def test_a_win_over_a_leaver_pays_only_after_the_first_rounds(round_, winner):
    game = at_round(round_)
    game.leave(2)
    assert effects(Records().add(game.play())) == [winner, "-"]


def give_all_cash(game):
    game.give(2, 1, game.room.game.travel.players[1].cash)


def give_a_little_at_a_time(game):
    for _ in range(16):
        game.give(2, 1, 40)


def give_cities(game):
    game.play(until_round=8)
    state = game.room.game.travel
    state.players[1].cash, cities = 100, list(TRAVEL.layout.cities)[-10:]
    for city in TRAVEL.layout.cities:
        state.owners[city], state.levels[city] = 2 if city in cities else 0, 0
    game.give(2, 1, cities=cities)


def sell_and_give_less_than_half(game):
    cities = list(TRAVEL.layout.cities)[:6]
    while game.room.prompt.seat != 2:
        game.command(1, Command(move=TRAVEL.prompts[game.room.prompt.kind].default))
    state = game.room.game.travel
    state.players[1].cash = 0
    for city in cities:
        state.owners[city] = 2
    for city in cities:
        game.command(2, Command(move=Move(travel=TravelMove(sell=TravelMove.City(square=city)))))
    game.give(2, 1, worth(game, 2) // 3)


@pytest.mark.parametrize(
    "throw", [give_all_cash, give_a_little_at_a_time, give_cities, sell_and_give_less_than_half]
)
def test_a_win_over_somebody_who_gave_their_worth_away_pays_nothing(throw):
    game = at_round(1)
    throw(game)
    game.play(until_round=9)
    if not game.room.HasField("result"):
        game.leave(2)
    assert effects(Records().add(game.play())) == ["given_away", "-"]


def test_a_last_gift_after_bad_luck_does_not_spoil_the_win():
    game = at_round(1)
    game.room.game.travel.players[1].cash = 90
    give_all_cash(game)
    assert game.room.seats[1].most_given_percent <= outcomes.MOST_GIVEN_PERCENT


def test_a_bystander_loses_nothing_to_whoever_was_given_the_game():
    game = at_round(1, seats=3)
    give_all_cash(game)
    thrown = outcome_of(game.room)
    thrown.round = 60
    thrown.result.standings.extend(
        Result.Standing(seat=seat, rank=rank) for rank, seat in enumerate((1, 3, 2), 1)
    )
    assert effects(Records().add(thrown)) == ["given_away", "-", "given_away"]


@pytest.mark.parametrize(("comes_back", "wanted"), [(False, ["outage"] * 2), (True, ["+", "-"])])
def test_a_seat_lost_to_an_outage_costs_nothing(comes_back, wanted):
    game, book = at_round(8), Records()
    send_timer_event(game, connected=[1], recover=True)
    if comes_back:
        send_timer_event(game, connected=[1, 2])
        send_timer_event(game, connected=[1])
    send_timer_event(game, connected=[1], ended_holds=[2])
    assert effects(book.add(game.play())) == wanted
    assert len(book.profiles["player-1"].abandons) == comes_back


@pytest.mark.parametrize(
    ("stays_ms", "is_outage", "wanted"),
    [(29_999, False, ["outage"] * 2), (30_000, False, ["+", "-"]), (90_000, True, ["outage"] * 2)],
)
def test_staying_connected_after_a_recovery_ends_the_excuse(stays_ms, is_outage, wanted):
    game = at_round(8)
    send_timer_event(game, connected=[1, 2], recover=True)
    game.room.time_ms += stays_ms
    game.room.prompt.deadline_ms += stays_ms
    send_timer_event(game, connected=[1], recover=is_outage)
    game.room.time_ms += 60_000
    game.room.prompt.deadline_ms += 60_000
    send_timer_event(game, connected=[1], ended_holds=[2])
    assert effects(Records().add(game.play())) == wanted


def test_a_game_that_the_operator_closed_is_recorded_and_moves_nothing():
    game, book = at_round(8), Records()
    closed = outcome_of(step.close(TRAVEL, game.room, 0).room)
    assert effects(book.add(closed)) == ["closed"] * 2
    assert book.rating("player-0").games == 0


def test_the_same_players_move_each_other_three_times_a_day():
    book = Records()
    book.make_regular("a", "b")
    turns = [effects(book.play(*order)) for order in ("ab", "ba", "ab", "ba")]
    assert turns == [["+", "-"]] * 3 + [["same_opponents"] * 2]
    book.now_s += DAY_S
    assert effects(book.play(*"ba")) == ["+", "-"]


def test_one_opponent_is_worth_only_a_few_wins_a_month():
    book, gains = Records(), []
    book.make_regular("a", "b")
    for _ in range(30):
        gains.append(book.play(*"ab")[0].points_gained)
        book.now_s += DAY_S
    assert sum(map(bool, gains)) == verdict.MOST_LEAD


def test_linking_to_an_account_makes_nobody_a_new_opponent():
    def link(guest):
        account = book.profiles[f"app-{guest}"] = book.profiles.pop(guest)
        account.linked_from.append(guest)

    book = Records()
    book.make_regular("a", "b")
    for _ in range(verdict.MEETINGS_A_DAY):
        book.play(*"ab")
    needed = book.rating("a").games_needed
    link("a")
    link("b")
    assert effects(book.play("app-a", "app-b")) == ["same_opponents"] * 2
    book.now_s += DAY_S
    assert [effects(book.play("app-a", "app-b"))[0] for _ in range(2)] == ["+", "same_opponents"]
    assert book.rating("app-a").games_needed == needed


def test_fresh_guests_soon_stop_paying_and_never_end_a_provisional_rating():
    book = Records()
    wins = [effects(book.play("farmer", new_id()))[0] for _ in range(20)]
    assert wins == ["+"] * 3 + ["new_opponents"] * 17
    assert book.rating("farmer").provisional


@pytest.mark.parametrize("plays_out", [False, True])
def test_a_ring_of_guests_who_forfeit_pays_once_and_establishes_nobody(plays_out):
    book, ring = Records(), [f"guest-{n}" for n in range(8)]
    for ahead in (1, 2, 3):
        for at, guest in enumerate(ring):
            book.play(guest, ring[at - ahead], lost_seats=[] if plays_out else [2])
    games = [book.forfeit("farmer", guest) for guest in ring for _ in range(3)]
    assert games == [["+", "-"]] + [["forfeits", "-"]] * 23
    assert book.rating("farmer").points < 1150
    unproven = ["farmer"] if plays_out else ["farmer", *ring]
    assert {book.rating(each).games_needed for each in unproven} == {ratings.PROVISIONAL_GAMES}


def test_forfeits_pay_once_an_opponent_and_beside_games_that_were_played_out():
    book = Records()
    book.make_regular(*"bcdefg")
    assert [book.forfeit("a", each)[0] for each in "bc"] == ["+", "forfeits"]
    book.play(*"ad")
    book.play(*"ea")
    assert [book.forfeit("a", each)[0] for each in "bfg"] == ["forfeits", "+", "forfeits"]
    book.now_s += verdict.LEAD_S
    assert book.forfeit(*"ab") == ["+", "-"]


def test_a_game_counts_for_those_who_play_it_out_though_a_third_leaves():
    book = Records()
    book.play(*"abc", lost_seats=[3])
    assert [book.rating(each).games_needed for each in "abc"] == [7, 7, 8]


def test_a_rating_is_listed_last_until_it_rests_on_enough_different_people():
    book, others = Records(), [f"other-{n}" for n in range(ratings.PROVISIONAL_GAMES)]
    book.make_regular(*others)
    for played, other in enumerate(others):
        assert book.rating("mina").games_needed == len(others) - played
        book.play(other, "mina")
        book.play(other, "mina")
    for name, profile in book.profiles.items():
        profile.player.id = name
    first, second, *_ = leaderboards.ranked(
        leaderboards.row_of(profile, "travel") for profile in book.profiles.values()
    )
    assert (first.player.id, first.rating.provisional, first.rank) == ("mina", False, 1)
    assert second.rating.provisional
    assert second.rating.points > first.rating.points
    [history] = records.view_of(book.profiles["mina"], 0, is_own=False).histories
    assert [history.points[0].points, history.points[-1].points] == [1000, first.rating.points]


def test_a_released_profile_gets_a_history_and_a_basis_from_its_games():
    book = Records()
    book.make_regular("mina")
    profile = book.profiles["mina"]
    shown = records.view_of(profile, 0, is_own=True)
    profile.ClearField("bases")
    assert records.view_of(profile, 0, is_own=True) == shown


def test_the_wait_to_queue_grows_with_each_abandon_and_is_forgotten_after_a_day():
    profile, waits = Profile(), []
    for number in range(7):
        for _ in range(2):
            abandons.add(profile, f"room-{number}", number * 3600)
        waits.append(abandons.wait_ms(profile, number * 3600) // 60_000)
    assert waits == [0, 1, 5, 15, 30, 60, 60]
    abandons.add(profile, "much-later", 2 * DAY_S)
    assert abandons.wait_ms(profile, 2 * DAY_S) == 0


def test_in_a_short_season_the_honest_are_ordered_and_no_cheat_reaches_the_top():
    random = Random(1)
    played = [honest_game(TRAVEL, random) for _ in range(12)]
    honest = [outcome for outcome, _ in played]
    assert sum(trades for _, trades in played) > 10
    assert not any(
        map(is_taken_for_thrown, [*honest, honest_game(load_game("highway"), random)[0]])
    )
    report = Season(TRAVEL, honest, players=50, days=14, each=1, seed=1).run()
    assert report.correlation > 0.6
    assert report.lifted_to_the_top_tenth() == []
