"""A game's public updates, in compressed pages that grow by one update at a time.

A page is one raw deflate stream of a serialized `Page`, and then that stream's CRC-32. Each update
is flushed to a byte boundary and may refer back to the one before it, which it much resembles. So
adding one needs that update and no compressor in memory, and the whole page inflates in one call.

A page also holds the private events of its updates, so it never leaves the engine as it is.
"""

import zlib
from collections.abc import Iterable

from google.protobuf.message import DecodeError

from roundtrip.engine.storage import CorruptRecord
from roundtrip.v1.room_pb2 import Page
from roundtrip.v1.table_pb2 import Update

PAGE_UPDATES = 32
"""Stored archives depend on it."""

_RAW_WINDOW_BITS = -13
_LEVEL = 1
_MEMORY_LEVEL = 3
_CHECKSUM_BYTES = 4


def page_of(number: int) -> int:
    """Updates count from 1, and pages from 0."""
    return (number - 1) // PAGE_UPDATES


class OpenPage:
    __slots__ = ("_previous", "data")

    def __init__(self, data: bytes = b"", previous: bytes = b"") -> None:
        self.data = data
        self._previous = previous

    def plus(self, update: bytes, private: Iterable[Page.Private] = ()) -> "OpenPage":
        entry = Page(updates=[update], private=private or None).SerializeToString()
        packer = zlib.compressobj(
            _LEVEL, wbits=_RAW_WINDOW_BITS, memLevel=_MEMORY_LEVEL, zdict=self._previous
        )
        added = packer.compress(entry) + packer.flush(zlib.Z_SYNC_FLUSH)
        stream, checksum = _split(self.data)
        checksum = zlib.crc32(added, checksum)
        return OpenPage(b"".join((stream, added, checksum.to_bytes(_CHECKSUM_BYTES))), entry)


def read_page(data: bytes) -> list[Update]:
    try:
        return [Update.FromString(update) for update in parse_page(data).updates]
    except DecodeError:
        raise CorruptRecord("a page of its history is damaged") from None


def parse_page(data: bytes) -> Page:
    stream, checksum = _split(data)
    if zlib.crc32(stream) != checksum:
        raise CorruptRecord("a page of its history fails its checksum")
    try:
        return Page.FromString(zlib.decompressobj(_RAW_WINDOW_BITS).decompress(stream))
    except (zlib.error, DecodeError):
        raise CorruptRecord("a page of its history is damaged") from None


def _split(data: bytes) -> tuple[memoryview, int]:
    return memoryview(data)[:-_CHECKSUM_BYTES], int.from_bytes(data[-_CHECKSUM_BYTES:])
