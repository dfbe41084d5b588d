"""A script's first statements: `game`, `seats` and `set`."""

from roundtrip.games.board_files import Boards
from roundtrip.games.dialect import Unreadable, Words
from roundtrip.games.options import describe
from roundtrip.games.registry import DIALECTS
from roundtrip.plans import BOARD, DEFAULT_BOARD, SHORTEST_HOLD_MS, complete_options, format_options
from roundtrip.refusal import Refused
from roundtrip.table.rng import SEED_BYTES
from roundtrip.table.seats import holders
from roundtrip.table.setup import new_room
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import BOT_LEVEL_NORMAL, CONTROL_BOT, Occupant, Plan, Player


class ScriptSetup:
    def __init__(self, words: Words, boards: Boards) -> None:
        """Reads what follows `game`."""
        name = words.one_of(boards.games)
        info = describe(boards.games[name])
        given = words.terms(dict.fromkeys([*(option.name for option in info.options), BOARD]))
        try:
            self._options = complete_options(info, given)
        except Refused as refused:
            option = refused.refusal.arguments["option"]
            known = ", ".join(format_options(info))
            raise Unreadable(
                f"{given[option]!r} is not a value of {option}; {name} has {known}"
            ) from None
        self.game = boards.games[name][self._options.get(BOARD, DEFAULT_BOARD)]
        self.dialect = DIALECTS[name](self.game)
        self.room = Room()

    def seat_players(self, words: Words) -> None:
        seats = words.within(self.game.info.least_seats, self.game.info.most_seats)
        occupants = [Occupant(player=Player(id=f"P{seat + 1}")) for seat in range(seats)]
        plan = Plan(options=self._options, occupants=occupants, hold_ms=SHORTEST_HOLD_MS)
        self.room = new_room(self.game, "script", plan, bytes(SEED_BYTES))
        self.room.setup.first_seat = 1

    def set(self, words: Words) -> None:
        room = self.room
        seat = words.seat() if words.at_seat() else 0
        if seat and words.accept("bot"):
            room.seats[seat - 1].control = CONTROL_BOT
            room.setup.plan.occupants[seat - 1].bot = BOT_LEVEL_NORMAL
            if not holders(room):
                raise Unreadable("one seat must stay human")
        elif not seat and words.accept("first"):
            room.setup.first_seat = words.seat()
        elif not seat and words.accept("clock"):
            if (time_ms := words.millis()) >= room.setup.hard_stop_ms:
                raise Unreadable("the clock must be below the hard stop")
            room.time_ms = time_ms
        else:
            self.dialect.place(room.game, seat, words)
