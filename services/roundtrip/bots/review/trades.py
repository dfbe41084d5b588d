"""What each trade did to the chances. Only what everybody saw of it is used."""

from roundtrip.bots.review.timeline import Step, Timeline
from roundtrip.v1.games_pb2 import GameEvent
from roundtrip.v1.replay_pb2 import Replay
from roundtrip.v1.review_pb2 import Review
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import Event
from roundtrip.v1.travel_pb2 import TravelEvent


def trade_swings(replay: Replay) -> list[Review.TurningPoint]:
    """Every trade of a finished game, in order. Raises Unreviewable."""
    timeline = Timeline(replay)
    swings = (trade_swing(timeline, step) for step in timeline.steps())
    return [swing for swing in swings if swing]


def trade_swing(timeline: Timeline, step: Step) -> Review.TurningPoint | None:
    """None unless the step is a trade. Its events always include `dealt`."""
    before, after, events = step
    if before.prompt.id != after.prompt.id or not after.game.HasField("travel"):
        return None
    dealt = next((it.game.travel.dealt for it in events if it.game.travel.HasField("dealt")), None)
    if dealt is None:
        if (dealt := _unannounced(step)) is None:
            return None
        events = [Event(game=GameEvent(travel=TravelEvent(dealt=dealt))), *events]
    untraded = Room()
    untraded.CopyFrom(before)
    untraded.time_ms = after.time_ms
    return Review.TurningPoint(
        update=after.number,
        round=after.round,
        seat=dealt.proposer,
        cause=Review.TurningPoint.CAUSE_TRADE,
        before=timeline.value(untraded),
        after=timeline.value(after),
        events=events,
    )


def _unannounced(step: Step) -> TravelEvent.Parties | None:
    """The first release told of a trade only the cities that it moved, and not who proposed it.

    The seat that gave a city, or else the cash, is put down as the proposer.
    """
    for event in step.events:
        if event.game.travel.HasField("traded"):
            handover = event.game.travel.traded
            return TravelEvent.Parties(proposer=handover.giver, receiver=handover.taker)
    if step.events:
        return None
    players = zip(step.before.game.travel.players, step.after.game.travel.players, strict=True)
    gains = [new.cash - old.cash for old, new in players]
    if not min(gains) < 0 < max(gains):
        return None
    giver, taker = gains.index(min(gains)) + 1, gains.index(max(gains)) + 1
    return TravelEvent.Parties(proposer=giver, receiver=taker)
