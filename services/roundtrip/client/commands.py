"""Commands that await their answers.

One that was sent on a stream that broke may or may not have been taken, so it is sent again with
its id, and acts once. It waits until the room shows its seat connected: sent sooner, a move could
be refused only for the disconnection itself.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from roundtrip.client.state import State, has_ended
from roundtrip.refusal import Refused
from roundtrip.v1.gateway_pb2 import PlayRequest
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_TOO_MANY
from roundtrip.v1.table_pb2 import CONTROL_BOT, Answer, Command, Update

MOST_UNANSWERED = 256


@dataclass
class _Unanswered:
    command: Command
    is_kept: bool
    waiters: list[asyncio.Future[Answer]] = field(default_factory=list)
    sent: bool = False


class Commands:
    def __init__(self, state: State, send: Callable[[PlayRequest], None]) -> None:
        self._state = state
        self._send = send
        self._unanswered: dict[str, _Unanswered] = {}
        self._caught_up = False

    @property
    def all_answered(self) -> bool:
        return not self._unanswered

    async def submit(self, command: Command, is_kept: bool) -> Answer:
        if len(self._unanswered) >= MOST_UNANSWERED:
            raise Refused(REFUSAL_CODE_TOO_MANY, limit="commands", most=MOST_UNANSWERED)
        entry = self._unanswered.setdefault(command.id, _Unanswered(command, is_kept))
        answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        entry.waiters.append(answer)
        try:
            self.flush()
            return await answer
        finally:
            entry.waiters.remove(answer)
            if not entry.waiters and self._unanswered.get(command.id) is entry:
                del self._unanswered[command.id]

    def flush(self) -> None:
        """Sends those whose time has come."""
        for entry in self._unanswered.values() if self._state.connected else ():
            if not entry.sent and (self._caught_up or entry.command.room_id != self._state.room_id):
                self._send(PlayRequest(command=entry.command))
                entry.sent = True

    def hear_update(self, update: Update) -> None:
        if not self._caught_up and _can_be_answered(update):
            self._caught_up = True
            self.flush()

    def hear_answer(self, answer: Answer) -> None:
        if entry := self._unanswered.pop(answer.command_id, None):
            kept = self._state.kept.get(entry.command.room_id)
            if kept and entry.is_kept and answer.HasField("update"):
                kept.command_ids.append(answer.command_id)
            for waiter in entry.waiters:
                if not waiter.done():
                    waiter.set_result(answer)

    def lose_stream(self) -> None:
        self._caught_up = False
        for entry in self._unanswered.values():
            entry.sent = False

    def fail(self, refused: Refused) -> None:
        for entry in self._unanswered.values():
            for waiter in entry.waiters:
                if not waiter.done():
                    waiter.set_exception(refused)


def _can_be_answered(update: Update) -> bool:
    if not update.own.seat or has_ended(update):
        return True
    seat = update.table.seats[update.own.seat - 1]
    return seat.connected or seat.control == CONTROL_BOT
