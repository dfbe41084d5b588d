"""Rooms start and end for twenty minutes. What grows in the last ten?

python -m benchmarks.soak
"""

import argparse
import json
import secrets
import statistics
import sys
import time
from collections import defaultdict

from roundtrip.cli.temp_stack import temp_stack
from roundtrip.tools.load import resource_usage
from roundtrip.tools.load.config import LoadConfig
from roundtrip.tools.load.report import ProgressLine, describe
from roundtrip.tools.load.run import allow_open_files, run_load, targets_of
from roundtrip.tools.load.stats import Counters
from roundtrip.tools.stack.supervisor import Stack

MOST_GROWTH = 0.05
TIME_SCALE = 5
GAME_S = 20 * 60 / TIME_SCALE
SAMPLE_S = 5
JUDGED = ("memory, MB", "subscriptions", "live store, KB")
KEPT_ON_PURPOSE = ("archives", "profiles", "accounts", "leaderboards", "boards", "events")


def sample(stack: Stack) -> dict[str, float]:
    varz = stack.process("nats").role.metrics
    jsz = json.loads(resource_usage.fetch(varz.replace("/varz", "/jsz?streams=true")))
    streams = [each for account in jsz["account_details"] for each in account["stream_detail"]]
    live = [each for each in streams if not each["name"].lower().endswith(KEPT_ON_PURPOSE)]
    memory = resource_usage.read_usage(stack).rss_bytes
    return {
        "memory, MB": sum(memory.values()) / 2**20,
        **{f"  {service}": held / 2**20 for service, held in memory.items()},
        "subscriptions": json.loads(resource_usage.fetch(varz))["subscriptions"],
        "live store, KB": sum(each["state"]["bytes"] for each in live) / 1024,
    }


def growth(series: list[tuple[float, float]]) -> tuple[float, float]:
    """The mean of the second half, and how much a line fitted to that half rises, as a share."""
    times, values = zip(*series[len(series) // 2 :], strict=True)
    slope, mean = statistics.linear_regression(times, values).slope, statistics.mean(values)
    return mean, slope * (times[-1] - times[0]) / mean


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, default=60)
    parser.add_argument("--minutes", type=float, default=20)
    asked = parser.parse_args()
    # The rooms begin over one game's length, so that games end at an even pace from then on.
    load = LoadConfig(asked.rooms, rate=1.5, seconds=asked.minutes * 60, ramp_s=GAME_S)
    allow_open_files(load, with_stack=True)
    series: dict[str, list[tuple[float, float]]] = defaultdict(list)
    show_progress, sampled_at = ProgressLine(), 0.0

    def watch(stage: str, share: float, counters: Counters) -> None:
        nonlocal sampled_at
        show_progress(stage, share, counters)
        if stage == "Measuring" and time.monotonic() - sampled_at >= SAMPLE_S:
            sampled_at = time.monotonic()
            for name, value in sample(stack).items():
                series[name].append((sampled_at, value))

    key = secrets.token_urlsafe(24)
    with temp_stack("soak", time_scale=TIME_SCALE, load_key=key) as stack:
        figures = run_load(load, targets_of(stack, load.transport), stack, watch)
    show_progress.close()
    print(*describe(figures), "", "In the second half      mean   growth", sep="\n")
    for name, values in series.items():
        print("{:<18}{:>10,.1f}{:>+9.1%}".format(name, *growth(values)))
    has_grown = any(growth(series[name])[1] >= MOST_GROWTH for name in JUDGED)
    return int(has_grown or figures["errors"] > 0)


if __name__ == "__main__":
    sys.exit(main())
