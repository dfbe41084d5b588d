"""One room's updates, serialized, with the parts that a step left alone kept from the step before.

Each equals what `views` builds afresh.
"""

import copy
from collections.abc import Mapping, Sequence

from roundtrip.games.game import Game, Seat
from roundtrip.table import views
from roundtrip.table.seats import CachedSeating, Roster, attendance
from roundtrip.table.transition import Transition
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import Event, Update

PrivateEvents = Mapping[Seat, Sequence[Event]]


class ViewCache:
    """It holds for as long as the room's setup does, which only a renaming changes."""

    __slots__ = ("_frame", "_game", "_roster", "_waiting")

    def __init__(self, game: Game, room: Room) -> None:
        self._game = copy.copy(game)
        self._start_afresh(room)

    def views_of(self, room: Room) -> "Views":
        if attendance(room) != self._roster.attendance:
            self._start_afresh(room)
        return Views(self._game, CachedSeating(room, self._roster), self._frame, self._waiting)

    def _start_afresh(self, room: Room) -> None:
        self._roster = Roster(room)
        self._frame = views.frame(room).SerializeToString()
        self._waiting: dict[Seat, bytes] = {}
        """What each seat is shown while the prompt is another's."""


class Views:
    """Of one state of a room."""

    __slots__ = ("_frame", "_game", "_seating", "_waiting")

    def __init__(
        self, game: Game, seating: CachedSeating, frame: bytes, waiting: dict[Seat, bytes]
    ) -> None:
        self._game, self._seating, self._frame, self._waiting = game, seating, frame, waiting

    def public_update(self, transition: Transition) -> bytes:
        """For the step that led to this state."""
        view = Update.FromString(self._frame)
        views.show_play(self._game, self._seating, view)
        # Two messages with no field in common, joined end to end, are one.
        return transition.heading.SerializeToString() + view.SerializeToString()

    def own_parts(self, private_events: PrivateEvents) -> dict[str, bytes]:
        """For each player, an update with nothing but `own`."""
        seating, parts = self._seating, {}
        is_usual = not (private_events or self._game.involves_others(seating.state))
        waiting = self._waiting if is_usual else {}
        for player_id, seat in seating.roster.holders.items():
            if seat == seating.prompt_seat:
                parts[player_id] = self._own_part(seat, private_events)
            elif seat in waiting:
                parts[player_id] = waiting[seat]
            else:
                parts[player_id] = waiting[seat] = self._own_part(seat, private_events)
        return parts

    def bot_parts(self) -> dict[Seat, Update]:
        """The same for each bot or stand-in that has something to decide."""
        parts = {}
        for seat in self._seating.roster.bots:
            part = Update()
            views.show_own(self._game, self._seating, seat, part.own, for_bot=True)
            if part.own.choices:
                parts[seat] = part
        return parts

    def _own_part(self, seat: Seat, private_events: PrivateEvents) -> bytes:
        part = Update()
        views.show_own(self._game, self._seating, seat, part.own, private_events.get(seat, ()))
        return part.SerializeToString()
