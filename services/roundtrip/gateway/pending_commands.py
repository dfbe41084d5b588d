"""Commands on their way to the engine. Each is repeated, with its id, until it is answered."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass

import structlog

from roundtrip.gateway import metrics
from roundtrip.gateway.session import Session
from roundtrip.gateway.slow_moves import SlowMoveLog
from roundtrip.mesh.node import Node
from roundtrip.mesh.send_window import SendWindow
from roundtrip.refusal import Refused, code_name
from roundtrip.runtime.tracing import Span, Stages, Tracer
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.mesh_pb2 import Batch, CommandResult
from roundtrip.v1.table_pb2 import Answer, Command

log = structlog.get_logger()

_MOST_UNANSWERED = 8
"""For one player, and no more than a room remembers of a seat."""
_IN_FLIGHT = 256
"""At one engine: about a tenth of a second of its work."""
_FIRST_RETRY_S = 0.05
_LONGEST_RETRY_S = 0.8


@dataclass(slots=True, eq=False)
class _Pending:
    session: Session
    command: Command
    arrived_at: float
    blocked_by: Sequence[str]
    attempts: int = 0
    retry: asyncio.TimerHandle | None = None
    first_sent_at: float = 0
    retried_at: float = 0
    """When it was last sent because an engine said to try again, or else first sent."""
    span: Span | None = None

    def stages(self) -> Stages:
        if not self.attempts:
            return {}
        return {
            "gateway_queue": self.first_sent_at - self.arrived_at,
            "retries": self.retried_at - self.first_sent_at,
        }


class PendingCommands:
    def __init__(self, node: Node, slow_move_ms: float, tracer: Tracer | None = None) -> None:
        self.window = SendWindow(node, _IN_FLIGHT, self._write)
        self._node = node
        self._slow_moves = SlowMoveLog(slow_move_ms)
        self._tracer = tracer
        self._logs_commands = log.is_enabled_for(logging.DEBUG)
        self._by_player: dict[str, list[_Pending]] = {}

    def submit(self, session: Session, command: Command, blocked_by: Sequence[str] = ()) -> None:
        if len(self._by_player.get(session.player_id, ())) >= _MOST_UNANSWERED:
            most = _MOST_UNANSWERED
            raise Refused(codes.REFUSAL_CODE_TOO_MANY, limit="unanswered_commands", most=most)
        if self._logs_commands:
            log.debug("command", room=command.room_id, command=command.id)
        pending = _Pending(session, command, self._node.now(), blocked_by)
        if self._tracer:
            pending.span = self._tracer.sample("move")
        self._by_player.setdefault(session.player_id, []).append(pending)
        self.window.add(pending, command.room_id)

    def on_result(self, result: CommandResult) -> None:
        answer = result.answer
        for pending in list(self._by_player.get(result.player_id, ())):
            session, command = pending.session, pending.command
            if (command.id, command.room_id) != (answer.command_id, result.room_id):
                continue
            is_following = session.room_id == command.room_id
            if result.retry and not is_following:
                # It may have been stored, and cannot be judged while its sender is elsewhere.
                refusal = codes.Refusal(code=codes.REFUSAL_CODE_UNAVAILABLE)
                self._answer(pending, Answer(command_id=command.id, refusal=refusal), result)
            elif result.retry or (is_following and answer.update > session.seen):
                self._retry_soon(pending)
            else:
                self._answer(pending, answer, result)

    def abandon(self, session: Session) -> None:
        """The stream has ended. Its client sends these again on the next one."""
        for pending in list(self._by_player.get(session.player_id, ())):
            if pending.session is session:
                self._drop(pending, None)

    def is_delayed(self, player_id: str, room_id: str) -> bool:
        """Whether a command of theirs is queued, or has not got through at the first attempt."""
        return any(
            pending.command.room_id == room_id
            and (pending.attempts != 1 or pending.retry or self.window.is_queued(pending))
            for pending in self._by_player.get(player_id, ())
        )

    def _answer(self, pending: _Pending, answer: Answer, result: CommandResult) -> None:
        self._drop(pending, answer)
        now = self._node.now()
        total_s = now - pending.arrived_at
        if answer.update:
            metrics.TURN_LATENCY.observe(total_s)
        pending.session.answer(answer)
        if total_s > self._slow_moves.threshold_s:
            self._slow_moves.add(now, total_s, pending.stages(), result, pending.attempts)

    def _retry_soon(self, pending: _Pending) -> None:
        if pending.retry is None:  # Or else its next attempt is already due, or queued.
            self.window.remove(pending)
            pause_s = min(_FIRST_RETRY_S * pending.attempts, _LONGEST_RETRY_S)
            pending.retry = asyncio.get_running_loop().call_later(
                pause_s, self.window.add, pending, pending.command.room_id
            )

    def _drop(self, pending: _Pending, answer: Answer | None) -> None:
        self.window.remove(pending)
        if pending.retry:
            pending.retry.cancel()
        commands = self._by_player[pending.session.player_id]
        commands.remove(pending)
        if not commands:
            del self._by_player[pending.session.player_id]
        if pending.span:
            pending.span.end(
                pending.stages(),
                room=pending.command.room_id,
                command=pending.command.id,
                attempts=pending.attempts,
                outcome=_outcome(answer),
            )

    def _write(self, pending: _Pending, batch: Batch) -> None:
        if not pending.attempts:
            pending.first_sent_at = pending.retried_at = self._node.now()
        else:
            metrics.REPEATS.inc()
            if pending.retry:
                pending.retried_at = self._node.now()
        pending.attempts, pending.retry = pending.attempts + 1, None
        routed = batch.commands.add(player_id=pending.session.player_id, command=pending.command)
        if pending.blocked_by:
            routed.blocked_by.extend(pending.blocked_by)
        if pending.span:
            routed.traceparent = pending.span.traceparent


def _outcome(answer: Answer | None) -> str:
    if answer is None:
        return "disconnected"
    return "accepted" if answer.update else code_name(answer.refusal.code)
