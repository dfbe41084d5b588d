"""`roundtrip arena`."""

import json
from collections.abc import Collection, Sequence
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track

from roundtrip.cli.board_flags import BoardsDir, RoomOptions, name_board, open_boards, read_options
from roundtrip.games.options import describe
from roundtrip.plans import BOARD, DEFAULT_BOARD
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.arena import stats
from roundtrip.tools.arena.grounds import BOT_NAMES, GROUNDS, bot_makers
from roundtrip.tools.arena.invariants import InvariantError
from roundtrip.tools.arena.match import Match
from roundtrip.tools.arena.series import Series, open_pool, play_series
from roundtrip.tools.screen import show
from roundtrip.v1.games_pb2 import GameInfo

GameName = Annotated[str, typer.Option(help=f"One of: {', '.join(GROUNDS)}.")]
Processes = Annotated[int | None, typer.Option(min=1, max=256, help="[default: one a core]")]


def arena(
    game: GameName = "travel",
    bots: Annotated[
        str, typer.Option(help=f"One a seat, with commas between: {', '.join(BOT_NAMES)}.")
    ] = "hard,greedy",
    games: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many to play.")] = 1000,
    seed: Annotated[int, typer.Option(help="The same seed plays the same games.")] = 1,
    option: RoomOptions = None,
    check: Annotated[bool, typer.Option("--check", help="Check invariants at each step.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    processes: Processes = None,
    boards_dir: BoardsDir = None,
) -> None:
    """Play bots against each other on the real rules, and print their win rates."""
    require_one_of(GROUNDS, game, "--game")
    boards = open_boards(boards_dir)
    info, makers = describe(boards.games[game]), bot_makers(game)
    names, options = _read_names(info, bots), read_options(info, option)
    board_id = options.get(BOARD, DEFAULT_BOARD)
    if boards_dir:
        name_board(boards, game, board_id)
    entrants, board = [makers[name] for name in names], boards.games[game][board_id].board
    series = Series(game, entrants, f"arena/{seed}", options, check, board)
    matches = play_all(series, games, processes)
    (_print_json if as_json else _print_table)(stats.standings(names, matches), matches)


def play_all(series: Series, games: int, processes: int | None) -> list[Match]:
    console = Console(stderr=True)
    with open_pool(processes) as pool:
        playing = play_series(pool, series, games)
        try:
            return list(track(playing, "Playing", games, console=console, transient=True))
        except InvariantError as error:
            raise CannotRun(str(error)) from None


def require_one_of(names: Collection[str], name: str, flag: str) -> None:
    if name not in names:
        raise typer.BadParameter(f"{name!r} is not one of {', '.join(names)}.", param_hint=flag)


def _read_names(info: GameInfo, text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    for name in names:
        require_one_of(BOT_NAMES, name, "--bots")
    if not info.least_seats <= len(names) <= info.most_seats:
        cause = f"{info.game} takes {info.least_seats} to {info.most_seats}, not {len(names)}."
        raise typer.BadParameter(cause, param_hint="--bots")
    return names


def _print_json(standings: Sequence[stats.Standing], matches: Sequence[Match]) -> None:
    rows = [
        {"name": each.name, "win_rate": each.win_rate, "low": each.low, "high": each.high}
        for each in standings
    ]
    show(json.dumps({"games": len(matches), "bots": rows}))


def _print_table(standings: Sequence[stats.Standing], matches: Sequence[Match]) -> None:
    show("bot     win rate      95% interval  CPU a decision")
    for each in standings:
        rates = f"{each.win_rate:>8.1%}  {f'{each.low:.1%} to {each.high:.1%}':>16}"
        show(f"{each.name:<8}{rates}  {each.decision_ms:>11.3f} ms")
    endings = ", ".join(f"{name} {count}" for name, count in stats.endings(matches))
    minutes = stats.median_minutes(matches)
    show(f"Games: {len(matches)}. Median length: {minutes:.1f} minutes. Endings: {endings}.")
