"""`roundtrip tune`."""

import json
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track

from roundtrip.bots.bot import tuned_weights
from roundtrip.cli.arena import GameName, Processes, require_one_of
from roundtrip.cli.board_flags import BoardsDir, name_board, open_boards
from roundtrip.plans import DEFAULT_BOARD
from roundtrip.tools.arena import tuner
from roundtrip.tools.arena.grounds import GROUNDS
from roundtrip.tools.arena.series import open_pool


def tune(
    game: GameName = "travel",
    steps: Annotated[int, typer.Option(min=1, max=100_000, help="Of 48 games each.")] = 1000,
    trial_games: Annotated[
        int, typer.Option(min=1, max=100_000, help="At each table, to compare old with new.")
    ] = 2000,
    seed: Annotated[int, typer.Option(help="The same seed gives the same weights.")] = 1,
    processes: Processes = None,
    boards_dir: BoardsDir = None,
) -> None:
    """Search for better weights for the hard bot, and print the best as JSON."""
    require_one_of(GROUNDS, game, "--game")
    boards = open_boards(boards_dir)
    if boards_dir:
        name_board(boards, game)
    board = boards.games[game][DEFAULT_BOARD].board
    console, old = Console(stderr=True), tuned_weights(game)
    with open_pool(processes) as pool:
        searching = tuner.search(pool, board, old, steps, seed)
        *_, new = track(searching, "Searching", steps, console=console, transient=True)
        with console.status("Comparing on fresh games"):
            before, after = tuner.scores(pool, board, [old, new], trial_games, f"trial/{seed}")
    verdict = "These are the new ones." if after > before else "The old ones stand."
    console.print(f"The old weights score {before:.3f}, and the new {after:.3f}. {verdict}")
    print(json.dumps(new if after > before else old, indent=2))
