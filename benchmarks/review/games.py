"""The matchups that are measured, and one game of a matchup."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from roundtrip.bots.review import analysis
from roundtrip.bots.review.timeline import Timeline
from roundtrip.tools.review.matchups import Matchup, any_levels
from roundtrip.v1.replay_pb2 import Replay

THINKING_MS = (2_000, 6_000)
SHORTEST = {"travel": {"minutes": "5"}, "highway": {"minutes": "10"}}


@dataclass(frozen=True)
class Turn:
    chances: list[float]
    worths: list[int]
    in_play: list[bool]
    time_left: float
    """As a share of the game's length."""


@dataclass(frozen=True)
class Played:
    """Lists are in seat order."""

    levels: list[str]
    results: list[float]
    turns: list[Turn]
    lucks: list[float]
    plays: list[float]
    margin: float = 0


def at_any_levels(game: str, seats: int, options: dict[str, str], random: Random) -> Matchup:
    return Matchup(game, any_levels(seats, random), options, random.randint(*THINKING_MS))


def strong_against_weak(game: str, seats: int, random: Random) -> Matchup:
    levels = ["hard", *["easy"] * (seats - 1)]
    return Matchup(game, levels, SHORTEST[game], random.randint(*THINKING_MS))


def among_equals(game: str, seats: int, random: Random) -> Matchup:
    levels = [random.choice(("easy", "normal", "hard"))] * seats
    return Matchup(game, levels, SHORTEST[game], random.randint(*THINKING_MS))


def hard_heads_up(random: Random) -> Matchup:
    """At about 8 s a turn, as in the arena."""
    return Matchup("travel", ["hard", "hard"])


def play(seating: Callable[[Random], Matchup], seed: str, with_luck: bool) -> Played:
    """The chances alone take a quarter of the time."""
    matchup = seating(Random(f"table/{seed}"))
    return _reviewed(matchup, seed) if with_luck else _valued(matchup, seed)


def review_seconds(matchup: Matchup, seed: str) -> tuple[float, int, int]:
    """The CPU time of a review with advice for every seat, and the game's minutes and updates."""
    replay = matchup.replay(seed)
    began = time.process_time()
    analysis.review(replay)
    minutes = replay.updates[-1].table.time_ms // 60_000
    return time.process_time() - began, minutes, len(replay.updates)


def _valued(matchup: Matchup, seed: str) -> Played:
    replay = matchup.replay(seed)
    timeline = Timeline(replay)
    turns = [_turn(replay, 1, timeline.value(timeline.opening))]
    for _, room, events in timeline.steps():
        if any(event.HasField("turn_began") for event in events):
            turns.append(_turn(replay, room.number, timeline.value(room)))
    return Played(list(matchup.levels), timeline.value(room), turns, [], [])


def _reviewed(matchup: Matchup, seed: str) -> Played:
    replay = matchup.replay(seed)
    review = analysis.luck_and_play(replay)
    return Played(
        list(matchup.levels),
        [seat.result for seat in review.seats],
        [_turn(replay, turn.update, turn.chances[:]) for turn in review.turns[:-1]],
        [seat.luck for seat in review.seats],
        [seat.play for seat in review.seats],
        review.seats[0].play_margin,
    )


def _turn(replay: Replay, number: int, chances: list[float]) -> Turn:
    table = replay.updates[number - 1].table
    seats, time_left = table.seats[:], max(0, 1 - table.time_ms / table.setup.last_round_ms)
    return Turn(chances, [it.worth for it in seats], [not it.bankrupt for it in seats], time_left)
