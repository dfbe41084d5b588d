"""Starts a clock."""

from prometheus_client import Gauge

from roundtrip.bus.connection import open_bus, serve_on
from roundtrip.clock.service import Clock
from roundtrip.runtime.process import Process

ROOMS = Gauge("roundtrip_rooms_watched", "Unfinished rooms that this clock owns.")


async def run(process: Process) -> None:
    async with open_bus(process) as bus:
        clock = bus.node.listener = Clock(bus.node, process.settings.time_scale)
        ROOMS.set_function(lambda: len(clock.rooms))
        await serve_on(bus, process)
