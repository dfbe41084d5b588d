"""The review worker's process: its priority, its limits and its end."""

import asyncio
import os
import signal
import sys
from dataclasses import replace

import pytest
from tests.bots.review_service.stored_game import store_copy
from tests.fixtures.stacks import eventually

from roundtrip.bots.review_service import worker as worker_module
from roundtrip.bots.review_service.worker import Worker
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.bots_pb2 import WeighTradesResponse

PARENT = """
import time
from roundtrip.bots.review_service import worker
worker.NICENESS = 0
process = worker._Process()
print(process.popen.pid, flush=True)
time.sleep(600)
"""


@pytest.fixture
async def replay(store, replays):
    return await replays.fetch(await store_copy(store.jetstream))


@pytest.fixture(autouse=True)
def usual_priority(monkeypatch):
    """At its own, a worker would wait for every test that runs beside this one."""
    monkeypatch.setattr(worker_module, "NICENESS", 0)


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


async def test_it_yields_to_its_parent(tasks, replay, monkeypatch):
    monkeypatch.undo()
    worker = Worker(tasks)
    job = asyncio.create_task(worker.run("review", replay))
    pid = await eventually(lambda: worker.pid)
    assert os.getpriority(os.PRIO_PROCESS, pid) == min(19, os.nice(0) + 10)

    job.cancel()
    await asyncio.wait([job])
    await worker.stop()
    assert not is_running(pid)


async def test_it_outlives_a_fault_and_is_replaced_if_it_dies(tasks, replay):
    worker = Worker(tasks, idle_s=600)
    assert worker.pid is None

    failed = await worker.run("review", replace(replay, pages=[*replay.pages, b"\xff"]))
    first = worker.pid
    assert failed.refusal == codes.REFUSAL_CODE_REVIEW_FAILED
    assert "DecodeError" in failed.cause
    weighed = await worker.run("trades", replay)
    assert WeighTradesResponse.FromString(weighed.response).trades
    assert worker.pid == first

    os.kill(first, signal.SIGKILL)
    assert (await worker.run("trades", replay)).response == weighed.response
    assert worker.pid != first
    await worker.stop()


async def test_it_ends_when_it_is_idle(tasks, replay):
    worker = Worker(tasks, idle_s=0)
    await worker.run("trades", replay)
    pid = worker.pid
    await eventually(lambda: not is_running(pid))


async def test_a_game_that_takes_too_much_cpu_fails_with_no_second_try(tasks, replay):
    endless = replace(replay, pages=replay.pages * 300)
    reply = await Worker(tasks, most_cpu_s=0.001).run("review", endless)
    assert (reply.refusal, reply.cause) == (
        codes.REFUSAL_CODE_REVIEW_FAILED,
        "it took over 0.001 s of CPU",
    )


async def test_a_busy_machine_is_not_held_against_the_game(tasks, replay):
    worker = Worker(tasks, most_s=0)
    with pytest.raises(Refused) as raised:
        await worker.run("review", replay)
    assert raised.value.code == codes.REFUSAL_CODE_UNAVAILABLE
    assert worker.pid is None


async def test_a_game_on_which_two_workers_die_fails(tasks, replay):
    worker, killed = Worker(tasks), set()
    job = asyncio.create_task(worker.run("review", replay))
    while not job.done():
        if (pid := worker.pid) and pid not in killed:
            killed.add(pid)
            os.kill(pid, signal.SIGKILL)
        await asyncio.sleep(0)
    assert (job.result().cause, len(killed)) == ("its worker died 2 times", 2)


async def test_it_ends_with_a_parent_that_is_killed():
    parent = await asyncio.create_subprocess_exec(
        sys.executable, "-c", PARENT, stdout=asyncio.subprocess.PIPE
    )
    assert is_running(int(await parent.stdout.readline()))
    parent.kill()
    # The worker has the same output, which ends only when both have.
    assert await parent.stdout.read() == b""
    await parent.wait()
