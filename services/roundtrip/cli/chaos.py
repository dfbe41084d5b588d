"""`roundtrip chaos`."""

import secrets
from typing import Annotated

import typer
import uvloop
from rich.console import Console
from rich.table import Table

from roundtrip.cli.temp_stack import temp_stack
from roundtrip.tools.chaos.faults import stall_bound_s
from roundtrip.tools.chaos.run import Report, run_chaos

_MOST_FAILURES_SHOWN = 30


def chaos(
    rooms: Annotated[int, typer.Option(min=1, max=1000, help="Games played at once.")] = 100,
    faults: Annotated[int, typer.Option(min=1, max=10_000, help="Processes to harm.")] = 200,
    pause: Annotated[float, typer.Option(min=0, max=2, help="Seconds before each move.")] = 0.8,
    replicas: Annotated[int, typer.Option(min=2, max=16, help="Of each service.")] = 2,
    seed: Annotated[int | None, typer.Option(help="Picks the faults and the moves.")] = None,
) -> None:
    """Kill, freeze and restart a stack's processes in mid-game, and check that nothing is lost."""
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    with temp_stack("chaos", keep_on_failure=True, replicas=replicas, nats_nodes=3) as stack:
        _remark(f"Seed {seed}. Data and logs, kept if the run fails: {stack.data_dir.path}")
        report = uvloop.run(run_chaos(stack, rooms, faults, pause, seed, _remark))
        _print(report)
        if report.results.failures:
            raise typer.Exit(1)


def _remark(line: str) -> None:
    typer.echo(line, err=True)


def _print(report: Report) -> None:
    found, console = report.results, Console(markup=False, highlight=False)
    for failure in found.failures[:_MOST_FAILURES_SHOWN]:
        console.print(failure, soft_wrap=True)
    kinds = Table("Fault", "Processes", "Longest stall", "Bound", "Met", box=None)
    for kind, count in sorted(report.faults.items()):
        stall = _stall_cells(report.longest_stall_s.get(kind), stall_bound_s(kind))
        kinds.add_row(kind, str(count), *stall)
    totals = Table(show_header=False, box=None)
    for name, figure in (
        ("Faults", report.faults.total()),
        ("Moves", found.moves),
        ("Lost", len(found.lost)),
        ("Doubled", len(found.doubled)),
        ("Turns lost to outage", len(found.turns_lost)),
        ("Seats lost to outage", len(found.seats_lost)),
        ("Rooms stuck", len(found.stuck)),
        ("Defaults of silent players", found.silent_timeouts),
    ):
        totals.add_row(name, str(figure))
    console.print(kinds, "", totals)


def _stall_cells(stall_s: float | None, bound_s: int | None) -> tuple[str, str, str]:
    stall = "-" if stall_s is None else f"{stall_s:.1f} s"
    if bound_s is None:
        return stall, "-", "-"
    return stall, f"{bound_s} s", "-" if stall_s is None else "yes" if stall_s <= bound_s else "NO"
