"""The `roundtrip` command."""

import gc
import importlib
import sys

import typer

COMMANDS = (
    "up",
    "play",
    "demo",
    "verify",
    "review",
    "serve",
    "rooms",
    "admin",
    "backup",
    "restore",
    "board",
    "script",
    "arena",
    "tune",
    "fit-review",
    "load",
    "simulate",
    "chaos",
)
"""Each is a function or a Typer of that name, in the module of that name, with _ for -."""


def main() -> None:
    if sys.argv[1:2] == ["serve"]:
        _speed_up_service_start(sys.argv[2:])
    from roundtrip.runtime.errors import CannotRun

    app = typer.Typer(
        help="Roundtrip: two Korean board games, Travel and Highway, online.",
        callback=lambda: None,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    # Only the command that was asked for is imported, so a service carries none of the tools.
    for name in [name for name in COMMANDS if [name] == sys.argv[1:2]] or COMMANDS:
        python_name = name.replace("-", "_")
        command = getattr(importlib.import_module(f"roundtrip.cli.{python_name}"), python_name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    try:
        app(prog_name="roundtrip")
    except CannotRun as failure:
        sys.exit(str(failure))


def _speed_up_service_start(arguments: list[str]) -> None:
    """It must come before the first import of ours."""
    # Libraries import these if they can: structlog for a console's colours, and nats-py for ws://
    # servers. Only two services have a web port.
    has_web_port = "gateway" in arguments or "admin" in arguments
    for unused in ("rich",) if has_web_port else ("rich", "aiohttp"):
        sys.modules.setdefault(unused, None)  # type: ignore[arg-type]
    # The collector would scan all that the imports make. `run_process` enables it again.
    gc.disable()
