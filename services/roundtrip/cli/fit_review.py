"""`roundtrip fit-review`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from roundtrip.cli.arena import Processes, require_one_of
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.arena.series import open_pool
from roundtrip.tools.review.fit import fit_weights
from roundtrip.tools.review.matchups import SEAT_COUNTS, VARIANTS
from roundtrip.tools.screen import show

_USUAL_GAMES = ", ".join(f"{each.games} of {name}" for name, each in VARIANTS.items())


def fit_review(
    folder: Annotated[Path, typer.Argument(file_okay=False, help="Gets a file for each variant.")],
    variant: Annotated[
        list[str] | None, typer.Option(help=f"Of: {', '.join(VARIANTS)}.  [default: all]")
    ] = None,
    games: Annotated[
        int | None, typer.Option(min=1, max=50_000, help=f"[default: {_USUAL_GAMES}]")
    ] = None,
    margin_games: Annotated[
        int | None, typer.Option(min=1, max=10_000, help="At each seat count, for play's margin.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed plays the same games.")] = 1,
    processes: Processes = None,
) -> None:
    """Fit the weights of the review's chances on games between bots."""
    for name in (names := variant or list(VARIANTS)):
        require_one_of(VARIANTS, name, "--variant")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with open_pool(processes) as pool:
            for name in names:
                count, file = games or VARIANTS[name].games, folder / f"{name}.json"
                more = margin_games or VARIANTS[name].margin_games
                with Progress(console=Console(stderr=True), transient=True) as progress:
                    task = progress.add_task(name, total=count + more * len(SEAT_COUNTS))
                    tick = partial(progress.advance, task)
                    weights = fit_weights(pool, name, count, more, seed, tick)
                file.write_text(weights.to_json(), encoding="utf-8")
                show(f"Wrote {file}")
    except OSError as error:
        raise CannotRun(f"Cannot write to {folder}: {error.strerror}.") from None
