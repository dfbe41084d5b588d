"""What a stack on this machine has used, as the kernel and the gateways count it."""

import contextlib
import math
import urllib.request
from collections import Counter
from dataclasses import dataclass

import psutil
from prometheus_client.parser import text_string_to_metric_families

from roundtrip.mesh.membership import GATEWAY
from roundtrip.tools.stack.supervisor import Stack

_TURN_LATENCY = "roundtrip_turn_latency_seconds_bucket"
_EVENTS_BEHIND = "roundtrip_admin_events_behind"


@dataclass(frozen=True)
class Usage:
    cpu_s: dict[str, float]
    """User and system time, by service, NATS included."""
    rss_bytes: dict[str, int]
    pids: frozenset[int]


def read_usage(stack: Stack) -> Usage:
    cpu_s = {member.role.service: 0.0 for member in stack.processes}
    rss_bytes, pids = dict.fromkeys(cpu_s, 0), set()
    for member in stack.processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(member.pid)
            times = process.cpu_times()
            cpu_s[member.role.service] += times.user + times.system
            rss_bytes[member.role.service] += process.memory_info().rss
            pids.add(process.pid)
    return Usage(cpu_s, rss_bytes, frozenset(pids))


def machine_cpu_s() -> float:
    times = psutil.cpu_times()
    return sum(getattr(times, kind, 0) for kind in ("user", "nice", "system", "irq", "softirq"))


def read_turn_latency(stack: Stack) -> Counter[float]:
    """The gateways' histogram: how many commands took no longer than each bound, in seconds."""
    counts: Counter[float] = Counter()
    for member in stack.replicas(GATEWAY):
        # A gateway that is down has been counted as an error already.
        with contextlib.suppress(OSError):
            for family in text_string_to_metric_families(fetch(member.role.metrics)):
                for sample in family.samples:
                    if sample.name == _TURN_LATENCY:
                        counts[float(sample.labels["le"])] += int(sample.value)
    return counts


def read_events_behind(stack: Stack) -> float:
    """How many events the admin service has yet to index; 0 if it is absent or down."""
    with contextlib.suppress(OSError):
        if admin := stack.admin:
            page = fetch(f"{admin.metrics}?name[]={_EVENTS_BEHIND}")
            return sum(each.samples[0].value for each in text_string_to_metric_families(page))
    return 0


def percentile_ms(counts: Counter[float], percent: float) -> float | None:
    """As Prometheus computes it, along a straight line through the bucket that holds it."""
    rank = counts[math.inf] * percent / 100
    lower, below = 0.0, 0
    for upper, count in sorted(counts.items()):
        if count >= rank > 0:
            width = 0 if upper == math.inf else upper - lower
            return round(1000 * (lower + width * (rank - below) / (count - below)), 2)
        lower, below = upper, count
    return None


def fetch(url: str) -> str:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(url, timeout=10) as page:
        return str(page.read().decode())
