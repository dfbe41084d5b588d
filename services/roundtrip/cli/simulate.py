"""`roundtrip simulate`."""

import gc
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Annotated

import typer

from roundtrip.cli.board_flags import BoardsDir, name_defaults
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.screen import show
from roundtrip.tools.simulation.run import Report, run_seed


def simulate(
    seed: Annotated[int, typer.Option(min=0, help="The first seed.")] = 1,
    seeds: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many to run.")] = 100,
    trace: Annotated[
        bool, typer.Option("--trace", help="Run the first seed alone, and print all that happens.")
    ] = False,
    processes: Annotated[
        int | None, typer.Option(min=1, max=256, help="[default: one a core]")
    ] = None,
    boards_dir: BoardsDir = None,
) -> None:
    """Run the services' logic on simulated time, under faults, and check every promise."""
    name_defaults(boards_dir)
    began, run = time.monotonic(), partial(run_seed, boards_dir=boards_dir)
    if trace:
        reports = [_announced(run(seed, show))]
    else:
        pool = ProcessPoolExecutor(processes, initializer=gc.freeze)
        try:
            reports = [_announced(each) for each in pool.map(run, range(seed, seed + seeds))]
        finally:
            pool.shutdown(cancel_futures=True)
    show(f"Faults: {_listed(sum((each.faults for each in reports), Counter()))}.")
    show(f"Events: {_listed(sum((each.events for each in reports), Counter()))}.")
    hours = sum(each.seconds for each in reports) / 3600
    show(f"Simulated {hours:.2f} hours in {time.monotonic() - began:.0f} s.")
    if failed := sum(each.violation is not None for each in reports):
        raise CannotRun(f"Seeds that failed: {failed} of {len(reports)}.")
    show(f"Seeds that passed: all {len(reports)}.")


def _announced(report: Report) -> Report:
    if report.violation:
        for line in f"Seed {report.seed} failed: {report.violation}".splitlines():
            show(line)
        show(f'  To see it again: make simulate ARGS="--seed {report.seed} --trace"')
    return report


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in sorted(counts.items())) or "none"
