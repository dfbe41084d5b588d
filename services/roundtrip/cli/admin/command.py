"""What every `roundtrip admin` command shares: its options, and its connection."""

import contextlib
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from roundtrip.cli.admin.connection import Connection, find_server
from roundtrip.runtime.errors import CannotRun

Command = Callable[..., None]

Limit = Annotated[int, typer.Option(min=1, max=200, help="How many to show.")]
After = Annotated[str, typer.Option(help="Where the page before ended.", show_default=False)]
FromDay = Annotated[str, typer.Option("--from", metavar="DAY", help="The first day, in UTC.")]
ToDay = Annotated[str, typer.Option("--to", metavar="DAY", help="The last day, as 2026-03-31.")]

_OPTIONS = "roundtrip.admin.options"


def _note_options(
    context: typer.Context,
    data: Annotated[
        Path | None, typer.Option(help="The data folder of a running `roundtrip up`.")
    ] = None,
    server: Annotated[
        str | None,
        typer.Option(help="The admin service's gRPC: HOST:PORT, or tls://HOST:PORT for a proxy."),
    ] = None,
    key_file: Annotated[Path | None, typer.Option(help="A file with a credential's key.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")] = False,
) -> None:
    given = {"data": data, "server": server, "key_file": key_file, "as_json": as_json}
    context.meta.setdefault(_OPTIONS, {}).update({k: v for k, v in given.items() if v})


def group(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary, callback=_note_options, no_args_is_help=True, rich_markup_mode=None
    )


def command(commands: typer.Typer, name: str) -> Callable[[Command], Command]:
    """Adds a function whose first parameter is the Connection, and gives it the shared options."""
    shared = inspect.signature(_note_options).parameters

    def add(function: Command) -> Command:
        @functools.wraps(function)
        def run(**arguments: Any) -> None:
            context = arguments["context"]
            _note_options(**{each: arguments.pop(each) for each in shared})
            for name, value in arguments.items():
                if isinstance(value, str) and value != value.encode(errors="replace").decode():
                    raise CannotRun(f"The {name} is not in this terminal's encoding.")
            options = dict(context.meta[_OPTIONS])
            as_json = options.pop("as_json", False)
            with contextlib.closing(Connection(*find_server(**options), as_json)) as connection:
                function(connection, **arguments)

        own = list(inspect.signature(function).parameters.values())[1:]
        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared.values())]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        commands.command(name)(run)
        return function

    return add
