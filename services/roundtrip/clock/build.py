"""Puts a clock together, for its process and for the simulation."""

from roundtrip.clock.service import Clock
from roundtrip.mesh.node import Node
from roundtrip.runtime.settings import Settings


def build(node: Node, settings: Settings) -> Clock:
    clock = node.listener = Clock(node, settings.time_scale)
    return clock
