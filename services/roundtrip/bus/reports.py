"""Players' reports, in a stream where they wait for the admin service."""

import contextlib
from collections.abc import Container

from nats.js import api

from roundtrip.bus.store import Store
from roundtrip.bus.stream_reader import StreamReader
from roundtrip.runtime.deletion import remove_from_report
from roundtrip.runtime.errors import Conflict
from roundtrip.v1.report_pb2 import StoredReport

REPORTS = "REPORTS"

_SUBJECT = "roundtrip.report"
_MOST = 10_000
_DAY_S = 86_400


class ReportStream:
    """The gateway's ReportLog."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def declare(self, keep_days: float) -> None:
        await self._store.declare(
            api.StreamConfig(
                name=REPORTS,
                subjects=[f"{_SUBJECT}.*"],
                max_msgs_per_subject=1,
                max_msgs=_MOST,
                max_age=keep_days * _DAY_S,
            )
        )

    async def add(self, report: StoredReport) -> None:
        """A repeat leaves the first, whose evidence is the nearer to what happened."""
        with contextlib.suppress(Conflict):
            await self._store.append(f"{_SUBJECT}.{report.id}", report.SerializeToString(), 0)

    async def remove_players(self, player_ids: Container[str]) -> None:
        """Raises Conflict if a report has been changed meanwhile."""
        async for message in StreamReader(self._store, REPORTS).scan():
            report = StoredReport.FromString(message.data)
            remove_from_report(report, player_ids)
            if (data := report.SerializeToString()) != message.data:
                await self._store.append(message.subject, data, message.sequence)
