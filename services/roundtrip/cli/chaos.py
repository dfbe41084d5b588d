"""`roundtrip chaos`."""

import secrets
import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import typer
import uvloop
from rich.console import Console
from rich.table import Table

from roundtrip.tools.chaos.run import Report, run_chaos
from roundtrip.tools.stack.settings import StackSettings
from roundtrip.tools.stack.supervisor import Stack

_MOST_FAILURES_SHOWN = 30
_UNLIMITED = 1_000_000


def chaos(
    rooms: Annotated[int, typer.Option(min=1, max=1000, help="Games played at once.")] = 100,
    faults: Annotated[int, typer.Option(min=1, max=10_000, help="Processes to harm.")] = 200,
    pause: Annotated[float, typer.Option(min=0, max=2, help="Seconds before each move.")] = 0.8,
    replicas: Annotated[int, typer.Option(min=2, max=16, help="Of each service.")] = 2,
    seed: Annotated[int | None, typer.Option(help="Picks the faults and the moves.")] = None,
) -> None:
    """Kill, freeze and restart a stack's processes in mid-game, and check that nothing is lost."""
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    data = Path(tempfile.mkdtemp(prefix="roundtrip-chaos-"))
    typer.echo(f"Seed {seed}. Data and logs, kept if the run fails: {data}", err=True)
    settings = StackSettings(
        data=data,
        web_port=0,
        replicas=replicas,
        nats_nodes=3,
        # Every client comes from one address.
        calls_per_minute=_UNLIMITED,
        guests_per_hour=_UNLIMITED,
        rooms_per_hour=_UNLIMITED,
        max_connections_per_address=_UNLIMITED,
    )
    with Stack(settings) as stack:
        report = uvloop.run(
            run_chaos(stack, rooms, faults, pause, seed, lambda line: typer.echo(line, err=True))
        )
    _print(report)
    if report.findings.failures:
        raise typer.Exit(1)
    shutil.rmtree(data)


def _print(report: Report) -> None:
    found, console = report.findings, Console(markup=False, highlight=False)
    for failure in found.failures[:_MOST_FAILURES_SHOWN]:
        console.print(failure, soft_wrap=True)
    kinds = Table("Fault", "Processes", "Longest stall", box=None)
    for kind, count in sorted(report.faults.items()):
        kinds.add_row(kind, str(count), f"{report.longest_stall_s.get(kind, 0):.1f} s")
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
