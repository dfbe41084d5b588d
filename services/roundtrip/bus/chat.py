"""Chat, in a stream that keeps each room's latest lines for a while."""

from collections.abc import Callable

from nats.aio.msg import Msg
from nats.js import api

from roundtrip.bus.store import Store
from roundtrip.runtime import events
from roundtrip.runtime.outbox import Outbox
from roundtrip.say_keys import say_key
from roundtrip.v1.gateway_pb2 import ChatLine

CHAT = "CHAT"

_SUBJECT = "roundtrip.chat"
_LINES_KEPT = 50
_MOST_BYTES = 256 * 1024 * 1024
_REPEATS_S = 120


class ChatStream:
    """The gateway's ChatLog."""

    def __init__(self, store: Store, outbox: Outbox) -> None:
        self._store = store
        self._outbox = outbox

    async def open(self, keep_hours: float, on_line: Callable[[str, ChatLine], None]) -> None:
        await self._store.declare(
            api.StreamConfig(
                name=CHAT,
                subjects=[f"{_SUBJECT}.*"],
                max_msgs_per_subject=_LINES_KEPT,
                max_bytes=_MOST_BYTES,
                max_age=keep_hours * 3600,
                duplicate_window=min(_REPEATS_S, keep_hours * 3600),
            )
        )

        async def deliver(message: Msg) -> None:
            on_line(*stored_line(message.subject, message.data))

        await self._store.client.subscribe(f"{_SUBJECT}.*", cb=deliver)

    async def append(self, room_id: str, line: ChatLine) -> None:
        """Gateways hear even a line that the stream drops, so it may drop only true repeats."""
        await self._store.append(
            f"{_SUBJECT}.{room_id}",
            line.SerializeToString(),
            message_id=f"{room_id}.{line.player.id}.{say_key(line.say)}",
        )
        self._outbox.add(events.line_said(room_id, line, events.now_ms()))

    async def recent(self, room_id: str) -> list[ChatLine]:
        stored = await self._store.read(CHAT, f"{_SUBJECT}.{room_id}")
        return [ChatLine.FromString(data) for data in stored]


def stored_line(subject: str, data: bytes) -> tuple[str, ChatLine]:
    """A message's room and line."""
    return subject.removeprefix(f"{_SUBJECT}."), ChatLine.FromString(data)
