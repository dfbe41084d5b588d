"""What the table counts on in every registered game, held at each step of seeded random play."""

import itertools
import random

import pytest
from tests.rules.random_play import RandomPlay, choices_of

from roundtrip.games.registry import DIALECTS, GAMES, load_game
from roundtrip.table import step, views
from roundtrip.table.timing import has_ended
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import CONTROL_HUMAN, PHASE_OVER, PHASE_RUNNING, Command

LEAST_GAMES = 18


def variants(info):
    """Every seat count with every mix of choices. A number takes its bounds and its default."""
    listed = [option for option in info.options if option.choices]
    numbers = [option for option in info.options if not option.choices]
    seat_counts = range(info.least_seats, info.most_seats + 1)
    mixes = list(itertools.product(seat_counts, *(option.choices for option in listed)))
    games, figures = max(len(mixes), LEAST_GAMES), {}
    for each in numbers:
        # The longest games take most of the time.
        values = [each.most] * 3 + [each.least] * 5 + [each.default_value] * (games - 8)
        figures[each.name] = random.Random(each.name).sample(values, games)
    for seed in range(games):
        seats, *values = mixes[seed % len(mixes)]
        options = {name: str(values[seed]) for name, values in figures.items()}
        options |= {option.name: value for option, value in zip(listed, values, strict=True)}
        yield seats, options, seed


@pytest.mark.parametrize("name", GAMES)
def test_a_game_keeps_the_tables_terms_in_random_play(name, subtests):
    game = load_game(name)
    prompts, moves, refusals = set(), set(), 0
    for seats, options, seed in variants(game.info):
        with subtests.test(seats=seats, seed=seed, **options):
            play = RandomPlay(game, seats, options, seed)
            the_game_begins_as_its_options_say(game, play.room, options)
            for taken in play:
                room = taken.transition.room
                a_new_prompt_has_the_time_to_choose(game, taken, options)
                money_is_accounted_for(game, taken)
                every_choice_and_the_default_are_taken(game, room)
                the_stored_room_reads_back_equal(room)
                chance_stays_secret(game, taken.transition)
                private_business_stays_private(game, taken)
                prompts.add(room.prompt.kind)
                made = [choice.move for choice in choices_of(game, room, room.prompt.seat)]
                made += [taken.command.move] if taken.command else []
                moves.update(getattr(move, name).WhichOneof("kind") for move in made)
            the_result_ranks_every_seat(game, play.room)
            refusals += play.refusals
    # The games above must have put every prompt and every move to the test.
    assert prompts == set(game.prompts)
    assert moves >= set(Move.DESCRIPTOR.fields_by_name[name].message_type.fields_by_name)
    assert refusals > 1000


@pytest.mark.parametrize("name", GAMES)
def test_the_same_seed_plays_the_same_game(name):
    game = load_game(name)
    first, second = (RandomPlay(game, 3, {}, seed=1) for _ in range(2))
    for one, other in zip(first, second, strict=True):
        assert (one.transition.room, one.transition.events) == (
            other.transition.room,
            other.transition.events,
        )


def test_every_game_has_a_script_dialect_and_goes_by_one_name():
    assert set(DIALECTS) == set(GAMES) == set(Move.DESCRIPTOR.fields_by_name)
    for name in GAMES:
        game = load_game(name)
        assert game.info.game == game.board.game == name


def the_game_begins_as_its_options_say(game, room, options):
    if cash := options.get("starting_cash"):
        assert {score.cash for score in game.scores(room.game)} == {int(cash)}
    length = next((each for each in game.info.options if each.name == "minutes"), None)
    if length and length.only_if.items() <= options.items():
        assert room.setup.last_round_ms == int(options["minutes"]) * 60_000


def a_new_prompt_has_the_time_to_choose(game, taken, options):
    room, seconds = taken.transition.room, int(options.get("choice_seconds", 20))
    prompt = room.prompt
    if prompt.id == taken.before.prompt.id or has_ended(room):
        return
    limit_ms = game.prompts[prompt.kind].limit_ms * seconds / 20
    turn_ms = prompt.turn_deadline_ms - prompt.allowance_ends_ms
    assert prompt.deadline_ms - prompt.allowance_ends_ms == max(3000, min(limit_ms, turn_ms))
    assert turn_ms == 3000 * seconds or not prompt.first_of_turn


