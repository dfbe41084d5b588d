"""Positions from self-play, among all levels, seat counts, lengths and paces, with who won."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roundtrip.bots.review.chance import Chances, shares
from roundtrip.bots.review.pace import Pace
from roundtrip.bots.review.registry import MODELS
from roundtrip.table.timing import has_ended
from roundtrip.tools.review import self_play
from roundtrip.tools.review.matchups import MOST_SEATS, VARIANTS, Matchup, any_matchup
from roundtrip.v1.room_pb2 import Room

Floats = NDArray[np.float32]

_DENSE_ROUNDS = 3


@dataclass(frozen=True)
class Samples:
    """Of one game or more. Every array is by position, in the order of play."""

    contexts: Floats
    rows: Floats
    """Then by seat and feature."""
    in_play: NDArray[np.bool_]
    results: Floats
    """Then by seat: its share of the win."""
    to_go: NDArray[np.int32]
    """How many more positions its game has here."""

    @classmethod
    def joined(cls, parts: Iterable["Samples"]) -> "Samples":
        arrays: Iterator[Mapping[str, NDArray[np.generic]]] = (vars(part) for part in parts)
        columns = zip(*(each.values() for each in arrays), strict=True)
        return cls(*(np.concatenate(column) for column in columns))


class Sampled(NamedTuple):
    positions: list[tuple[Room, float]]
    """Each with the pace of a turn."""
    result: Chances


def play_samples(variant: str, seed: str) -> Samples:
    matchup = any_matchup(variant, Random(f"table/{seed}"))
    return to_samples(variant, sample_game(matchup, seed, VARIANTS[variant].least_share))


def sample_game(matchup: Matchup, seed: str, least_share: float) -> Sampled:
    """Keeps more positions as the time runs out, since chances then move the most."""
    random, pace, positions = Random(f"sample/{seed}"), Pace(), []
    for step in self_play.steps(*matchup.seated(), seed, matchup.options, matchup.thinking_ms):
        if has_ended(room := step.room):
            break
        rounds = max(0, room.setup.last_round_ms - room.time_ms) / pace.turn_ms / len(room.seats)
        if room.number == 1 or random.random() < least_share + 2 / (rounds + _DENSE_ROUNDS):
            positions.append((room, pace.turn_ms))
        pace.follow(room)
    return Sampled(positions, shares(room))


def to_samples(variant: str, sampled: Sampled) -> Samples:
    positions, result = sampled
    game, count = self_play.built_in(VARIANTS[variant].game), len(positions)
    features = MODELS[game.info.game].features(game.board, positions[0][0].game)
    rows = np.zeros((count, MOST_SEATS, len(features.columns)), np.float32)
    in_play, results = (
        np.zeros((count, MOST_SEATS), bool),
        np.zeros((count, MOST_SEATS), np.float32),
    )
    results[:, : len(result)] = result
    contexts = []
    for index, (room, turn_ms) in enumerate(positions):
        terms = features.terms(room, turn_ms)
        contexts.append(terms.context)
        for seat, row in terms.rows.items():
            rows[index, seat - 1], in_play[index, seat - 1] = row, True
    to_go = np.arange(count, dtype=np.int32)[::-1]
    return Samples(np.array(contexts, np.float32), rows, in_play, results, to_go)
