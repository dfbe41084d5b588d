"""The rooms' records, their archives and the boards, in JetStream."""

from collections.abc import AsyncIterator, Callable

from nats.js import api

from roundtrip.bus.outcomes import Outcomes
from roundtrip.bus.store import Store
from roundtrip.bus.stream_reader import StreamReader
from roundtrip.v1.room_pb2 import Outcome

ROOMS, _ROOM = "ROOMS", "roundtrip.room"
ARCHIVES, ARCHIVE = "ARCHIVES", "roundtrip.archive"
BOARDS, _BOARD = "BOARDS", "roundtrip.board"
_DAY_S = 86_400


class RoomStorage:
    """The engine's Storage."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._outcomes = Outcomes(store)

    async def declare(self, keep_replays_days: float) -> None:
        # No age limit, and never the oldest thrown out: that is a quiet room's record.
        rooms = api.StreamConfig(
            name=ROOMS,
            subjects=[f"{_ROOM}.*"],
            max_msgs_per_subject=1,
            discard=api.DiscardPolicy.NEW,
        )
        archives = api.StreamConfig(
            name=ARCHIVES,
            subjects=[f"{ARCHIVE}.*.*"],
            max_msgs_per_subject=1,
            max_age=keep_replays_days * _DAY_S,
        )
        boards = api.StreamConfig(name=BOARDS, subjects=[f"{_BOARD}.*"], max_msgs_per_subject=1)
        for config in (rooms, archives, boards):
            await self._store.declare(config)
        await self._outcomes.declare()

    async def monitor(self) -> None:
        await self._store.monitor(ROOMS, ARCHIVES)

    async def append(self, room_id: str, record: bytes, after: int) -> int:
        return await self._store.append(f"{_ROOM}.{room_id}", record, after)

    def append_soon(
        self, room_id: str, record: bytes, after: int, on_done: Callable[[int | Exception], None]
    ) -> None:
        self._store.append_soon(f"{_ROOM}.{room_id}", record, after, on_done)

    async def last(self, room_id: str) -> tuple[int, bytes] | None:
        return await self._store.last(ROOMS, f"{_ROOM}.{room_id}")

    async def room_ids(self) -> list[str]:
        subjects = await self._store.subjects(ROOMS, f"{_ROOM}.*")
        return [subject.removeprefix(f"{_ROOM}.") for subject in subjects]

    async def purge(self, room_id: str) -> None:
        await self._store.purge(ROOMS, f"{_ROOM}.{room_id}")

    async def put_archive(self, room_id: str, page: int, data: bytes) -> None:
        await self._store.append(f"{ARCHIVE}.{room_id}.{page}", data)

    async def get_archive(self, room_id: str, page: int) -> bytes | None:
        found = await self._store.last(ARCHIVES, f"{ARCHIVE}.{room_id}.{page}")
        return found[1] if found else None

    async def archived_room_ids(self) -> list[str]:
        """Those that have a first page."""
        subjects = await self._store.subjects(ARCHIVES, f"{ARCHIVE}.*.0")
        return [subject.split(".")[-2] for subject in subjects]

    async def first_pages(self, after: int) -> AsyncIterator[tuple[int, str, bytes]]:
        """Those after a sequence, each with its sequence and its room's id."""
        async for each in StreamReader(self._store, ARCHIVES).scan(f"{ARCHIVE}.*.0", after):
            yield each.sequence, each.subject.split(".")[-2], each.data

    async def archived_ms(self, room_id: str) -> int | None:
        """When the latest page was archived. A wildcard would have the server scan the stream."""
        latest, page = None, 0
        while found := await self._store.message(
            ARCHIVES, last_by_subj=f"{ARCHIVE}.{room_id}.{page}"
        ):
            latest, page = found, page + 1
        return latest.at_ms if latest else None

    async def put_board(self, board_hash: str, data: bytes) -> None:
        await self._store.append(f"{_BOARD}.{board_hash}", data)

    async def get_board(self, board_hash: str) -> bytes | None:
        found = await self._store.last(BOARDS, f"{_BOARD}.{board_hash}")
        return found[1] if found else None

    async def enqueue_outcome(self, outcome: Outcome) -> None:
        await self._outcomes.enqueue(outcome)
