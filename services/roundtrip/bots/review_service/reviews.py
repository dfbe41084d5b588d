"""Answers GetReview and WeighTrades.

A call joins its room's job, or starts one, and waits a moment for it. The job outlasts the call,
and its answer is kept in memory for the caller's next try, or in case the store did not take it.
Callers try a room's owner first, so replicas do not repeat each other's work.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args

import structlog
from prometheus_client import Counter, Histogram

from roundtrip.bots.review_service.job import Kind
from roundtrip.bots.review_service.replays import Replays
from roundtrip.bots.review_service.storage import ReviewStorage, load, save
from roundtrip.bots.review_service.worker import Worker
from roundtrip.ids import check_id
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import internal_error
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1 import refusal_pb2 as codes

log = structlog.get_logger()

MOST_QUEUED = 16
KEEP_FINISHED_S = 3600
_MOST_FINISHED = 256
_WAIT_S = 1.5
"""Well within the time that a call between services is given."""
_WORKING_RETRY_MS, _QUEUE_FULL_RETRY_MS = 1000, 5000
_PASSING = (
    codes.REFUSAL_CODE_UNAVAILABLE,
    codes.REFUSAL_CODE_REVIEW_NOT_READY,
    codes.REFUSAL_CODE_GAME_NOT_OVER,
    codes.REFUSAL_CODE_ROOM_GONE,
)
"""Any other refusal is kept, so that a game which cannot be reviewed is not tried in a loop."""

JOBS = Counter(
    "roundtrip_reviews",
    "Games that were reviewed, or whose trades were weighed, and those that could not be.",
    ["kind", "outcome"],
)
CPU_TIME = Histogram(
    "roundtrip_review_seconds",
    "The worker's CPU time for one game.",
    ["kind"],
    buckets=(0.1, 0.3, 1, 2, 5, 15, 60, 180),
)


@dataclass(frozen=True, slots=True)
class _FinishedJob:
    answer: bytes | codes.Refusal
    until: float


class Reviews:
    def __init__(
        self,
        tasks: Tasks,
        replays: Replays,
        storage: ReviewStorage,
        worker: Worker,
        now: Callable[[], float],
    ) -> None:
        self._tasks = tasks
        self._replays = replays
        self._storage = storage
        self._worker = worker
        self._now = now
        self._jobs: dict[tuple[Kind, str], asyncio.Future[_FinishedJob]] = {}
        self._finished: dict[tuple[Kind, str], _FinishedJob] = {}
        self._working = asyncio.Lock()
        self._queued = 0
        for kind in get_args(Kind):
            CPU_TIME.labels(kind)
            for outcome in ("computed", "failed", "queue_full"):
                JOBS.labels(kind, outcome)

    async def answer(self, kind: Kind, room_id: str) -> bytes:
        """The serialized response. Raises Refused."""
        # At every call: a replay expires, and a restore can set a game running again.
        await self._replays.require_ended(check_id(room_id, "room_id"))
        finished = self._finished.get((kind, room_id))
        if not finished or finished.until <= self._now():
            finished = await self._wait_for_job(kind, room_id)
        if isinstance(finished.answer, bytes):
            return finished.answer
        raise Refused.of(finished.answer)

    async def _wait_for_job(self, kind: Kind, room_id: str) -> _FinishedJob:
        if not (job := self._jobs.get((kind, room_id))):
            job = self._jobs[kind, room_id] = asyncio.get_running_loop().create_future()
            self._tasks.spawn(self._run_job(kind, room_id))
        await asyncio.wait([job], timeout=_WAIT_S)
        if not job.done():
            raise Refused(codes.REFUSAL_CODE_REVIEW_NOT_READY, _WORKING_RETRY_MS)
        return job.result()

    async def _run_job(self, kind: Kind, room_id: str) -> None:
        answer: bytes | codes.Refusal
        try:
            answer = await (self._review(room_id) if kind == "review" else self._run(kind, room_id))
        except Refused as refused:
            answer = refused.refusal
        except Exception:
            answer = internal_error("a review failed", room=room_id).refusal
        key, finished = (kind, room_id), _FinishedJob(answer, self._now() + KEEP_FINISHED_S)
        self._finished.pop(key, None)
        if isinstance(answer, bytes) or answer.code not in _PASSING:
            self._finished[key] = finished
        if len(self._finished) > _MOST_FINISHED:
            del self._finished[next(iter(self._finished))]
        self._jobs.pop(key).set_result(finished)

    async def _review(self, room_id: str) -> bytes:
        if (response := await load(self._storage, room_id)) is None:
            response = await self._run("review", room_id)
            await save(self._storage, room_id, response)
        return response

    async def _run(self, kind: Kind, room_id: str) -> bytes:
        if self._queued >= MOST_QUEUED:
            JOBS.labels(kind, "queue_full").inc()
            raise Refused(codes.REFUSAL_CODE_REVIEW_NOT_READY, _QUEUE_FULL_RETRY_MS)
        self._queued += 1
        try:
            # Only the game that is being worked on is fetched, and so in memory.
            async with self._working:
                reply = await self._worker.run(kind, await self._replays.fetch(room_id))
        finally:
            self._queued -= 1
        if reply.cause:
            JOBS.labels(kind, "failed").inc()
            log.error("a game could not be reviewed", room=room_id, cause=reply.cause)
        if reply.refusal:
            raise Refused(reply.refusal)
        JOBS.labels(kind, "computed").inc()
        CPU_TIME.labels(kind).observe(reply.cpu_seconds)
        return reply.response
