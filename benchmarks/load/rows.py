"""The benchmark's rows: which server each one starts, and under what load."""

from dataclasses import dataclass, field, replace

from roundtrip.tools.load.config import LoadConfig, Transport

RELEASE = "release"
PEERS = ("colyseus", "boardgameio")


@dataclass(frozen=True)
class Row:
    name: str
    load: LoadConfig
    server: str = ""
    """One of the peers, the release, or else this code."""
    stack: dict[str, object] = field(default_factory=dict)
    """Settings that are not the defaults."""
    has_short_games: bool = False
    """Highway's players start with no money, so that games end and begin all the time."""

    def small(self) -> "Row":
        rooms, head_start = max(2, self.load.rooms // 100), self.load.head_start // 10
        load = replace(self.load, rooms=rooms, head_start=head_start, warmup_s=1, seconds=3)
        return replace(self, load=load)


_PACED = LoadConfig(rooms=500, rate=1, seconds=8, warmup_s=3)
_FLAT_OUT = replace(_PACED, rate=0)
_FEW = replace(_PACED, rooms=20)
_CROWD = replace(_PACED, rooms=4000, rate=0.33, warmup_s=5)
_SHORT_GAMES = replace(_PACED, rooms=100, rate=5, game="highway", head_start=100)
_COMPILED_S = 5
"""The peers' warm-up, in which Node compiles them."""

IN_TURNS = (
    Row("colyseus", replace(_PACED, warmup_s=_COMPILED_S), "colyseus"),
    Row("ws", _PACED),
    Row("boardgame.io", replace(_PACED, warmup_s=_COMPILED_S), "boardgameio"),
    Row("boardgame.io-flat-out", replace(_FLAT_OUT, warmup_s=_COMPILED_S), "boardgameio"),
    Row("flat-out", _FLAT_OUT),
)
"""Each round starts these afresh, one after another, so a slow minute falls on all alike."""

SET_UP_ONCE = (
    Row("synced", _PACED, stack={"sync_writes": True}),
    Row("grpc", replace(_PACED, transport=Transport.GRPC)),
    Row("three-nodes", _PACED, stack={"nats_nodes": 3, "sync_writes": True}),
    Row("highway", replace(_PACED, game="highway")),
    Row("mid-game", replace(_PACED, head_start=120)),
    Row("short-games", _SHORT_GAMES, has_short_games=True),
    Row("20-rooms", _FEW),
    Row("20-rooms-release", _FEW, RELEASE),
    Row("4000-rooms", _CROWD),
    Row("4000-rooms-release", _CROWD, RELEASE),
    # Three windows end before the prompts' deadlines.
    Row("idle", LoadConfig(rooms=1000, rate=0.5, seconds=5, warmup_s=4, is_idle=True)),
)
"""Each of these is measured in one window after another."""
