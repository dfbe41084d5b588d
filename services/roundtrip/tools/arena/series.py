"""Many matches between the same bots, with seats rotated, on all cores."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache
from multiprocessing import get_context, parent_process

from roundtrip.bots.bot import BotMaker
from roundtrip.games.game import Game
from roundtrip.games.registry import game_on, load_game
from roundtrip.refusal import Refused
from roundtrip.tools.arena.invariants import InvariantError
from roundtrip.tools.arena.match import Match, play_match
from roundtrip.v1.games_pb2 import Board

_BATCH = 20


@dataclass(frozen=True)
class Series:
    game: str
    entrants: Sequence[BotMaker]
    seed: str
    options: Mapping[str, str] = field(default_factory=dict)
    check: bool = False
    board: Board | None = None
    """If not the built-in one."""


def play_games(series: Series, numbers: range) -> list[Match]:
    """Results are in the entrants' order. A game depends on its number and the seed alone."""
    game = _game(series.game, series.board.SerializeToString() if series.board else b"")
    bots = [make(game.board) for make in series.entrants]
    matches = []
    for number in numbers:
        turn = number % len(bots)
        seated, seed = bots[turn:] + bots[:turn], f"{series.seed}/{number}"
        try:
            match = play_match(game, seated, series.options, seed, check=series.check)
        except InvariantError as error:
            raise InvariantError(f"Game {number} broke an invariant: {error}.") from None
        except Refused as refused:
            raise InvariantError(f"Game {number} had a move refused: {refused}.") from None
        matches.append(replace(match, results=[*match.results[-turn:], *match.results[:-turn]]))
    return matches


def play_series(pool: Executor, series: Series, games: int) -> Iterator[Match]:
    """Hands all the games to the pool at once, and yields them in order."""
    batches = [range(first, min(first + _BATCH, games)) for first in range(0, games, _BATCH)]
    played = pool.map(play_games, [series] * len(batches), batches)
    return (match for batch in played for match in batch)


@contextlib.contextmanager
def open_pool(processes: int | None = None) -> Iterator[Executor]:
    """By default, one process for each core that this one may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
    pool = ProcessPoolExecutor(processes or cores, get_context("spawn"), _init_worker)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def _game(name: str, board: bytes) -> Game:
    return game_on(Board.FromString(board)) if board else load_game(name)


def _init_worker() -> None:
    """Leaves Ctrl-C to the parent, and goes when the parent does, however that ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
