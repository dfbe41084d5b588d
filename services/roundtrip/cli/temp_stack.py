"""The stack that a command starts for itself: a new folder, free ports, and a NATS of its own."""

import contextlib
import secrets
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from roundtrip.cli.board_flags import name_defaults
from roundtrip.cli.flags import read_settings
from roundtrip.mesh.membership import ADMIN, SERVICES
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.settings import Settings
from roundtrip.tools.load.config import SEATS, LoadConfig
from roundtrip.tools.stack.settings import StackSettings
from roundtrip.tools.stack.supervisor import Stack
from roundtrip.tools.stack.topology import Via

_PRIVATE = {"lan": False, "web_port": 0, "grpc_port": 0, "metrics_port": 0}
# Every client comes from one address.
_UNLIMITED = dict.fromkeys(
    (
        "calls_per_minute",
        "guests_per_hour",
        "histories_per_minute",
        "rooms_per_hour",
        "max_connections_per_address",
    ),
    1_000_000,
)


@contextlib.contextmanager
def temp_stack(
    purpose: str,
    services: Sequence[str] = SERVICES,
    *,
    report: Callable[[str], None] = lambda _line: None,
    keep_on_failure: bool = False,
    via: Via | None = None,
    python: str = sys.executable,
    mount: Callable[[Path], contextlib.AbstractContextManager[Path]] = contextlib.nullcontext,
    **flags: object,
) -> Iterator[Stack]:
    """`flags` override the `ROUNDTRIP_*` variables. Raises CannotRun.

    With `keep_on_failure`, the folder stays if the block raises. `mount` may put another disk in
    the folder's place.
    """
    if "nats" in read_settings(Settings, {}).model_fields_set:
        raise CannotRun(f"The {purpose} stack has a NATS of its own: unset ROUNDTRIP_NATS.")
    data, is_kept = Path(tempfile.mkdtemp(prefix=f"roundtrip-{purpose}-")), False
    try:
        with mount(data) as disk:
            flags = {**_PRIVATE, **_UNLIMITED, **flags, "data": disk}
            settings = read_settings(StackSettings, flags)
            name_defaults(settings.boards_dir)
            is_kept = keep_on_failure
            with Stack(settings, services, report, via, python) as stack:
                yield stack
        is_kept = False
    finally:
        if not is_kept:
            shutil.rmtree(data)


def load_stack(
    load: LoadConfig, report: Callable[[str], None], *, admin: bool = True, **flags: Any
) -> contextlib.AbstractContextManager[Stack]:
    """A stack with room for a load test."""
    return temp_stack(
        "load",
        (*SERVICES, ADMIN) if admin else SERVICES,
        report=report,
        load_key=secrets.token_urlsafe(24),
        # A player who reconnects may be counted twice for a moment.
        max_connections=2 * load.rooms * SEATS,
        max_rooms=2 * load.rooms,
        **flags,
    )
