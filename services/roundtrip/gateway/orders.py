"""Commands on their way to the engine. Each is repeated, with its id, until it is answered."""

import asyncio
from dataclasses import dataclass

import structlog

from roundtrip.gateway import metrics
from roundtrip.gateway.session import Session
from roundtrip.mesh.node import Node
from roundtrip.mesh.roster import ENGINE
from roundtrip.refusal import Refused
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.mesh_pb2 import Receipt
from roundtrip.v1.table_pb2 import Answer, Command

log = structlog.get_logger()

_MOST_UNANSWERED = 8
"""For one player, and no more than a room remembers of a seat."""
_OVERDUE_S = 0.75
_RETRY_S = 0.05


@dataclass(slots=True, eq=False)
class _Unanswered:
    session: Session
    command: Command
    arrived_at: float
    sent_at: float = 0
    is_repeated: bool = False
    retry: asyncio.TimerHandle | None = None


class Orders:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._by_player: dict[str, list[_Unanswered]] = {}

    def submit(self, session: Session, command: Command) -> None:
        if len(self._by_player.get(session.player_id, ())) >= _MOST_UNANSWERED:
            most = _MOST_UNANSWERED
            raise Refused(codes.REFUSAL_CODE_TOO_MANY, limit="unanswered_commands", most=most)
        log.debug("command", room=command.room_id, command=command.id)
        order = _Unanswered(session, command, self._node.now())
        self._by_player.setdefault(session.player_id, []).append(order)
        self._send(order)

    def settle(self, receipt: Receipt) -> None:
        answer = receipt.answer
        for order in list(self._by_player.get(receipt.player_id, ())):
            session, command = order.session, order.command
            if (command.id, command.room_id) != (answer.command_id, receipt.room_id):
                continue
            is_following = session.room_id == command.room_id
            if receipt.retry and not is_following:
                # It may have been stored, and cannot be judged while its sender is elsewhere.
                refusal = codes.Refusal(code=codes.REFUSAL_CODE_UNAVAILABLE)
                self._answer(order, Answer(command_id=command.id, refusal=refusal))
            elif receipt.retry or (is_following and answer.update > session.seen):
                self._retry_soon(order)
            else:
                self._answer(order, answer)

    def abandon(self, session: Session) -> None:
        """The stream has ended. Its client sends these again on the next one."""
        for order in list(self._by_player.get(session.player_id, ())):
            if order.session is session:
                self._drop(order)

    def repeat(self, *, overdue_only: bool) -> None:
        before = self._node.now() - (_OVERDUE_S if overdue_only else 0)
        for orders in self._by_player.values():
            for order in orders:
                if order.sent_at <= before:
                    self._send_again(order)

    def stuck_rooms(self) -> set[str]:
        """Those in which a player's command has not got through at the first attempt."""
        return {
            order.command.room_id
            for orders in self._by_player.values()
            for order in orders
            if order.is_repeated and order.session.is_seated is not False
        }

    def _answer(self, order: _Unanswered, answer: Answer) -> None:
        self._drop(order)
        if answer.update:
            metrics.TURN_LATENCY.observe(self._node.now() - order.arrived_at)
        order.session.answer(answer)

    def _retry_soon(self, order: _Unanswered) -> None:
        order.is_repeated = True
        if order.retry is None:
            order.retry = asyncio.get_running_loop().call_later(_RETRY_S, self._send_again, order)

    def _send_again(self, order: _Unanswered) -> None:
        metrics.REPEATS.inc()
        if order.retry:
            order.retry.cancel()
        order.is_repeated, order.retry = True, None
        self._send(order)

    def _send(self, order: _Unanswered) -> None:
        order.sent_at = self._node.now()
        orders = self._node.to_owner(ENGINE, order.command.room_id).orders
        orders.add(player_id=order.session.player_id, command=order.command)

    def _drop(self, order: _Unanswered) -> None:
        if order.retry:
            order.retry.cancel()
        orders = self._by_player[order.session.player_id]
        orders.remove(order)
        if not orders:
            del self._by_player[order.session.player_id]
