"""`roundtrip load`."""

import contextlib
import json
import math
import re
import signal
import ssl
import sys
from pathlib import Path
from typing import Annotated

import typer

from roundtrip.cli.temp_stack import load_stack
from roundtrip.games.registry import GAMES
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.load.config import SEATS, LoadConfig, Target, Transport, read_target
from roundtrip.tools.load.report import BOTTLENECK, ProgressLine, describe
from roundtrip.tools.load.run import allow_open_files, run_load, targets_of
from roundtrip.tools.screen import printable, show

_DAY_S = 86_400


def _number(least: float, most: float, text: str) -> object:
    def check(value: float) -> float:
        if math.isnan(value):
            raise typer.BadParameter("nan is not a number.")
        return value

    return typer.Option(min=least, max=most, help=text, callback=check)


def _file(text: str) -> object:
    return typer.Option(exists=True, dir_okay=False, help=text)


def load(
    rooms: Annotated[int, _number(1, 100_000, "How many, of four seats each.")] = 100,
    rate: Annotated[float, _number(0, 1000, "Moves a second in each room; 0 is flat out.")] = 1,
    seconds: Annotated[float, _number(1, _DAY_S, "How long to measure.")] = 10,
    transport: Annotated[Transport, typer.Option(help="How the players connect.")] = Transport.WS,
    game: Annotated[str, typer.Option(help=f"One of: {', '.join(GAMES)}.")] = "travel",
    target: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[tls://]HOST:PORT",
            help="A gateway's page (ws) or gRPC port, in place of a new stack. Repeatable.",
        ),
    ] = None,
    load_key: Annotated[
        str, typer.Option(envvar="ROUNDTRIP_LOAD_KEY", help="The target's, to lift its limits.")
    ] = "",
    ca_file: Annotated[Path | None, _file("Use TLS, and trust this authority.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON line.")] = False,
    processes: Annotated[int, _number(1, 256, "How many the generator uses.")] = 1,
    warmup: Annotated[float, _number(0, _DAY_S, "Seconds of play before measuring.")] = 5,
    ramp: Annotated[float, _number(0, _DAY_S, "Seconds over which the rooms fill.")] = 0,
    head_start: Annotated[int, _number(0, 10_000, "Moves that each room plays first.")] = 0,
    idle: Annotated[bool, typer.Option("--idle", help="Make one move, then sit still.")] = False,
    bots: Annotated[int, _number(0, SEATS - 1, "Seats of each room that bots take.")] = 0,
    trades: Annotated[float, _number(0, 0.5, "The chance that a move is an offer.")] = 0,
    chat: Annotated[float, _number(0, 1, "The chance of a line of chat after a move.")] = 0,
    reconnects: Annotated[float, _number(0, 1, "The chance of a reconnection after a move.")] = 0,
    sync_writes: Annotated[
        bool, typer.Option("--sync-writes", help="The new stack syncs every write to disk.")
    ] = False,
    nats_server: Annotated[Path | None, _file("The new stack's nats-server program.")] = None,
) -> None:
    """Fill rooms with real clients that play legal games, and measure the service.

    With no --target it starts a stack of its own, which reads the ROUNDTRIP_* variables, and
    measures that stack's CPU and memory too. It exits with 1 if anything went wrong.
    """
    if game not in GAMES:
        raise typer.BadParameter(f"choose from {', '.join(GAMES)}", param_hint="--game")
    if trades and (game != "travel" or bots == SEATS - 1):
        raise typer.BadParameter("needs two players of travel", param_hint="--trades")
    if target and (sync_writes or nats_server):
        raise CannotRun("--sync-writes and --nats-server cannot change the servers of --target.")
    targets = _read_targets(target or [], ca_file, load_key)
    config = LoadConfig(
        rooms=rooms,
        rate=rate,
        seconds=seconds,
        transport=transport,
        game=game,
        warmup_s=warmup,
        ramp_s=ramp,
        head_start=head_start,
        is_idle=idle,
        processes=min(processes, rooms),
        bots=bots,
        trades=trades,
        chat=chat,
        reconnects=reconnects,
    )
    allow_open_files(config, with_stack=not targets)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.ExitStack() as cleanup:
        stack = None
        if not targets:
            stack = cleanup.enter_context(
                load_stack(config, _warn, sync_writes=sync_writes or None, nats_server=nats_server)
            )
            targets = targets_of(stack, transport)
        progress = cleanup.enter_context(contextlib.closing(ProgressLine()))
        try:
            figures = run_load(config, targets, stack, progress)
        except CannotRun as failure:  # It may quote the target.
            raise CannotRun(printable(str(failure))) from None
    for line in [json.dumps(figures)] if as_json else describe(figures):
        show(line)
    if figures["generator_is_bottleneck"]:
        _warn(BOTTLENECK)
    if figures["errors"]:
        raise typer.Exit(1)


def _read_targets(texts: list[str], ca_file: Path | None, load_key: str) -> list[Target]:
    if not re.fullmatch(r"[ -~]*", load_key := load_key.strip()):
        raise typer.BadParameter("a header can carry only plain ASCII", param_hint="--load-key")
    try:
        if ca_file:
            ssl.create_default_context(cafile=ca_file)
    except OSError:
        raise typer.BadParameter("it holds no PEM certificate", param_hint="--ca-file") from None
    try:
        return [read_target(text, ca_file, load_key) for text in texts]
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--target") from None


def _warn(line: str) -> None:
    print(printable(line), file=sys.stderr)
