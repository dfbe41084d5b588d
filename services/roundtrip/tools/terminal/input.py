"""Who makes the player's moves: a person at the keyboard, or a random player."""

import contextlib
import os
import random
from collections.abc import Mapping
from typing import TypeVar

from roundtrip.client import Client, Refused, has_ended
from roundtrip.tools.choices import is_away
from roundtrip.tools.screen import show
from roundtrip.tools.terminal import blocking, formatting
from roundtrip.tools.terminal.options import LEVELS
from roundtrip.tools.terminal.renderer import Renderer
from roundtrip.tools.terminal.stdin import typed_lines
from roundtrip.tools.terminal.typed_moves import MoveSyntaxError, forms, read_move
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.gateway_pb2 import Emoticon
from roundtrip.v1.matchmaking_pb2 import Place
from roundtrip.v1.table_pb2 import Update

Value = TypeVar("Value")

_EMOTICONS = {name.removeprefix("EMOTICON_").lower(): each for name, each in Emoticon.items()[1:]}
_HELP = (
    "number",
    "status",
    "say",
    "emote",
    "block",
    "bot",
    "start",
    "pause",
    "resume",
    "leave",
    "quit",
)


class KeyboardInput:
    def __init__(self, client: Client, renderer: Renderer) -> None:
        self._client = client
        self._renderer = renderer

    async def play(self) -> None:
        """Returns when the player quits or leaves, or the input ends."""
        async for line in typed_lines():
            word, _, rest = line.removeprefix("/").partition(" ")
            word = word.lower().replace("-", "_")
            if word in ("quit", "exit"):
                return
            try:
                await self._run_command(word, rest.strip())
                if word == "leave":
                    return
            except Refused as refused:
                show(formatting.format_refusal(self._renderer.i18n, refused.refusal))
            except MoveSyntaxError as error:
                self._renderer.say("terminal.bad_move", word=error.word, form=error.form)
            except TimeoutError:
                self._renderer.say("terminal.no_answer")

    async def _run_command(self, word: str, rest: str) -> None:
        client, renderer = self._client, self._renderer
        update = renderer.update
        match word:
            case "":
                renderer.show_choices()
            case "help" | "?":
                self._help()
            case "status":
                renderer.show_status()
            case "say":
                await client.say(rest)
            case "emote":
                if emoticon := self._one_of(_EMOTICONS, rest):
                    await client.say(emoticon)
            case "block":
                await blocking.block(client, renderer, rest)
            case "unblock":
                await blocking.unblock(client, renderer, rest)
            case "bot":
                if level := self._one_of(LEVELS, rest or "normal"):
                    await client.add_bot(level)
            case "start":
                await client.start_game()
            case "pause":
                await client.pause()
            case "continue":
                await client.unpause()
            case "resume":
                await client.resume()
            case "leave":
                await self._leave()
            case _ if word.isdecimal() and not rest:
                await self._choose(int(word))
            case _ if update and word in forms(renderer.i18n.board.game):
                move = read_move(renderer.i18n.board, word, rest)
                answers = [_kind(each.move) for each in update.own.choices if not each.aside]
                await client.move(move, update, aside=word not in answers)
            case _:
                renderer.say("terminal.unknown", word=word)

    async def _choose(self, number: int) -> None:
        renderer = self._renderer
        if not os.isatty(0):
            # Numbers from a file or a pipe come before the choices that they are meant for.
            async with renderer.rendered:
                await renderer.rendered.wait_for(self._has_current_choices)
        update = renderer.update
        if not (update and update.own.choices):
            renderer.say("terminal.nothing_to_choose")
        elif 1 <= number <= len(update.own.choices):
            await self._client.choose(update.own.choices[number - 1], update)
        else:
            renderer.say("terminal.no_such_choice", most=len(update.own.choices))

    def _has_current_choices(self) -> bool:
        update = self._renderer.update
        return bool(update and update == self._client.state.update and update.own.choices)

    async def _leave(self) -> None:
        if not self._renderer.update and (place := await self._client.withdraw()).HasField("room"):
            await self._client.follow(place.room.room_id)
        if (update := self._client.state.update) and update.own.seat:
            await self._client.leave()

    def _one_of(self, known: Mapping[str, Value], word: str) -> Value | None:
        if word.lower() not in known:
            self._renderer.say("terminal.one_of", words=list(known))
        return known.get(word.lower())

    def _help(self) -> None:
        for topic in _HELP:
            show(f"  {self._renderer.i18n.fill(f'terminal.help.{topic}')}")
        if moves := forms(self._renderer.i18n.board.game):
            self._renderer.say("terminal.help.moves")
            show(f"  {', '.join(form for kind, form in moves.items() if form == kind)}")
            for form in (form for kind, form in moves.items() if form != kind):
                show(f"  {form}")


async def play_at_random(client: Client) -> None:
    """Makes a random legal choice whenever there is one. It never returns."""
    await _start_when_full(client)
    acted_on = 0

    def is_wanted(update: Update) -> bool:
        return update.number > acted_on and bool(update.own.choices or is_away(update))

    while True:
        update = await client.wait_for_update(is_wanted)
        acted_on = update.number
        # A choice that is refused came too late, and a later update brings the next.
        with contextlib.suppress(Refused, TimeoutError):
            if update.own.choices:
                await client.choose(random.choice(update.own.choices), update)
            elif not has_ended(update):
                await client.resume()


async def _start_when_full(client: Client) -> None:
    def is_ours_to_start(place: Place) -> bool:
        lobby = place.lobby
        return lobby.host_id == client.player.id and len(lobby.members) == lobby.rules.seats

    state = client.state
    await client.wait_until(lambda: state.update or (state.place and is_ours_to_start(state.place)))
    if not state.update:
        await client.start_game()


def _kind(move: Move) -> str:
    return formatting.unwrap(formatting.unwrap(move)[1], "kind")[0]
