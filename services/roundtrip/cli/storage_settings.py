"""Where a command finds the store: in a deployment's settings, or in a data folder."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from roundtrip.cli.flags import read_settings
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.settings import Settings
from roundtrip.tools.stack.data_dir import DataDir
from roundtrip.tools.stack.settings import StackSettings
from roundtrip.tools.stack.supervisor import Stack

Data = Annotated[Path | None, typer.Option(help="The data folder of `roundtrip up`.")]
NatsNodes = Annotated[
    int | None,
    typer.Option(help="That folder's --nats-nodes, if it has no store yet, or several."),
]
NoDatabase = Annotated[bool, typer.Option("--no-database", help="Leave out the admin database.")]


def data_dir_of(data: Path | None) -> DataDir | None:
    """None for a deployment."""
    if data is None and os.environ.get("ROUNDTRIP_NATS"):
        return None
    return DataDir(read_settings(StackSettings, {"data": data}).data)


def running_nats(folder: DataDir) -> str:
    if (run := folder.read_run_file()) is None:
        raise CannotRun(
            f"Roundtrip is not running on {folder.path}: "
            "name its folder with --data, or set ROUNDTRIP_NATS."
        )
    if "nats" not in run:
        raise CannotRun("That stack was given its NATS: leave out --data, and set ROUNDTRIP_NATS.")
    return str(run["nats"])


@contextlib.contextmanager
def open_storage(
    folder: DataDir | None, nats_nodes: int | None, *, is_restore: bool
) -> Iterator[Settings]:
    """The settings with which the services would find NATS, the database and the signing keys.

    For a folder on which nothing runs, NATS is started meanwhile.
    """
    given = read_settings(Settings, {})
    if folder is None:
        if nats_nodes:
            raise CannotRun(
                "--nats-nodes is for --data. A deployment has ROUNDTRIP_STORE_REPLICAS."
            )
        yield given
        return
    found: dict[str, object] = {}
    if not given.admin_database and (is_restore or folder.admin_database.exists()):
        found["admin_database"] = f"sqlite:///{quote(str(folder.admin_database))}"
    if not (given.signing_key_file or is_restore) and folder.signing_keys.exists():
        found["signing_key_file"] = folder.signing_keys
    if folder.is_in_use():
        if is_restore:
            raise CannotRun(f"Roundtrip is running on {folder.path}: stop it first.")
        yield read_settings(Settings, found | {"nats": running_nats(folder)})
        return
    if os.environ.get("ROUNDTRIP_NATS"):
        raise CannotRun("Leave out --data, or unset ROUNDTRIP_NATS: they name two stores.")
    nodes = _nodes(folder, nats_nodes, is_restore)
    settings = read_settings(StackSettings, {"data": folder.path, "nats_nodes": nodes})
    with Stack(settings, services=(), report=lambda line: print(line, file=sys.stderr)) as stack:
        yield read_settings(Settings, found | {"nats": stack.nats_url, "store_replicas": nodes})


def _nodes(folder: DataDir, asked: int | None, is_restore: bool) -> int:
    stored = [nodes for nodes in (1, 3, 5) if folder.nats_store(1, nodes).exists()]
    if not is_restore and not (asked in stored if asked else stored):
        kind = f"store of {asked} nodes" if asked else "store"
        raise CannotRun(
            f"{folder.path} has no {kind}: name the folder of `roundtrip up` with --data."
        )
    if len(stored) > 1 and not asked:
        raise CannotRun(f"{folder.path} has several stores: choose one with --nats-nodes.")
    return asked or max(stored, default=1)
