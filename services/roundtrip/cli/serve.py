"""`roundtrip serve`."""

import importlib
from typing import Annotated

import typer

from roundtrip.cli.flags import read_settings, with_flags
from roundtrip.mesh.membership import ADMIN, GATEWAY, SERVICES
from roundtrip.runtime.process import run_process
from roundtrip.runtime.settings import Settings

_SERVICES = (*SERVICES, ADMIN)


@with_flags(Settings)
def serve(
    service: Annotated[str, typer.Argument(help=f"One of: {', '.join(_SERVICES)}.")],
    **flags: object,
) -> None:
    """Run one service.

    Every flag is also a variable: --time-scale is ROUNDTRIP_TIME_SCALE.
    """
    if service not in _SERVICES:
        raise typer.BadParameter(f"choose from {', '.join(_SERVICES)}", param_hint="SERVICE")
    settings = read_settings(Settings, flags)
    run = importlib.import_module(f"roundtrip.{service}.main").run
    run_process(service, settings, run, is_public=service == GATEWAY)