def money_is_accounted_for(game, taken):
    before, after = game.scores(taken.before.game), game.scores(taken.transition.room.game)
    for seat, (old, new) in enumerate(zip(before, after, strict=True), 1):
        heard = [*taken.transition.events, *taken.transition.private_events.get(seat, ())]
        payments = [event.paid for event in heard if event.HasField("paid")]
        assert all(paid.amount > 0 and paid.reason for paid in payments)
        told = sum(paid.amount * ((paid.payee == seat) - (paid.payer == seat)) for paid in payments)
        assert new.cash - old.cash == told
    for score, seat in zip(after, taken.transition.room.seats, strict=True):
        assert 0 <= score.cash <= score.worth
        assert not seat.bankruptcy or score == (0, 0, 0)


def every_choice_and_the_default_are_taken(game, room):
    for seat, state in enumerate(room.seats, 1):
        choices = choices_of(game, room, seat)
        if room.phase != PHASE_RUNNING or state.bankruptcy:
            assert not choices
            continue
        answers = [choice.move for choice in choices if not choice.aside]
        if seat == room.prompt.seat:
            assert room.prompt.deadline_ms >= room.time_ms
            assert game.prompts[room.prompt.kind].default in answers
        else:
            assert not answers
        by_bot = state.control != CONTROL_HUMAN
        for choice in choices if by_bot or state.connected else ():
            assert choice.aside == game.is_aside(choice.move)
            command = Command(id="tried", prompt=room.prompt.id, move=choice.move)
            transition = step.apply_command(game, room, 0, seat, command, by_bot=by_bot)
            assert (
                transition.room.game != room.game
                or transition.room.prompt != room.prompt
                or (has_ended(transition.room))
            )
    assert room.phase != PHASE_RUNNING or not room.seats[room.prompt.seat - 1].bankruptcy


def the_stored_room_reads_back_equal(room):
    assert Room.FromString(room.SerializeToString()) == room


def all_that_is_shown(game, room):
    seats = range(1, len(room.seats) + 1)
    return views.public_update(game, room), [
        views.own_part(game, room, seat, for_bot=room.seats[seat - 1].control != CONTROL_HUMAN)
        for seat in seats
    ]


def chance_stays_secret(game, transition):
    """Nothing shown depends on the seed or the deck, so nothing shown can give them away."""
    room = transition.room
    if has_ended(room):
        return
    other = Room()
    other.CopyFrom(room)
    other.rng.CopyFrom(Room.RngState(seed=b"another", counter=1, deck=[0]))
    assert all_that_is_shown(game, other) == all_that_is_shown(game, room)
    for event in itertools.chain(transition.events, *transition.private_events.values()):
        assert room.rng.seed not in event.SerializeToString()


def private_business_stays_private(game, taken):
    """An aside that moves nothing, such as an offer, changes what its two parties see alone."""
    transition = taken.transition
    if not (taken.command and game.is_aside(taken.command.move)):
        return
    assert len(transition.private_events) == 2
    if game.scores(taken.before.game) != game.scores(transition.room.game) or transition.events:
        told = [event for events in transition.private_events.values() for event in events]
        assert not any(event in told for event in transition.events)
        return
    (old, old_parts), (new, new_parts) = (
        all_that_is_shown(game, room) for room in (taken.before, transition.room)
    )
    assert old.game == new.game
    for old_part, new_part in zip(old_parts, new_parts, strict=True):
        assert old_part == new_part or new_part.seat in transition.private_events


def the_result_ranks_every_seat(game, room):
    assert room.phase == PHASE_OVER
    assert room.time_ms <= room.setup.hard_stop_ms
    standings = room.result.standings
    assert sorted(each.seat for each in standings) == list(range(1, len(room.seats) + 1))
    assert [each.rank for each in standings] == sorted(each.rank for each in standings)
    assert standings[0].rank == 1
    for each in standings:
        assert each.cash + each.land + each.buildings == each.worth
        assert bool(each.land) == bool(each.holdings)
    assert not room.seats[standings[0].seat - 1].bankruptcy
    assert game.next_alarm_ms(room.game) is None
