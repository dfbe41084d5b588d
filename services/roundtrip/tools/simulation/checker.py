"""Every record that one room ever had, and the invariants that are checked against them."""

import math
from dataclasses import dataclass, field

from roundtrip.bots.service import PAUSE_MS
from roundtrip.engine.pages import page_of, read_page
from roundtrip.refusal import code_name
from roundtrip.table.seats import seat_of
from roundtrip.table.timing import has_ended
from roundtrip.tools.simulation.scheduler import Scheduler
from roundtrip.tools.simulation.store import SimulatedStore
from roundtrip.v1.room_pb2 import Archive, Record, Room
from roundtrip.v1.table_pb2 import CONTROL_BOT, CONTROL_HUMAN, Answer, Event, Update


@dataclass
class Excuses:
    """What the players have chosen to lose. Any other loss is the services' fault."""

    to_prompt: dict[str, float] = field(default_factory=dict)
    """For each player, the last prompt that they may let run out."""
    seats: set[str] = field(default_factory=set)
    """Those who stay away for about as long as a hold, or longer."""
    places: set[str] = field(default_factory=set)
    """Those who have withdrawn from a lobby or the queue."""
    bots_until: float = math.inf
    """After this time no bot may let a prompt run out."""


class Checker:
    def __init__(self, scheduler: Scheduler, room_id: str, excuses: Excuses) -> None:
        self.room_id = room_id
        self.room = Room()
        self.updates: list[Update] = []
        self._scheduler = scheduler
        self._excuses = excuses
        self._taken: dict[str, int] = {}
        self._answers: dict[str, Answer] = {}

    def check_record(self, data: bytes) -> None:
        record = Record.FromString(data)
        before, self.room = self.room, record.room
        update = read_page(record.page)[-1]
        if self.updates[-1:] == [update]:
            return  # It remembers a refusal.
        if not update.number == record.room.number == before.number + 1:
            self._fail(f"record {record.room.number} was stored after {before.number}")
        self.updates.append(update)
        kinds = [event.WhichOneof("kind") or "" for event in update.events]
        prompt = update.table.prompt
        self._scheduler.trace(
            f"{self.room_id} stores {update.number}: {' '.join(kinds)}; "
            f"P{prompt.seat} has {prompt.left_ms} ms for prompt {prompt.id}"
        )
        remembered = (each for seat in record.room.seats for each in seat.answers[-1:])
        taken = [each.command_id for each in remembered if each.update == update.number]
        for kind, event in zip(kinds, update.events, strict=True):
            if kind == "answered":
                taken.append(event.answered.command_id)
            elif kind == "timed_out":
                self._check_default(before, event.timed_out)
            elif kind == "hold_ended":
                self._check_lost_seat(event.hold_ended.seat)
        for command_id in taken:
            self._check_taken(command_id, update.number)

    def check_published(self, number: int) -> None:
        """An engine has published this update."""
        if number > len(self.updates):
            self._fail(f"update {number} was told before it was stored")

    def check_seen(self, player_id: str, seen: Update) -> None:
        self.check_published(seen.number)
        if seen.own.seat not in (0, seat_of(self.room, player_id)):
            self._fail(f"{player_id} saw another seat's part")
        if seen.number <= len(self.updates):
            stored = self.updates[seen.number - 1]
            if _public(seen, seen.snapshot) != _public(stored, seen.snapshot):
                self._fail(f"{player_id} saw an update {seen.number} that is not the stored one")

    def check_answer(self, player_id: str, answer: Answer) -> None:
        command_id = answer.command_id
        self._scheduler.trace(f"{player_id} has for {command_id}: {_outcome(answer)}")
        first = self._answers.setdefault(command_id, answer)
        if answer != first:
            self._fail(f"{command_id} had {_outcome(first)}, and then {_outcome(answer)}")
        elif answer.update != (taken := self._taken.get(command_id, 0)):
            self._fail(f"{command_id} had {_outcome(answer)}, but it was stored at {taken}")

    def is_archived(self, store: SimulatedStore) -> bool:
        last_page = store.archives.get((self.room_id, page_of(self.room.number)))
        return has_ended(self.room) and last_page is not None

    def check_end(self, store: SimulatedStore) -> None:
        outcomes = [each for each in store.outcomes if each.room_id == self.room_id]
        if not outcomes or any(each != outcomes[0] for each in outcomes):
            self._fail("its outcome was not handed over, or in two versions")
        elif outcomes[0].result != self.updates[-1].table.result:
            self._fail("the result that was handed over is not the one that was shown")
        archived: list[Update] = []
        page, more = 0, True
        while more and (data := store.archives.get((self.room_id, page))):
            archive = Archive.FromString(data)
            archived += read_page(archive.page)
            page, more = page + 1, archive.more
        if more or archived != self.updates:
            self._fail("its archive is not what was stored")

    def _check_taken(self, command_id: str, number: int) -> None:
        if (first := self._taken.setdefault(command_id, number)) != number:
            self._fail(f"{command_id} was applied twice, at {first} and {number}")
        elif command_id in self._answers:
            self._fail(f"{command_id} was applied after {_outcome(self._answers[command_id])}")

    def _check_default(self, before: Room, default: Event.TimedOut) -> None:
        state, player_id = before.seats[default.seat - 1], self._player_in(default.seat)
        if state.control == CONTROL_HUMAN:
            if before.prompt.id > self._excuses.to_prompt.get(player_id, 0):
                self._fail(f"{player_id} lost a turn to an outage, at update {self.room.number}")
        elif self._scheduler.now > self._excuses.bots_until and self._bot_had_time(before):
            who = "bot" if state.control == CONTROL_BOT else "stand-in"
            self._fail(f"a {who} let its prompt run out, at update {self.room.number}")

    def _bot_had_time(self, before: Room) -> bool:
        """False if it took the seat with less of the prompt left than it waits before moving."""
        seat, prompt_id = before.prompt.seat, before.prompt.id
        for update in reversed(self.updates[:-1]):
            prompt = update.table.prompt
            if prompt.id != prompt_id:
                break
            if any(seat in (each.hold_ended.seat, each.left.seat) for each in update.events):
                return prompt.left_ms > prompt.allowance_left_ms + 2 * PAUSE_MS
        return True

    def _check_lost_seat(self, seat: int) -> None:
        if (player_id := self._player_in(seat)) not in self._excuses.seats:
            self._fail(f"{player_id} lost a seat to an outage, at update {self.room.number}")

    def _player_in(self, seat: int) -> str:
        return self.room.setup.plan.occupants[seat - 1].player.id

    def _fail(self, text: str) -> None:
        self._scheduler.fail(f"{self.room_id}: {text}")


def _public(update: Update, as_snapshot: bool) -> Update:
    """What everybody gets. A snapshot has no events, and its times have run on."""
    public = Update(number=update.number, table=update.table, game=update.game)
    if not as_snapshot:
        public.events.extend(update.events)
        return public
    table = public.table
    table.time_ms = table.prompt.left_ms = 0
    table.prompt.turn_left_ms = table.prompt.allowance_left_ms = 0
    for seat in table.seats:
        seat.hold_left_ms = 0
    return public


def _outcome(answer: Answer) -> str:
    return f"update {answer.update}" if answer.update else code_name(answer.refusal.code)
