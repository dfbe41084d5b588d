"""What the engine needs of a store, and the format of a record in it."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from google.protobuf.message import DecodeError

from roundtrip.v1.room_pb2 import Archive, Outcome, Record, Room, SerializedRecord

Stored = TypeVar("Stored", Record, Archive)

FORMAT = 1


class Storage(Protocol):
    """Any of these may raise StoreUnavailable."""

    async def append(self, room_id: str, record: bytes, after: int) -> int:
        """The fence: stores the record, and returns its sequence, only if the one that it
        replaces is `after` (0 for none). Otherwise raises Conflict."""

    def append_soon(
        self, room_id: str, record: bytes, after: int, on_done: Callable[[int | Exception], None]
    ) -> None:
        """The same for moves, which cannot afford a task each. It calls back once, later, with
        the sequence or with what `append` would raise."""

    async def last(self, room_id: str) -> tuple[int, bytes] | None: ...

    async def room_ids(self) -> list[str]: ...

    async def purge(self, room_id: str) -> None: ...

    async def put_archive(self, room_id: str, page: int, data: bytes) -> None: ...

    async def get_archive(self, room_id: str, page: int) -> bytes | None: ...

    async def put_board(self, board_hash: str, data: bytes) -> None: ...

    async def get_board(self, board_hash: str) -> bytes | None: ...

    async def enqueue_outcome(self, outcome: Outcome) -> None: ...


class CorruptRecord(Exception):
    pass


class NewerFormat(Exception):
    """A later release wrote this, so this one must not write after it."""


def write_record(room: Room, page: bytes = b"") -> bytes:
    record = SerializedRecord(format=FORMAT, room=room.SerializeToString(), page=page)
    return record.SerializeToString()


def read_stored(kind: type[Stored], data: bytes, if_damaged: str) -> Stored:
    try:
        stored = kind.FromString(data)
    except DecodeError:
        raise CorruptRecord(if_damaged) from None
    if stored.format > FORMAT:
        raise NewerFormat(f"format {stored.format}")
    return stored


def read_record(room_id: str, data: bytes) -> Record:
    record = read_stored(Record, data, "it is not a record")
    if not record.format or record.room.id != room_id or not record.room.seats:
        raise CorruptRecord("it does not hold this room")
    return record
