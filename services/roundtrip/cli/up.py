"""`roundtrip up`."""

import os
import shlex
import shutil
import signal
import sys
import time
from pathlib import Path

from roundtrip.cli.board_flags import open_boards
from roundtrip.cli.flags import read_settings, with_flags
from roundtrip.client.address import DEFAULT_SERVER
from roundtrip.mesh.membership import ADMIN, SERVICES
from roundtrip.tools.screen import show
from roundtrip.tools.stack.settings import StackSettings
from roundtrip.tools.stack.sign_in import sign_in_link
from roundtrip.tools.stack.supervisor import Stack

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@with_flags(StackSettings)
def up(**flags: object) -> None:
    """Run NATS and the services on this machine, until Ctrl-C.

    Every flag is also a variable: --time-scale is ROUNDTRIP_TIME_SCALE.
    """
    settings = read_settings(StackSettings, flags)
    if settings.boards_dir:
        open_boards(settings.boards_dir, name_all=True)
    for number in _STOP_SIGNALS:
        # Under nohup, the terminal's end is not ours.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    try:
        show("Starting the services.")
        services = (*SERVICES, ADMIN) if settings.admin else SERVICES
        with Stack(settings, services, report=show) as stack:
            _greet(stack)
            while True:
                time.sleep(1)
    except KeyboardInterrupt:
        show("Stopped. The games go on when it is started again.")


def _interrupt(*_: object) -> None:
    # Stopping takes a bounded time, and a second Ctrl-C must not cut it short.
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _greet(stack: Stack) -> None:
    server = f"tls://{stack.grpc}" if stack.settings.tls_cert_file else stack.grpc
    is_default = server == (os.environ.get("ROUNDTRIP_SERVER") or DEFAULT_SERVER)
    play = _command("play") if is_default else _command("play", "--server", server)
    link = sign_in_link(stack) if stack.admin else ""
    show("Roundtrip is up. Ctrl-C stops it.")
    show(f"  In a browser:   {stack.web}")
    show(f"  In a terminal:  {play}")
    show(f"  gRPC:           {stack.grpc}")
    if stack.lan:
        show(f"  On the network: {stack.lan.web}  (gRPC: {stack.lan.grpc})")
    if stack.settings.runs_nats:
        show(f"  List the rooms: {_command('rooms', 'list', '--data', str(stack.data_dir.path))}")
    if link:
        show(f"  Admin console:  {link}")
    if stack.admin:
        again = _command("admin", "sign-in", "--data", str(stack.data_dir.path))
        show(f"  A new sign-in:  {again}")
    show(f"  Data and logs:  {stack.data_dir.path}")


def _command(*arguments: str) -> str:
    """A line that runs this installation when it is pasted into a shell, in any folder."""
    script = Path(sys.executable).with_name("roundtrip")
    if not script.exists():
        return shlex.join([sys.executable, "-m", "roundtrip", *arguments])
    on_path = shutil.which("roundtrip")
    return shlex.join(["roundtrip" if on_path == str(script) else str(script), *arguments])
