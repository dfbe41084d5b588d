"""The only gateway is killed under a crowd, and its supervisor starts another at once."""

import asyncio
import time

from benchmarks.overload.crowd import Crowd

from roundtrip.tools.load.run import Figures
from roundtrip.tools.stack.supervisor import Stack

_SETTLE_S = 5
_LONGEST_RETURN_S = 90


async def kill_gateway(stack: Stack, crowd: Crowd) -> Figures:
    await asyncio.sleep(_SETTLE_S)
    streams, killed_at = crowd.reconnections(), time.monotonic()
    await asyncio.to_thread(stack.process("gateway").kill)

    def returns_s() -> list[float]:
        """Of those who are back now. Whoever is dropped again has not come back yet."""
        times = (player.viewing_since or 0 for player in crowd.players)
        return sorted(round(at - killed_at, 1) for at in times if at > killed_at)

    everybody = len(crowd.players)
    await crowd.wait_until(lambda: len(returns_s()) == everybody, _LONGEST_RETURN_S)
    back = returns_s()
    figures = {
        "connections": everybody,
        "back": len(back),
        "first_back_s": back[0] if back else None,
        "half_back_s": back[everybody // 2] if len(back) > everybody // 2 else None,
        "all_back_s": back[-1] if len(back) == everybody else None,
    }
    audit = await crowd.audit()
    if len(back) < everybody:
        audit["failures"].append(f"{len(back)} of {everybody} were back in {_LONGEST_RETURN_S} s")
    return figures | {"reconnections": crowd.reconnections() - streams} | audit
