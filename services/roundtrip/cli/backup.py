"""`roundtrip backup`."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Annotated

import typer
import uvloop

from roundtrip.cli.storage_settings import Data, NatsNodes, NoDatabase, data_dir_of, open_storage
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.logs import configure_logs
from roundtrip.tools.backup.take import take_backup


def backup(
    file: Annotated[Path, typer.Argument(help="The new file; - is standard output.")],
    data: Data = None,
    nats_nodes: NatsNodes = None,
    no_database: NoDatabase = False,
) -> None:
    """Save the games, the players and the admin database in one file, while people play.

    It backs up the deployment of ROUNDTRIP_NATS and the services' other settings, or else the data
    folder of `roundtrip up`, running or not.
    """
    configure_logs("backup", "error")
    with (
        _create(file) as output,
        open_storage(data_dir_of(data), nats_nodes, is_restore=False) as settings,
    ):
        manifest = uvloop.run(take_backup(settings, output, with_database=not no_database))
    print(f"Backed up {manifest.describe()}.", file=sys.stderr)


@contextlib.contextmanager
def _create(file: Path) -> Iterator[IO[bytes]]:
    """The file gets its name only when it is whole and on disk. Only its owner can read it."""
    if str(file) == "-":
        if sys.stdout.isatty():
            raise CannotRun("A backup is not text: send it to a file, and ask for no terminal.")
        yield sys.stdout.buffer
        return
    try:
        if file.exists():
            raise CannotRun(f"{file} exists already: name a new file.")
        descriptor, name = tempfile.mkstemp(".partial", f".{file.name}.", file.parent)
        try:
            with os.fdopen(descriptor, "wb") as output:
                yield output
                output.flush()
                os.fsync(descriptor)
            Path(name).replace(file)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise CannotRun(f"Cannot write {file}: {error.strerror}.") from None
