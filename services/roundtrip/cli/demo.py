"""`roundtrip demo`."""

import signal
import tempfile
from pathlib import Path

import uvloop

from roundtrip.refusal import Refused
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.logs import configure_logs
from roundtrip.tools.demo.show import TIME_SCALE, run_show
from roundtrip.tools.stack.settings import StackSettings
from roundtrip.tools.stack.supervisor import Stack
from roundtrip.tools.terminal.screen import show


def demo() -> None:
    """Show the whole system in a minute: both games, a pause, a killed engine, and the latency."""
    configure_logs("demo", "error")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="roundtrip-demo-") as folder:
        settings = StackSettings(data=Path(folder), web_port=0, replicas=2, time_scale=TIME_SCALE)
        if not settings.runs_nats:
            raise CannotRun("The demo's stack has a NATS of its own: unset ROUNDTRIP_NATS.")
        show("Starting NATS, and two replicas of each of the five services.")
        with Stack(settings, report=show) as stack:
            try:
                uvloop.run(run_show(stack, show))
            except Refused as refused:
                raise CannotRun(f"The demo was refused: {refused}") from None
