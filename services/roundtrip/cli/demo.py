"""`roundtrip demo`."""

import signal

import uvloop

from roundtrip.cli.temp_stack import temp_stack
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.logs import configure_logs
from roundtrip.tools.demo.run import TIME_SCALE, run_demo
from roundtrip.tools.screen import show


def demo() -> None:
    """Show the whole system in a minute: both games, a pause, a killed engine, and the latency."""
    configure_logs("demo", "error")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    show("Starting NATS, and two replicas of each of the five services.")
    with temp_stack("demo", report=show, replicas=2, time_scale=TIME_SCALE) as stack:
        try:
            uvloop.run(run_demo(stack, show))
        except Refused as refused:
            raise CannotRun(f"The demo was refused: {refused}") from None
