"""Prints what the stream brings, and the numbered choices."""

import asyncio
import contextlib
import math
from collections.abc import Iterable, Sequence

from roundtrip.catalogue.i18n import Translator
from roundtrip.client import Client, Feed, Refused, has_ended
from roundtrip.tools.choices import is_away
from roundtrip.tools.screen import show
from roundtrip.tools.terminal import formatting
from roundtrip.tools.terminal.house_rules import format_house_rules
from roundtrip.tools.terminal.options import PlayOptions
from roundtrip.tools.terminal.standing import format_standing
from roundtrip.v1.games_pb2 import GameInfo, GameOwn
from roundtrip.v1.gateway_pb2 import PlayResponse
from roundtrip.v1.matchmaking_pb2 import Lobby, LobbyRules, Place
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_BANNED, REFUSAL_CODE_UNAVAILABLE
from roundtrip.v1.table_pb2 import Plan, Update

_MOST_OUTAGE_S = 120
_MOST_SKIPPED = 2
"""After a longer gap between updates, the player is shown how things stand."""


class Renderer:
    def __init__(self, client: Client, options: PlayOptions, i18n: Translator) -> None:
        self.i18n = i18n
        self.update: Update | None = None
        """The last that was shown. What the player types answers this one."""
        self.rendered = asyncio.Condition()
        self._client = client
        self._options = options
        self._place = Place()
        self._told: list[str] = []
        self._games: Sequence[GameInfo] = ()
        self._house_rules: list[str] = []
        self._give_up_at: float | None = None

    async def run(self, feed: Feed) -> Update | None:
        """Returns the game's last update, or None if the player was sent away before it began."""
        while True:
            await self._show_standing()
            try:
                async with asyncio.timeout_at(self._give_up_at):
                    message = await anext(feed)
            except TimeoutError:
                raise Refused(REFUSAL_CODE_UNAVAILABLE) from None
            if message.HasField("update"):
                await self._show_update(message.update)
                if has_ended(message.update):
                    return message.update
            elif message.HasField("place") and not self._options.watch:
                if not self._show_place(message.place):
                    return None
                if message.place.HasField("lobby"):
                    await self._show_house_rules(message.place.lobby.rules)
            else:
                self._show_notice(message)

    def say(self, key: str, **values: object) -> None:
        show(self.i18n.fill(key, values))

    def show_choices(self, *, with_time: bool = False) -> None:
        update, i18n = self.update, self.i18n
        if not (update and update.own.choices):
            self.say("terminal.nothing_to_choose")
            return
        prompt = update.table.prompt
        if all(choice.aside for choice in update.own.choices):
            self.say("terminal.meanwhile")
        else:
            _show_all(formatting.format_seat(i18n, update.game, update.own.seat))
            seconds = math.ceil(
                prompt.left_ms / 1000 / (self._client.state.welcome.time_scale or 1)
            )
            left = f" {i18n.fill('terminal.seconds', seconds=seconds)}" if with_time else ""
            show(i18n.fill(f"{i18n.board.game}.prompt.{prompt.kind}") + left)
        for number, choice in enumerate(update.own.choices, 1):
            show(f"  {number}) {formatting.format_choice(i18n, choice)}")

    def show_status(self) -> None:
        update, i18n = self.update, self.i18n
        if update is None:
            self.say("terminal.no_game_yet")
            return
        minutes, seconds = divmod(update.table.time_ms // 1000, 60)
        self.say("terminal.round", round=update.table.round, clock=f"{minutes}:{seconds:02}")
        _show_all(formatting.format_view(i18n, update.game))
        worths = [
            f"{i18n.seat_name(number)} {i18n.money(seat.worth)}"
            for number, seat in enumerate(update.table.seats, 1)
        ]
        _show_all([i18n.fill("terminal.worth", worths=worths), self._format_own(update.own.game)])

    async def _show_update(self, update: Update) -> None:
        last = self.update if self.update and self.update.room_id == update.room_id else None
        if last is None:
            await self._show_room(update)
        self.update = update
        for event in (*update.events, *update.own.events):
            if event.HasField("turn_began"):
                show("")
            if line := formatting.format_event(self.i18n, event):
                show(line)
        if update.number > (last.number if last else 0) + _MOST_SKIPPED:
            self.show_status()
        elif update.own.events:
            _show_all([self._format_own(update.own.game)])
        if update.table.HasField("result"):
            for line in formatting.format_result(self.i18n, update.table.result):
                show(line)
        elif not self._options.auto:
            if is_away(update) and not (last and is_away(last)):
                self.say("terminal.away")
            if update.table.pause_left_ms and not (last and last.table.pause_left_ms):
                self.say("terminal.paused")
            if update.own.choices and not (last and _menu(last) == _menu(update)):
                self.show_choices(with_time=True)
        async with self.rendered:
            self.rendered.notify_all()

    async def _show_room(self, update: Update) -> None:
        setup = update.table.setup
        board = await self._client.get_board(setup.board_hash)
        self.i18n = formatting.for_room(self.i18n, board, setup.plan, update.room_id)
        seats = [self.i18n.seat_name(seat + 1) for seat in range(len(setup.plan.occupants))]
        self.say("terminal.room", room_id=update.room_id, seats=seats)
        await self._show_house_rules(setup.plan)
        self.say(
            "terminal.seated" if update.own.seat else "terminal.watching", seat=update.own.seat
        )

    async def _show_house_rules(self, rules: LobbyRules | Plan) -> None:
        with contextlib.suppress(Refused):  # The game matters more than this line.
            self._games = self._games or await self._client.list_games()
        info = next((each for each in self._games if each.game == rules.game), GameInfo())
        phrases = list(format_house_rules(self.i18n, info, rules.options))
        if phrases != self._house_rules:
            self.say(
                "terminal.house_rules" if phrases else "terminal.no_house_rules", rules=phrases
            )
        self._house_rules = phrases

    def _format_own(self, own: GameOwn) -> str:
        return ", ".join(formatting.phrases(self.i18n, own))

    def _show_place(self, place: Place) -> bool:
        """False if the player has lost a place in a lobby or the queue."""
        last, self._place = self._place, place
        if place.HasField("lobby"):
            self._show_lobby(place.lobby, last.lobby)
        elif place.HasField("ticket"):
            if not last.HasField("ticket"):
                self.say("terminal.queued", seats=place.ticket.seats)
        elif not place.HasField("room") and last.WhichOneof("kind") in ("lobby", "ticket"):
            if place.HasField("refusal"):
                raise Refused.of(place.refusal)
            self.say("terminal.turned_out")
            return False
        return True

    def _show_lobby(self, lobby: Lobby, last: Lobby) -> None:
        if lobby.code != last.code:
            self.say("terminal.lobby", code=lobby.code)
            self.say("terminal.invite", code=lobby.code, server=self._options.server)
        if [each.id for each in lobby.members] != [each.id for each in last.members]:
            occupants = (member.occupant for member in lobby.members)
            members = list(formatting.format_occupants(self.i18n, occupants, lobby.room_id))
            self.say("terminal.members", members=members)
        if lobby.host_id != last.host_id and not (lobby.starting or self._options.auto):
            is_host = lobby.host_id == self._client.player.id
            self.say("terminal.host" if is_host else "terminal.guest")

    async def _show_standing(self) -> None:
        standing = self._client.state.standing
        told, self._told = self._told, list(format_standing(self.i18n, standing))
        for line in self._told:
            if line not in told:
                show(line)
        for sanction in standing.sanctions if self._told != told else ():
            with contextlib.suppress(Refused):  # It is shown again next time.
                await self._client.acknowledge_sanction(sanction.id)

    def _show_notice(self, message: PlayResponse) -> None:
        match message.WhichOneof("kind"):
            case "chat":
                for line in message.chat.lines:
                    show(formatting.format_chat(self.i18n, line))
            case "stalled":
                self.say("terminal.stalled")
            case "unfollowed":
                raise Refused.of(message.unfollowed.refusal)
            case "goodbye" if message.goodbye.code == REFUSAL_CODE_BANNED:
                raise Refused.of(message.goodbye)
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
