"""More moves are offered than the services can carry, and then few again.

A room has one move in flight at a time. The offered load is what the rooms would play at their
pace if every move were answered at once.
"""

import asyncio
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Sequence

from benchmarks.overload.crowd import USUAL_PERIOD_S, Crowd

from roundtrip.client.link import CALL_TIMEOUT_S, call_once
from roundtrip.ids import new_id
from roundtrip.refusal import Refused, code_name
from roundtrip.tools.chaos.throttle import throttled
from roundtrip.tools.load.config import Target, Transport
from roundtrip.tools.load.player import link_to
from roundtrip.tools.load.resource_usage import read_usage
from roundtrip.tools.load.run import Figures
from roundtrip.tools.stack.supervisor import Stack
from roundtrip.v1 import matchmaking_pb2 as api
from roundtrip.v1.gateway_pb2 import CreateGuestRequest, CreateGuestResponse
from roundtrip.v1.table_pb2 import BOT_LEVEL_NORMAL

OVERLOAD = 3
STARVED_S = 36

_GROWTH = 1.4
_CARRIED = 0.9
"""The share of the offered load below which the services are saturated."""
_SETTLE_S = 2
_STEP_S = 4
_OVERLOAD_S = 15
_LONGEST_RECOVERY_S = 60
_NORMAL_FOR_S = 5
_NEWCOMER_PERIOD_S = 0.5
_COLUMNS = {
    "offered/s": "offered_per_s",
    "moves/s": "moves_per_s",
    "worst s": "worst_second",
    "p50 ms": "p50_ms",
    "p99 ms": "p99_ms",
    "services %": "services_cpu_pct",
    "generator %": "generator_cpu_pct",
    "reconnects": "reconnections",
}


