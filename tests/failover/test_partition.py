"""`make check-partition`, on faster time: the cut outlasts a hold, though not the clock's grace."""

from benchmarks.overload.crowd import seated_crowd
from benchmarks.overload.partition import Partition

from roundtrip.cli.temp_stack import temp_stack
from roundtrip.plans import SHORTEST_HOLD_MS
from roundtrip.tools.chaos.network import Network

TIME_SCALE = 4


async def test_players_lose_nothing_while_their_gateway_cannot_reach_the_clock():
    with Network() as network:
        partition = Partition(network, cut_s=SHORTEST_HOLD_MS / 1000 / TIME_SCALE + 5)
        with temp_stack("cut", via=partition.via, nats_nodes=3, time_scale=TIME_SCALE) as stack:
            async with seated_crowd(stack, rooms=3) as crowd:
                figures = await partition.run(stack, crowd)

    assert figures["failures"] == []
    assert figures["moves_in_cut"] > 0
