"""`roundtrip script`."""

from pathlib import Path
from typing import Annotated

import typer

from roundtrip.cli.board_flags import BoardsDir, open_boards
from roundtrip.tools.screen import show
from roundtrip.tools.script.runner import run_file


def script(
    # A file that cannot be read is a failure like any other, and the rest still run.
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Game scripts.")],
    boards_dir: BoardsDir = None,
) -> None:
    """Run game scripts through the rules, on simulated time."""
    boards, failed = open_boards(boards_dir, name_all=True), 0
    for file in files:
        if failure := run_file(Path(file), boards):
            failed += 1
            show(f"{file}:{failure.line}: {failure.cause}")
    show(f"{len(files) - failed} passed, {failed} failed")
    raise typer.Exit(1 if failed else 0)
