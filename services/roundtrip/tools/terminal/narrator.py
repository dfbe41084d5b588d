"""Prints what the stream brings, and the numbered choices."""

import asyncio
import math
from collections.abc import Iterable

from roundtrip.catalogue.words import Words
from roundtrip.client import Client, Feed, Refused, has_ended
from roundtrip.tools.answers import is_away
from roundtrip.tools.screen import show
from roundtrip.tools.terminal import telling
from roundtrip.tools.terminal.wishes import Wishes
from roundtrip.v1.games_pb2 import GameOwn
from roundtrip.v1.gateway_pb2 import PlayResponse
from roundtrip.v1.matchmaking_pb2 import Lobby, Place
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE
from roundtrip.v1.table_pb2 import Update

_MOST_OUTAGE_S = 120
_MOST_UNTOLD = 2
"""After a longer gap between updates, the player is shown how things stand."""


class Narrator:
    def __init__(self, client: Client, wishes: Wishes, words: Words) -> None:
        self.words = words
        self.update: Update | None = None
        """The last that was told. What the player types answers this one."""
        self.told = asyncio.Condition()
        self._client = client
        self._wishes = wishes
        self._place = Place()
        self._give_up_at: float | None = None

    async def narrate(self, feed: Feed) -> Update | None:
        """Returns the game's last update, or None if the player was sent away before it began."""
        while True:
            try:
                async with asyncio.timeout_at(self._give_up_at):
                    message = await anext(feed)
            except TimeoutError:
                raise Refused(REFUSAL_CODE_UNAVAILABLE) from None
            if message.HasField("update"):
                await self._tell_update(message.update)
                if has_ended(message.update):
                    return message.update
            elif message.HasField("place") and not self._wishes.watch:
                if not self._tell_place(message.place):
                    return None
            else:
                self._tell_news(message)

    def say(self, key: str, **values: object) -> None:
        show(self.words.fill(key, values))

    def show_choices(self, *, with_time: bool = False) -> None:
        update, words = self.update, self.words
        if not (update and update.own.choices):
            self.say("terminal.nothing_to_choose")
            return
        prompt = update.table.prompt
        if all(choice.aside for choice in update.own.choices):
            self.say("terminal.meanwhile")
        else:
            _show_all(telling.tell_seat(words, update.game, update.own.seat))
            seconds = math.ceil(
                prompt.left_ms / 1000 / (self._client.state.welcome.time_scale or 1)
            )
            left = f" {words.fill('terminal.seconds', seconds=seconds)}" if with_time else ""
            show(words.fill(f"{words.board.game}.prompt.{prompt.kind}") + left)
        for number, choice in enumerate(update.own.choices, 1):
            show(f"  {number}) {telling.tell_choice(words, choice)}")

    def show_status(self) -> None:
        update, words = self.update, self.words
        if update is None:
            self.say("terminal.no_game_yet")
            return
        minutes, seconds = divmod(update.table.time_ms // 1000, 60)
        self.say("terminal.round", round=update.table.round, clock=f"{minutes}:{seconds:02}")
        _show_all(telling.tell_view(words, update.game))
        worths = [
            f"{words.seat_name(number)} {words.money(seat.worth)}"
            for number, seat in enumerate(update.table.seats, 1)
        ]
        _show_all([words.fill("terminal.worth", worths=worths), self._tell_own(update.own.game)])

    async def _tell_update(self, update: Update) -> None:
        last = self.update if self.update and self.update.room_id == update.room_id else None
        if last is None:
            await self._introduce(update)
        self.update = update
        for event in (*update.events, *update.own.events):
            if event.HasField("turn_began"):
                show("")
            if line := telling.tell_event(self.words, event):
                show(line)
        if update.number > (last.number if last else 0) + _MOST_UNTOLD:
            self.show_status()
        elif update.own.events:
            _show_all([self._tell_own(update.own.game)])
        if update.table.HasField("result"):
            for line in telling.tell_result(self.words, update.table.result):
                show(line)
        elif not self._wishes.auto:
            if is_away(update) and not (last and is_away(last)):
                self.say("terminal.away")
            if update.own.choices and not (last and _menu(last) == _menu(update)):
                self.show_choices(with_time=True)
        async with self.told:
            self.told.notify_all()

    async def _introduce(self, update: Update) -> None:
        setup = update.table.setup
        board = await self._client.get_board(setup.board_hash)
        self.words = telling.at_table(self.words, board, setup.plan)
        seats = [self.words.seat_name(seat + 1) for seat in range(len(setup.plan.occupants))]
        self.say("terminal.room", room_id=update.room_id, seats=seats)
        self.say(
            "terminal.seated" if update.own.seat else "terminal.watching", seat=update.own.seat
        )

    def _tell_own(self, own: GameOwn) -> str:
        return ", ".join(telling.phrases(self.words, own))

    def _tell_place(self, place: Place) -> bool:
        """False if the player has lost a place in a lobby or the queue."""
        last, self._place = self._place, place
        if place.HasField("lobby"):
            self._tell_lobby(place.lobby, last.lobby)
        elif place.HasField("ticket"):
            if not last.HasField("ticket"):
                self.say("terminal.queued", seats=place.ticket.seats)
        elif not place.HasField("room") and last.WhichOneof("kind") in ("lobby", "ticket"):
            if place.HasField("refusal"):
                raise Refused.of(place.refusal)
            self.say("terminal.turned_out")
            return False
        return True

    def _tell_lobby(self, lobby: Lobby, last: Lobby) -> None:
        if lobby.code != last.code:
            self.say("terminal.lobby", code=lobby.code)
            self.say("terminal.invite", code=lobby.code, server=self._wishes.server)
        if [each.id for each in lobby.members] != [each.id for each in last.members]:
            members = [telling.tell_occupant(self.words, each.occupant) for each in lobby.members]
            self.say("terminal.members", members=members)
        if lobby.host_id != last.host_id and not (lobby.starting or self._wishes.auto):
            is_host = lobby.host_id == self._client.player.id
            self.say("terminal.host" if is_host else "terminal.guest")

    def _tell_news(self, message: PlayResponse) -> None:
        match message.WhichOneof("kind"):
            case "chat":
                for line in message.chat.lines:
                    show(telling.tell_chat(self.words, line))
            case "stalled":
                self.say("terminal.stalled")
            case "unfollowed":
                raise Refused.of(message.unfollowed.refusal)
            case "goodbye":
                self.say("terminal.reconnecting")
                self._give_up_at = asyncio.get_running_loop().time() + _MOST_OUTAGE_S
            case "welcome" if self._give_up_at:
                self.say("terminal.reconnected")
                self._give_up_at = None


def _menu(update: Update) -> tuple[object, ...]:
    answers = any(not choice.aside for choice in update.own.choices)
    return (answers and update.table.prompt.id, *update.own.choices)


def _show_all(lines: Iterable[str]) -> None:
    for line in filter(None, lines):
        show(f"  {line}")