class Saturation:
    def __init__(
        self, stack: Stack, crowd: Crowd, scale: float, say: Callable[[str], None]
    ) -> None:
        """Each stage lasts `scale` times its usual length."""
        self._stack = stack
        self._crowd = crowd
        self._scale = scale
        self._say = say
        self._stages: list[Figures] = []
        self._new_games: dict[tuple[str, str], list[float]] = defaultdict(list)
        """How long newcomers waited, by stage and outcome."""

    async def run(self) -> Figures:
        self._say(f"{'':<24}" + "".join(f"{title:>12}" for title in _COLUMNS))
        best = await self._find_best()
        usual = await self._stage(
            "an eighth, before", OVERLOAD * best / 8, 2 * _STEP_S, settle_s=2 * _SETTLE_S
        )
        await self._stage("2 x best", 2 * best, _STEP_S)
        best = self._best()
        overloaded = await self._stage(f"{OVERLOAD} x best", OVERLOAD * best, _OVERLOAD_S)
        with throttled(self._stack.processes, 0.5):
            name = f"{OVERLOAD} x best, half the CPU"
            starved = await self._stage(name, OVERLOAD * best, STARVED_S, settle_s=0)
        low = OVERLOAD * best / 8
        normal_p99_ms = round(2 * (usual["p99_ms"] or 0), 1)
        normal_after_s = await self._await_normal(low, normal_p99_ms)
        await self._stage("an eighth, after", low, _STEP_S, settle_s=0)
        best = self._best()
        figures = {
            "connections": len(self._crowd.players),
            "best_moves_per_s": best,
            "overloaded_pct_of_best": round(100 * overloaded["moves_per_s"] / best),
            "starved_pct_of_best": round(100 * starved["moves_per_s"] / best),
            "normal_p99_ms": normal_p99_ms,
            "normal_after_s": normal_after_s,
            "reconnections": self._crowd.reconnections(),
        }
        audit = await self._crowd.audit()
        if normal_after_s is None:
            audit["failures"].append(f"latency was not normal after {_LONGEST_RECOVERY_S} s")
        return figures | audit | {"stages": self._stages, "new_games": self._report_new_games()}

    async def _find_best(self) -> int:
        """Raises the load until it is not carried, and raising it gains little."""
        offered = 2 * len(self._crowd.rooms) / USUAL_PERIOD_S
        while True:
            before = self._best()
            moves = (await self._stage("rising", offered, _STEP_S))["moves_per_s"]
            if moves < _CARRIED * offered and _CARRIED * moves < before:
                return self._best()
            offered *= _GROWTH

    def _best(self) -> int:
        return max([1, *(stage["moves_per_s"] for stage in self._stages)])

    async def _stage(
        self, name: str, offered: float, seconds: int, settle_s: float = _SETTLE_S
    ) -> Figures:
        crowd, latencies_s = self._crowd, self._crowd.tally.latencies_s
        reconnections = crowd.reconnections()
        crowd.set_period(len(crowd.rooms) / offered)
        await asyncio.sleep(settle_s * self._scale)
        newcomers = asyncio.create_task(self._send_newcomers(name))
        first, began_at, own_cpu_s = len(latencies_s), time.monotonic(), time.process_time()
        cpu_s = self._services_cpu_s()
        rates = [(await self._second())[0] for _ in range(max(2, round(seconds * self._scale)))]
        newcomers.cancel()
        elapsed_s, done = time.monotonic() - began_at, latencies_s[first:]
        stage = {
            "stage": name,
            "offered_per_s": round(offered),
            "moves_per_s": round(len(done) / elapsed_s),
            "worst_second": round(min(rates)),
            "p50_ms": _percentile_ms(done, 50),
            "p99_ms": _percentile_ms(done, 99),
            "services_cpu_pct": round(100 * (self._services_cpu_s() - cpu_s) / elapsed_s),
            "generator_cpu_pct": round(100 * (time.process_time() - own_cpu_s) / elapsed_s),
            "reconnections": crowd.reconnections() - reconnections,
        }
        self._stages.append(stage)
        self._say(f"{name:<24}" + "".join(f"{stage[key]!s:>12}" for key in _COLUMNS.values()))
        return stage

    async def _second(self) -> tuple[float, float | None]:
        """The next second's moves, and their 99th percentile in milliseconds."""
        latencies_s = self._crowd.tally.latencies_s
        first, began_at = len(latencies_s), time.monotonic()
        await asyncio.sleep(1)
        done = latencies_s[first:]
        return len(done) / (time.monotonic() - began_at), _percentile_ms(done, 99)

    async def _await_normal(self, offered: float, most_p99_ms: float) -> float | None:
        """Seconds until a run of seconds begins in which the load is carried, and quickly."""
        self._crowd.set_period(len(self._crowd.rooms) / offered)
        cut_at = normal_since = time.monotonic()
        while normal_since - cut_at < _LONGEST_RECOVERY_S:
            rate, p99_ms = await self._second()
            if p99_ms is None or p99_ms > most_p99_ms or rate < 0.8 * offered:
                normal_since = time.monotonic()
            elif time.monotonic() - normal_since >= _NORMAL_FOR_S * self._scale:
                return round(normal_since - cut_at, 1)
        return None

    def _services_cpu_s(self) -> float:
        return sum(read_usage(self._stack).cpu_s.values())

    async def _send_newcomers(self, stage: str) -> None:
        """One at a time. The last is heard out even after the stage has ended."""

        async def visit() -> None:
            began_at = time.monotonic()
            outcome = await _try_new_game(self._crowd.target)
            self._new_games[stage, outcome].append(time.monotonic() - began_at)

        while True:
            await asyncio.shield(visit())
            await asyncio.sleep(_NEWCOMER_PERIOD_S)

    def _report_new_games(self) -> list[Figures]:
        self._say(f"\n{'New games':<24}{'':<36}{'times':>8}{'median ms':>12}{'longest ms':>12}")
        rows = []
        for (stage, outcome), waits_s in self._new_games.items():
            median, longest = round(1000 * statistics.median(waits_s)), round(1000 * max(waits_s))
            self._say(f"{stage:<24}{outcome:<36}{len(waits_s):>8}{median:>12}{longest:>12}")
            rows.append(
                {"stage": stage, "outcome": outcome, "times": len(waits_s), "longest_ms": longest}
            )
        return rows


async def _try_new_game(target: Target) -> str:
    link = link_to(target, Transport.WS)
    request = api.CreateLobbyRequest(
        request_id=new_id(),
        rules=api.LobbyRules(game="travel"),
        bots=[BOT_LEVEL_NORMAL],
        start=True,
    )
    try:
        async with asyncio.timeout(CALL_TIMEOUT_S):
            guest = await call_once(link, CreateGuestRequest(), CreateGuestResponse, "")
            await call_once(link, request, api.CreateLobbyResponse, guest.token)
    except TimeoutError:
        return "no answer"
    except Refused as refused:
        retry_ms = refused.refusal.retry_after_ms
        advice = f"retry in {retry_ms / 1000:.0f} s" if retry_ms else "no time to retry"
        return f"{code_name(refused.code)}, {advice}"
    finally:
        await link.close()
    return "started"


def _percentile_ms(seconds: Sequence[float], percent: int) -> float | None:
    return round(1000 * sorted(seconds)[len(seconds) * percent // 100], 1) if seconds else None
