"""`roundtrip restore`."""

import contextlib
import shutil
import sys
import tempfile
from pathlib import Path
from typing import IO, Annotated

import typer
import uvloop

from roundtrip.cli.storage_settings import Data, NatsNodes, NoDatabase, data_dir_of, open_storage
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.logs import configure_logs
from roundtrip.tools.backup.file import BackupReader
from roundtrip.tools.backup.restore import restore_backup
from roundtrip.tools.screen import show


def restore(
    file: Annotated[Path, typer.Argument(help="From `roundtrip backup`; - is standard input.")],
    data: Data = None,
    nats_nodes: NatsNodes = None,
    no_database: NoDatabase = False,
    check: Annotated[
        bool, typer.Option("--check", help="Only check that the file is whole.")
    ] = False,
) -> None:
    """Put a backup into an empty store and database, while the services are stopped.

    It restores to the deployment of ROUNDTRIP_NATS and the services' other settings, or else to a
    data folder for `roundtrip up`, which need not exist yet.
    """
    configure_logs("restore", "error")
    with contextlib.ExitStack() as opened:
        name = "The input" if str(file) == "-" else str(file)
        backup = BackupReader(_open(file, opened), name)
        if check:
            show(f"{name} is whole: {backup.manifest.describe()}.")
            return
        folder = data_dir_of(data)
        settings = opened.enter_context(open_storage(folder, nats_nodes, is_restore=True))
        restored = uvloop.run(
            restore_backup(settings, backup, folder, with_database=not no_database)
        )
    show(f"Restored {restored.describe()}.")
    if not restored.signing_key_id:
        show("Start the services with the signing keys that they had, or guests are signed out.")
    if nats_nodes and nats_nodes > 1:
        show(f"Start it with --nats-nodes {nats_nodes}.")


def _open(file: Path, opened: contextlib.ExitStack) -> IO[bytes]:
    """A pipe is copied first, since all of a backup is checked before any of it is restored."""
    try:
        source = sys.stdin.buffer if str(file) == "-" else opened.enter_context(file.open("rb"))
        if source.seekable():
            return source
        if source.isatty():
            raise CannotRun("A backup cannot be typed: send the file in, and ask for no terminal.")
        copy = opened.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(source, copy)
        copy.seek(0)
    except OSError as error:
        raise CannotRun(f"Cannot read {file}: {error.strerror}.") from None
    return copy
