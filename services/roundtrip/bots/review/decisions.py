"""The decisions that humans made themselves, found in a game's public updates."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from roundtrip.bots.adviser import Adviser
from roundtrip.bots.review.timeline import Step
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.room_pb2 import Room


@dataclass(frozen=True)
class Decision:
    """All that a player did at one prompt: any sales, and then the move that closed it."""

    room: Room
    """Just before the first move."""
    moves: list[Move]


def decisions(steps: Iterable[Step], adviser: Adviser) -> Iterator[Decision]:
    """A prompt that a default or a bot finished is left out, and so are sales around a trade."""
    for _, at_prompt in groupby(steps, key=lambda step: step.before.prompt.id):
        if decision := _decision(at_prompt, adviser):
            yield decision


def _decision(steps: Iterable[Step], adviser: Adviser) -> Decision | None:
    decision, is_own, has_traded = None, False, False
    for before, after, events in steps:
        prompt = before.prompt
        is_own = any(event.answered.seat == prompt.seat for event in events)
        if not is_own:
            # Trades and a stand-in's sales. The first release has no event for a trade of cash.
            has_traded = has_traded or (decision is not None and before.game != after.game)
            continue
        moves = adviser.moves(prompt.kind, events)
        if decision:
            decision.moves.extend(moves)
        elif moves and moves[0] != adviser.bot.routine.get(prompt.kind):
            decision = Decision(before, moves)
    return decision if is_own and not has_traded else None
