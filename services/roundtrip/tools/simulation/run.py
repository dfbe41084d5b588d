"""One seed's run: faults under constant checks, then none until every game ends."""

import traceback
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from random import Random

from roundtrip.mesh.membership import ENGINE, SERVICES
from roundtrip.tools.simulation.scenario import choose_scenario
from roundtrip.tools.simulation.scheduler import Violation
from roundtrip.tools.simulation.world import Tracer, World

_FIRST_GAMES_S = 1.5


@dataclass(frozen=True)
class Report:
    seed: int
    violation: str | None
    digest: int
    """Of the whole trace."""
    seconds: float
    """Of simulated time."""
    faults: Counter[str]
    events: Counter[str]


def run_seed(seed: int, tracer: Tracer | None = None, boards_dir: Path | None = None) -> Report:
    """`tracer` is given the trace, line by line."""
    random = Random(seed)
    world = World(random, choose_scenario(random, boards_dir), tracer)
    violation = None
    try:
        with world.running():
            # The other runs have their first lobbies and tickets under faults.
            if random.random() < 0.4 or world.scenario.replicas[ENGINE] > 4:
                _change_membership(world, random)
            world.injector.schedule(world.scenario.faults_s)
            world.play_out()
    except Violation as broken:
        violation = str(broken)
    except Exception:
        violation = traceback.format_exc()
    updates = (update for checker in world.checkers.values() for update in checker.updates)
    events = Counter(str(event.WhichOneof("kind")) for each in updates for event in each.events)
    scheduler = world.scheduler
    return Report(seed, violation, scheduler.digest, scheduler.now, world.injector.counts, events)


def _change_membership(world: World, random: Random) -> None:
    world.scheduler.run_until(world.scheduler.now + _FIRST_GAMES_S)
    service = random.choice((ENGINE, *SERVICES))
    has_spare = world.scenario.replicas[service] > 1
    change = random.choice(("start", "stop", "stop", "crash")) if has_spare else "start"
    world.change_membership(service, change)
