"""Replays that have no review."""

import math
from random import Random

import pytest
from tests.review.games import Recorded, played

from roundtrip.bots.review import analysis, timeline
from roundtrip.bots.review.analysis import review
from roundtrip.bots.review.errors import Cause, Unreviewable
from roundtrip.catalogue.i18n import Translator, load_templates
from roundtrip.tools.review import self_play
from roundtrip.tools.review.report import format_review, format_unreviewable
from roundtrip.v1.replay_pb2 import Replay
from roundtrip.v1.table_pb2 import Command

ENGLISH = Translator("en", load_templates("en"))


def refusal(replay):
    with pytest.raises(Unreviewable) as raised:
        review(replay)
    return raised.value.cause, raised.value.update


def first(replay, kind):
    """The first update with an event of this kind, and that event."""
    return next((it, event) for it in replay.updates for event in it.events if event.HasField(kind))


def test_every_cause_has_a_sentence():
    for cause in Cause:
        assert "terminal." not in format_unreviewable(Unreviewable(cause), ENGLISH)


def test_a_game_without_a_result():
    play = Recorded(self_play.built_in("travel"), 2, {})
    assert refusal(Replay()) == refusal(play.replay) == (Cause.UNFINISHED, 0)
    for seat in (1, 2):
        play.command(seat, Command(leave=Command.Plain()))
    assert refusal(play.replay) == (Cause.CLOSED, 0)


def test_a_game_without_weights_or_on_a_bad_board():
    replay = played("travel")
    replay.board.data.travel.squares[1].group = "nowhere"
    assert refusal(replay) == (Cause.BAD_BOARD, 0)
    replay.board.game = "highway"
    assert refusal(replay) == (Cause.BAD_BOARD, 0)
    replay.board.game = "harbour"
    assert refusal(replay) == (Cause.UNKNOWN_GAME, 0)


@pytest.mark.parametrize(
    ("module", "limit"), [(timeline, "MOST_UPDATES"), (analysis, "MOST_TRIALS")]
)
def test_a_game_that_is_too_long(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 20)
    assert refusal(played("travel")) == (Cause.TOO_LONG, 0)


@pytest.mark.parametrize("name", ["travel", "highway"])
def test_damage_is_found_at_its_update(name):
    replay = played(name)
    del replay.updates[6]
    assert refusal(replay) == (Cause.GAP, 7)

    replay = played(name)
    getattr(replay.updates[6].game, name).players[0].square = 40
    assert refusal(replay) == (Cause.IMPOSSIBLE_POSITION, 7)

    update, event = first(replay := played(name), "rolled")
    event.rolled.first = event.rolled.first % 6 + 1
    assert refusal(replay) == (Cause.IMPOSSIBLE_STEP, update.number)
    event.rolled.first = 7
    assert refusal(replay) == (Cause.IMPOSSIBLE_POSITION, update.number)
    update.events.remove(event)
    assert refusal(replay) == (Cause.IMPOSSIBLE_STEP, update.number)

    update, event = first(replay := played(name), "drew")
    update.events.remove(event)
    assert refusal(replay) == (Cause.IMPOSSIBLE_STEP, update.number)

    replay = played(name)
    winner, loser = replay.updates[-1].table.result.standings
    winner.seat, loser.seat = loser.seat, winner.seat
    assert refusal(replay) == (Cause.WRONG_RESULT, len(replay.updates))


def mutate(message, random):
    """Changes, drops or repeats one field somewhere inside."""
    present = [field for field, _ in message.ListFields()]
    field = random.choice(
        present if present and random.random() < 0.9 else message.DESCRIPTOR.fields
    )
    value = getattr(message, field.name)
    is_map = field.message_type and field.message_type.GetOptions().map_entry
    if is_map or random.random() < 0.08 or (field.is_repeated and not value):
        message.ClearField(field.name)
    elif field.is_repeated and random.random() < 0.15:
        at = random.randrange(len(value))
        value.append(value[at]) if random.random() < 0.5 else value.pop(at)
    elif field.message_type:
        inner = random.choice(value) if field.is_repeated else value
        inner.SetInParent()
        if inner.DESCRIPTOR.fields:
            mutate(inner, random)
    elif field.is_repeated:
        value[random.randrange(len(value))] = junk(field, random)
    else:
        setattr(message, field.name, junk(field, random))


def junk(field, random):
    if field.type == field.TYPE_STRING:
        return random.choice(("", "debt", "buy", "build", "roll", "toll", "\x1b[2J"))
    if field.type in (field.TYPE_BYTES, field.TYPE_BOOL):
        return b"" if field.type == field.TYPE_BYTES else random.random() < 0.5
    least = 2**32 - 1 if field.type == field.TYPE_UINT32 else -1
    return random.choice((0, 1, 2, 3, 5, 39, 255, 100_000, 2**31 - 1, least))


def reviewed_or_refused(replay, random):
    """Whether a mutation of the replay is refused. Anything else that is raised is a fault."""
    replay = Replay.FromString(replay.SerializeToString())
    for _ in range(random.choice((1, 1, 3))):
        chosen = random.choice(replay.updates)
        parts = (
            replay.board.data,
            replay.updates[0].table,
            replay.updates[-1],
            chosen,
            chosen.game,
        )
        mutate(random.choices(parts, (1, 3, 3, 10, 6))[0], random)
    try:
        made = review(replay)
    except Unreviewable:
        return True
    assert all(math.isfinite(seat.luck + seat.play) for seat in made.seats)
    assert list(format_review(made, ENGLISH))
    return False


@pytest.mark.parametrize("name", ["travel", "highway"])
def test_a_mutated_replay_is_reviewed_or_refused(name):
    game, random = self_play.built_in(name), Random(1)
    bots = [self_play.bot_of(name, "easy")] * 2
    options = {"minutes": "10", "starting_cash": "400"}
    whole = self_play.replay_of(game, bots, "1", options, thinking_ms=60_000)

    refused = [reviewed_or_refused(whole, random) for _ in range(40)]

    assert 10 < sum(refused) < 40
