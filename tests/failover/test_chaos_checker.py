import pytest

from roundtrip.tools.chaos.checker import CheckResults, check
from roundtrip.tools.chaos.history import History
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_PROMPT_CLOSED, Refusal
from roundtrip.v1.table_pb2 import Answer, Event, Update


def update(number, *events):
    made = Update(number=number, events=events)
    made.game.travel.players.add(cash=number)
    for player_id in ("attentive", "silent"):
        made.table.setup.plan.occupants.add().player.id = player_id
    return made


def answered(command_id):
    return Event(answered=Event.Answered(seat=1, command_id=command_id))


def findings_of(stored):
    history = History("room", attentive_seats={1})
    for message in (
        update(1, answered("taken")),
        Answer(command_id="taken", update=1),
        Answer(command_id="refused", refusal=Refusal(code=REFUSAL_CODE_PROMPT_CLOSED)),
    ):
        history.record(1, message)
    check(history, stored, results := CheckResults())
    return results


def test_a_whole_game_passes_and_a_silent_players_default_is_no_loss():
    timed_out = Event(timed_out=Event.TimedOut(seat=2))

    results = findings_of([update(1, answered("taken")), update(2, timed_out)])

    assert results == CheckResults(moves=1, silent_timeouts=1)


@pytest.mark.parametrize("stored", [[], [update(1, answered("another"))]])
def test_a_move_that_was_seen_and_is_not_stored_is_lost(stored):
    assert len(findings_of(stored).lost) == 2


def test_a_failure_shows_what_the_client_saw_beside_what_is_stored():
    stored = update(1, answered("another"))
    stored.game.travel.players[0].cash = 7

    rows = [line.split(" |") for line in findings_of([stored]).lost[-1].splitlines()[1:]]

    saw, kept = (" ".join(column) for column in zip(*rows, strict=True))
    assert all(words in saw and words not in kept for words in ('"taken"', "cash: 1", "P1 saw"))
    assert all(words in kept and words not in saw for words in ('"another"', "cash: 7"))


@pytest.mark.parametrize(
    ("event", "kind"),
    [
        (answered("taken"), "doubled"),
        (answered("refused"), "doubled"),
        (Event(timed_out=Event.TimedOut(seat=1)), "turns_lost"),
        (Event(hold_ended=Event.AtSeat(seat=1)), "seats_lost"),
    ],
)
def test_each_harm_is_found(event, kind):
    results = findings_of([update(1, answered("taken")), update(2, event)])

    assert len(getattr(results, kind)) == len(results.failures) == 1
