"""A review as sentences, and as JSON."""

from collections.abc import Iterator
from typing import Any

from google.protobuf import json_format

from roundtrip.bots.review.errors import Unreviewable
from roundtrip.bots.review.verdicts import luck_and_play_percent, percent
from roundtrip.catalogue.i18n import Translator, enum_word
from roundtrip.tools.terminal.formatting import format_choice, format_event
from roundtrip.v1.review_pb2 import Review
from roundtrip.v1.table_pb2 import Choice

_CHECKPOINTS = 8
_UNTOLD = frozenset({"answered", "turn_began"})


def review_fields(review: Review) -> dict[str, Any]:
    """The message with every field, zeros too, and `chances`: every seat's chance at each turn."""
    fields = json_format.MessageToDict(
        review, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
    return fields | {"chances": [turn.chances[:] for turn in review.turns]}


def format_unreviewable(error: Unreviewable, i18n: Translator) -> str:
    return i18n.fill(f"terminal.review.{error.cause}", vars(error))


def format_review(review: Review, i18n: Translator) -> Iterator[str]:
    if review.custom_board:
        yield from (i18n.fill("review.custom_board"), "")
    if review.unusual_cash:
        yield from (i18n.fill("review.unusual_cash"), "")
    for seat in sorted(review.seats, key=lambda seat: -seat.result):
        yield from (*_format_seat(seat, i18n), "")
    yield _say(i18n, "chances")
    yield from _format_chances(review, i18n)
    if review.turning_points:
        yield from ("", _say(i18n, "points"))
    for point in review.turning_points:
        yield from _format_point(point, i18n)


def _format_seat(seat: Review.Seat, i18n: Translator) -> Iterator[str]:
    verdict = i18n.fill(f"review.verdict.{enum_word(seat, 'verdict')}")
    yield _say(i18n, "verdict", seat=seat.seat, verdict=verdict)
    opening, result = percent(seat.opening), percent(seat.result)
    luck, play = luck_and_play_percent(seat)
    certainty = f"review.certainty.{enum_word(seat, 'certainty')}"
    lines = [
        _say(i18n, "account", opening=opening, luck=f"{luck:+}", play=f"{play:+}", result=result),
        i18n.fill(certainty, margin=percent(seat.play_margin)),
        *_format_tallies(seat.tallies, i18n),
        *(line for advice in seat.advice for line in _format_advice(advice, i18n)),
    ]
    yield from (f"  {line}" for line in lines)


def _format_tallies(tallies: Review.Tallies, i18n: Translator) -> Iterator[str]:
    yield i18n.fill("terminal.review.tolls", tallies)
    if best := tallies.best_property.tolls:
        yield _say(i18n, "best", name=i18n.named(tallies.best_property.name), tolls=best)
    if rolls := sum(tallies.totals):
        mean = sum(total * count for total, count in enumerate(tallies.totals, 2)) / rolls
        doubles, usual = tallies.doubles, round(rolls / 6)
        yield _say(i18n, "dice", rolls=rolls, mean=f"{mean:.1f}", doubles=doubles, usual=usual)


def _format_advice(advice: Review.Advice, i18n: Translator) -> Iterator[str]:
    def worded(choice: Choice) -> str:
        skipping = i18n.first(f"terminal.review.skip.{advice.prompt}")
        if skipping and getattr(choice.move, i18n.board.game).HasField("skip"):
            return i18n.fill(skipping)
        return format_choice(i18n, choice)

    any_occasion = "terminal.review.occasion"
    occasion = i18n.first(
        f"{any_occasion}.{i18n.board.game}.{advice.prompt}", f"{any_occasion}.{advice.prompt}"
    )
    wins = advice.better.preview.highway.winner or advice.made.preview.highway.winner
    yield _say(
        i18n, "advice", round=advice.round, occasion=i18n.fill(occasion or any_occasion, advice)
    )
    yield "  " + _say(i18n, "advice.made", choice=worded(advice.made))
    yield "  " + _say(i18n, "advice.better", choice=worded(advice.better))
    yield "  " + _say(i18n, "advice.decisive" if wins else "advice.gain", gain=advice.gain)


def _format_chances(review: Review, i18n: Translator) -> Iterator[str]:
    firsts = list({turn.round: turn for turn in reversed(review.turns[:-1])}.values())[::-1]
    shown = firsts[:: -(-len(firsts) // _CHECKPOINTS)]
    for turn in (*shown, review.turns[-1]):
        when = _say(i18n, "end" if turn == review.turns[-1] else "round", round=turn.round)
        chances = (f"P{at} {percent(each):3}%" for at, each in enumerate(turn.chances, 1))
        yield f"  {'  '.join(chances)}  {when}"


def _format_point(point: Review.TurningPoint, i18n: Translator) -> Iterator[str]:
    changes = [after - before for before, after in zip(point.before, point.after, strict=True)]
    most = max(map(abs, changes))
    index = point.seat - 1
    if abs(changes[index]) < most / 2:
        index = max(range(len(changes)), key=lambda at: abs(changes[at]))
    before, after = percent(point.before[index]), percent(point.after[index])
    swing = i18n.fill("terminal.review.swing", point, seat=index + 1, before=before, after=after)
    yield f"  {swing}"
    for event in point.events:
        if event.WhichOneof("kind") not in _UNTOLD and (sentence := format_event(i18n, event)):
            yield f"    {sentence}"


def _say(i18n: Translator, key: str, **values: object) -> str:
    return i18n.fill(f"terminal.review.{key}", values)
