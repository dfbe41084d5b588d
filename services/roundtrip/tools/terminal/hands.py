"""Who makes the player's moves: a person at the keyboard, or chance."""

import contextlib
import os
import random
from collections.abc import Mapping
from typing import TypeVar

from roundtrip.client import Client, Refused, has_ended
from roundtrip.tools.answers import is_away
from roundtrip.tools.screen import show
from roundtrip.tools.terminal import telling
from roundtrip.tools.terminal.keyboard import typed_lines
from roundtrip.tools.terminal.narrator import Narrator
from roundtrip.tools.terminal.typed_moves import Misread, forms, read_move
from roundtrip.tools.terminal.wishes import LEVELS
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.gateway_pb2 import Emoticon
from roundtrip.v1.matchmaking_pb2 import Place
from roundtrip.v1.table_pb2 import Update

Value = TypeVar("Value")

_EMOTICONS = {name.removeprefix("EMOTICON_").lower(): each for name, each in Emoticon.items()[1:]}
_HELP = ("number", "status", "say", "emote", "bot", "start", "resume", "leave", "quit")


class Keyboard:
    def __init__(self, client: Client, narrator: Narrator) -> None:
        self._client = client
        self._narrator = narrator

    async def play(self) -> None:
        """Returns when the player quits or leaves, or the input ends."""
        async for line in typed_lines():
            word, _, rest = line.removeprefix("/").partition(" ")
            word = word.lower().replace("-", "_")
            if word in ("quit", "exit"):
                return
            try:
                await self._obey(word, rest.strip())
                if word == "leave":
                    return
            except Refused as refused:
                show(telling.tell_refusal(self._narrator.words, refused.refusal))
            except Misread as misread:
                self._narrator.say("terminal.bad_move", word=misread.word, form=misread.form)
            except TimeoutError:
                self._narrator.say("terminal.no_answer")

    async def _obey(self, word: str, rest: str) -> None:
        client, narrator = self._client, self._narrator
        update = narrator.update
        match word:
            case "":
                narrator.show_choices()
            case "help" | "?":
                self._help()
            case "status":
                narrator.show_status()
            case "say":
                await client.say(rest)
            case "emote":
                if emoticon := self._one_of(_EMOTICONS, rest):
                    await client.say(emoticon)
            case "bot":
                if level := self._one_of(LEVELS, rest or "normal"):
                    await client.add_bot(level)
            case "start":
                await client.start_game()
            case "resume":
                await client.resume()
            case "leave":
                await self._leave()
            case _ if word.isdecimal() and not rest:
                await self._choose(int(word))
            case _ if update and word in forms(narrator.words.board.game):
                move = read_move(narrator.words.board, word, rest)
                answers = [_kind(each.move) for each in update.own.choices if not each.aside]
                await client.move(move, update, aside=word not in answers)
            case _:
                narrator.say("terminal.unknown", word=word)

    async def _choose(self, number: int) -> None:
        narrator = self._narrator
        if not os.isatty(0):
            # Numbers from a file or a pipe come before the choices that they are meant for.
            async with narrator.told:
                await narrator.told.wait_for(self._has_current_choices)
        update = narrator.update
        if not (update and update.own.choices):
            narrator.say("terminal.nothing_to_choose")
        elif 1 <= number <= len(update.own.choices):
            await self._client.choose(update.own.choices[number - 1], update)
        else:
            narrator.say("terminal.no_such_choice", most=len(update.own.choices))

    def _has_current_choices(self) -> bool:
        update = self._narrator.update
        return bool(update and update == self._client.state.update and update.own.choices)

    async def _leave(self) -> None:
        if not self._narrator.update and (place := await self._client.withdraw()).HasField("room"):
            await self._client.follow(place.room.room_id)
        if (update := self._client.state.update) and update.own.seat:
            await self._client.leave()

    def _one_of(self, known: Mapping[str, Value], word: str) -> Value | None:
        if word.lower() not in known:
            self._narrator.say("terminal.one_of", words=list(known))
        return known.get(word.lower())

    def _help(self) -> None:
        for topic in _HELP:
            show(f"  {self._narrator.words.fill(f'terminal.help.{topic}')}")
        if moves := forms(self._narrator.words.board.game):
            self._narrator.say("terminal.help.moves")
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
    return telling.opened(telling.opened(move)[1], "kind")[0]
