"""What the engine tells gateways, the clock and the bots about a room."""

from collections.abc import Iterable, Mapping, Sequence

from roundtrip.games.game import Game, Seat
from roundtrip.mesh.node import Node
from roundtrip.mesh.roster import BOTS, CLOCK
from roundtrip.table import views
from roundtrip.table.seating import SettledSeating, holders
from roundtrip.v1.mesh_pb2 import Delivery, Order
from roundtrip.v1.room_pb2 import Header, Room
from roundtrip.v1.table_pb2 import BOT_LEVEL_NORMAL, CONTROL_HUMAN, Answer, Event, Update


class Herald:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._orders_in_hand = 0

    def begin_order(self) -> None:
        self._orders_in_hand += 1

    def end_order(self) -> None:
        """Orders have waited a window on their way here, so their results need not wait another."""
        self._orders_in_hand -= 1
        if not self._orders_in_hand:
            self._node.post.hurry()

    def deliver(self, gateways: Iterable[str], delivery: Delivery) -> None:
        for gateway in gateways:
            self._node.post.to(gateway).deliveries.append(delivery)

    def answer(self, sender: str, order: Order, answer: Answer | None) -> None:
        """With no answer, tells the sender to try again."""
        self._node.post.to(sender).receipts.add(
            room_id=order.command.room_id,
            player_id=order.player_id,
            answer=answer or Answer(command_id=order.command.id),
            retry=answer is None,
        )

    def tell_clock(self, header: Header) -> None:
        self._node.to_owner(CLOCK, header.room_id).headers.append(header)

    def tell_bots(self, game: Game, room: Room, public: Update) -> None:
        for seat, state in enumerate(room.seats[:], 1):
            if state.control == CONTROL_HUMAN:
                continue
            own = views.own_part(game, room, seat, for_bot=True)
            if own.choices:
                level = room.setup.plan.occupants[seat - 1].bot or BOT_LEVEL_NORMAL
                turn = self._node.to_owner(BOTS, room.id).bot_turns.add(level=level, update=public)
                turn.update.own.CopyFrom(own)


def delivery_of(
    game: Game, room: Room, public: bytes, private_events: Mapping[Seat, Sequence[Event]]
) -> Delivery:
    """An update, serialized once for everybody who will get it."""
    delivery = Delivery(room_id=room.id, number=room.number, public=public)
    parts, private = delivery.parts, Update()
    own, seating = private.own, SettledSeating(room)
    for player_id, seat in holders(room).items():
        own.Clear()
        views.show_own(game, seating, seat, own, private_events.get(seat, ()))
        parts.add(player_id=player_id, own=private.SerializeToString())
    return delivery
