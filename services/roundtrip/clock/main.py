"""Starts a clock."""

from roundtrip.bus.connection import open_bus, serve_on
from roundtrip.clock import metrics
from roundtrip.clock.build import build
from roundtrip.runtime.process import Process


async def run(process: Process) -> None:
    async with open_bus(process) as bus:
        clock = build(bus.node, process.settings)
        metrics.ROOMS.set_function(lambda: len(clock.rooms))
        await serve_on(bus, process)
