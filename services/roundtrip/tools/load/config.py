"""What a load test is asked to do, and to which gateways."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

SEATS = 4

_TARGET = re.compile(
    r"(?:(?P<secure>tls|https|wss)://|(?:http|ws)://)?"
    r"(?P<address>(?:[A-Za-z0-9._-]{1,253}|\[[0-9A-Fa-f:.]+\]):(?P<port>[0-9]{1,5}))/?"
)


class Transport(StrEnum):
    WS = "ws"
    GRPC = "grpc"


@dataclass(frozen=True)
class Target:
    """A gateway's page for WebSockets, or its gRPC port."""

    address: str
    is_secure: bool = False
    ca_file: Path | None = None
    """The authorities to trust, if not the usual ones."""
    load_key: str = field(default="", repr=False)


def read_target(text: str, ca_file: Path | None = None, load_key: str = "") -> Target:
    """Raises ValueError."""
    found = _TARGET.fullmatch(text)
    if not found or not 0 < int(found["port"]) < 2**16:
        raise ValueError(f"{text!r} is neither HOST:PORT nor tls://HOST:PORT.")
    return Target(found["address"], bool(found["secure"] or ca_file), ca_file, load_key)


@dataclass(frozen=True)
class LoadConfig:
    rooms: int
    rate: float
    """Moves a second in each room; 0 is as fast as they are answered."""
    seconds: float
    transport: Transport = Transport.WS
    game: str = "travel"
    warmup_s: float = 5
    ramp_s: float = 0
    """The rooms' first games begin over this long, so that they do not all end together."""
    head_start: int = 0
    """Moves that each room plays flat out before the warm-up."""
    is_idle: bool = False
    """Each room makes one move as the warm-up begins, and no other."""
    processes: int = 1
    bots: int = 0
    """Seats of each room that bots take."""
    trades: float = 0
    """This and the next two are chances for each move."""
    chat: float = 0
    reconnects: float = 0

    @property
    def humans(self) -> int:
        return SEATS - self.bots
