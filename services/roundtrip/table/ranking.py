"""The result (S3, S4)."""

from collections.abc import Sequence

from roundtrip.games.game import Score, Seat
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import Result

_MARGINS = (
    Result.MARGIN_BANKRUPTCY,
    Result.MARGIN_GOAL,
    Result.MARGIN_WORTH,
    Result.MARGIN_CASH,
    Result.MARGIN_HOLDINGS,
)


def standings(room: Room, scores: Sequence[Score], winner: Seat) -> list[Result.Standing]:
    """`winner` has reached the game's own goal; it is 0 if nobody has."""
    never = len(scores) + 1
    sort_keys = {
        seat: (room.seats[seat - 1].bankruptcy or never, seat == winner, *score)
        for seat, score in enumerate(scores, 1)
    }
    ranked: list[Result.Standing] = []
    for seat in sorted(sort_keys, key=sort_keys.__getitem__, reverse=True):
        worth, cash, holdings = scores[seat - 1]
        rank = 1 + sum(other > sort_keys[seat] for other in sort_keys.values())
        standing = Result.Standing(seat=seat, rank=rank, worth=worth, cash=cash, holdings=holdings)
        if ranked:
            pairs = zip(_MARGINS, sort_keys[seat], sort_keys[ranked[-1].seat], strict=True)
            differences = (margin for margin, own, ahead in pairs if own != ahead)
            standing.margin = next(differences, Result.MARGIN_TIE)
        ranked.append(standing)
    return ranked
