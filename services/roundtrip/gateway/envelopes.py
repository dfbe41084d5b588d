"""What goes before a serialized message on its way to a client, so that it is not built again."""

import functools
import struct

from roundtrip.v1.gateway_pb2 import PlayResponse
from roundtrip.v1.socket_pb2 import SocketResponse

_LENGTH_DELIMITED = 2
_FINAL_BINARY_FRAME = 0x82
_SIZES_CACHED = 4096


@functools.lru_cache(maxsize=_SIZES_CACHED)
def update_head(size: int) -> bytes:
    """Makes an Update of this size a PlayResponse."""
    return _field_head(PlayResponse.UPDATE_FIELD_NUMBER, size)


@functools.lru_cache(maxsize=_SIZES_CACHED)
def answer_head(size: int) -> bytes:
    """The same for an Answer."""
    return _field_head(PlayResponse.ANSWER_FIELD_NUMBER, size)


@functools.lru_cache(maxsize=_SIZES_CACHED)
def play_frame_head(size: int) -> bytes:
    """Makes a PlayResponse of this size a SocketResponse, in a WebSocket frame."""
    head = _field_head(SocketResponse.PLAY_FIELD_NUMBER, size)
    return frame_head(len(head) + size) + head


def frame_head(size: int) -> bytes:
    """Of a server's binary message: RFC 6455, section 5.2."""
    if size < 126:
        return struct.pack("!BB", _FINAL_BINARY_FRAME, size)
    if size < 2**16:
        return struct.pack("!BBH", _FINAL_BINARY_FRAME, 126, size)
    return struct.pack("!BBQ", _FINAL_BINARY_FRAME, 127, size)


def _field_head(number: int, size: int) -> bytes:
    """A field's tag, and its length as a varint."""
    head = [number << 3 | _LENGTH_DELIMITED]
    while size > 0x7F:
        head.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([*head, size])
