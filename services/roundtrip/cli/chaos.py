"""`roundtrip chaos`."""

import asyncio
import json
import secrets
import signal
import time
from typing import Annotated

import typer
import uvloop
from rich.console import Console
from rich.table import Table

from roundtrip.cli.temp_stack import temp_stack
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.chaos.disk import Disk
from roundtrip.tools.chaos.network import Network
from roundtrip.tools.chaos.rounds import FILL_THE_DISK, KINDS, stall_bound_s
from roundtrip.tools.chaos.run import ChaosConfig, Report, run_chaos

_MOST_FAILURES_SHOWN = 30


def chaos(
    rooms: Annotated[int, typer.Option(min=1, max=1000, help="Games played at once.")] = 100,
    faults: Annotated[
        int, typer.Option(min=1, max=10_000, help="Processes, links and disks to harm.")
    ] = 200,
    pause: Annotated[float, typer.Option(min=0, max=2, help="Seconds before each move.")] = 0.8,
    replicas: Annotated[int, typer.Option(min=2, max=16, help="Of each service.")] = 2,
    seed: Annotated[int | None, typer.Option(help="Picks the faults and the moves.")] = None,
    moves: Annotated[
        int, typer.Option(min=0, max=10_000_000, help="Go on until this many are made, too.")
    ] = 0,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="ROUND", help=f"Repeatable. One of: {', '.join(KINDS)}."),
    ] = None,
) -> None:
    """Harm a stack's processes, network and disk in mid-game, and check that nothing is lost.

    The last line has the totals as JSON.
    """
    if not set(only or ()) <= set(KINDS):
        raise typer.BadParameter(f"choose from {', '.join(KINDS)}", param_hint="--only")
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    disk, kinds = Disk(), set(only or KINDS)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        Network() as network,
        temp_stack(
            "chaos",
            report=_log,
            keep_on_failure=True,
            via=network.via,
            mount=disk.mount,
            replicas=replicas,
            nats_nodes=3,
        ) as stack,
    ):
        _remark(f"Seed {seed}. Data and logs, kept if the run fails: {disk.folder}")
        if disk.why_not:
            cause = f"The disk cannot be filled, since no tmpfs could be mounted: {disk.why_not}"
            if only and FILL_THE_DISK in only:
                raise CannotRun(cause)
            _remark(cause)
            kinds.discard(FILL_THE_DISK)
        else:
            _remark(f"While it runs, they are in {stack.data_dir.path}")
        config = ChaosConfig(rooms, faults, moves, pause, seed, kinds)
        try:
            report = uvloop.run(run_chaos(stack, network, disk, config, _log))
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        _print(report, seed)
        if report.results.failures:
            raise typer.Exit(1)


def _remark(line: str) -> None:
    typer.echo(line, err=True)


def _log(line: str) -> None:
    _remark(f"{time.strftime('%H:%M:%S', time.gmtime())} {line}")


def _print(report: Report, seed: int) -> None:
    found, console = report.results, Console(markup=False, highlight=False, emoji=False)
    for failure in found.failures[:_MOST_FAILURES_SHOWN]:
        console.print(failure, end="\n\n", soft_wrap=True)
    rounds = Table("Round", "Faults", "Longest stall", "Bound", "Met", box=None)
    missed = []
    for kind, count in sorted(report.faults_by_round.items()):
        cells = _stall_cells(report.longest_stall_s.get(kind), stall_bound_s(kind))
        rounds.add_row(kind, str(count), *cells)
        missed += [kind] if cells[-1] == "NO" else []
    figures = {
        "Faults": report.faults.total(),
        "Moves": found.moves,
        "Lost": len(found.lost),
        "Doubled": len(found.doubled),
        "Turns lost to outage": len(found.turns_lost),
        "Seats lost to outage": len(found.seats_lost),
        "Rooms stuck": len(found.stuck),
        "Defaults of silent players": found.silent_timeouts,
        "Seconds": round(report.seconds),
    }
    totals = Table(show_header=False, box=None)
    for name, figure in figures.items():
        totals.add_row(name, str(figure))
    console.print(rounds, "", totals, "")
    details = {
        "seed": seed,
        "faults_by_kind": dict(sorted(report.faults.items())),
        "longest_stall_s": {at: round(s, 1) for at, s in sorted(report.longest_stall_s.items())},
        "stall_bounds_missed": missed,
    }
    typer.echo(json.dumps({at.lower().replace(" ", "_"): n for at, n in figures.items()} | details))


def _stall_cells(stall_s: float | None, bound_s: int | None) -> tuple[str, str, str]:
    stall = "-" if stall_s is None else f"{stall_s:.1f} s"
    if bound_s is None:
        return stall, "-", "-"
    return stall, f"{bound_s} s", "-" if stall_s is None else "yes" if stall_s <= bound_s else "NO"
