"""`roundtrip admin players export` and `delete`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from roundtrip.cli.admin.command import command
from roundtrip.cli.admin.connection import Connection
from roundtrip.cli.admin.players import PlayerId
from roundtrip.runtime.errors import CannotRun
from roundtrip.v1 import moderation_pb2 as api

commands = typer.Typer()


@command(commands, "export")
def export(
    admin: Connection,
    player_id: PlayerId,
    output: Annotated[Path | None, typer.Option(help="The file, if not standard output.")] = None,
) -> None:
    """Write all that is kept of a player, as JSON."""
    text = admin.call(api.ExportPlayerRequest(player_id=player_id), api.ExportPlayerResponse).json
    if output is None:
        # A terminal gets ASCII, on which it does not act.
        is_shown = sys.stdout.isatty()
        sys.stdout.buffer.write(
            f"{json.dumps(json.loads(text), indent=2, ensure_ascii=is_shown)}\n".encode()
        )
        return
    try:
        output.write_text(text, encoding="utf-8")
    except OSError as error:
        raise CannotRun(f"Cannot write {output}: {error.strerror}.") from None


@command(commands, "delete")
def delete(
    admin: Connection,
    player_id: PlayerId,
    yes: Annotated[bool, typer.Option("--yes", help="Needed, since it cannot be undone.")] = False,
) -> None:
    """Delete a player's profile, names and chat. The others' records stay whole."""
    if not yes:
        raise CannotRun("A deletion cannot be undone: add --yes to go ahead.")
    done = admin.call(api.DeletePlayerRequest(player_id=player_id), api.DeletePlayerResponse)
    state = "is deleted" if done.finished else "is being deleted, which goes on by itself"
    admin.print(done, [f"{player_id} {state}."])
