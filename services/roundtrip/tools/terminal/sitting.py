"""One run of `roundtrip play`, from signing in to the result."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from google.protobuf import json_format

from roundtrip.catalogue.words import Words, load_templates
from roundtrip.client import Client, Feed, Refused, has_ended
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.home import data_home
from roundtrip.tools.screen import printable
from roundtrip.tools.terminal.hands import Keyboard, play_at_random
from roundtrip.tools.terminal.identity import Guest, Identity, claim_identity
from roundtrip.tools.terminal.narrator import Narrator
from roundtrip.tools.terminal.telling import tell_refusal
from roundtrip.tools.terminal.wishes import Wishes, find_game
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.replay_pb2 import Replay
from roundtrip.v1.table_pb2 import CONTROL_BOT, PHASE_OVER

_FIRST_PATIENCE_S = 8
_PATIENCE_S = 60


async def sit_down(wishes: Wishes) -> int:
    """Returns the exit status. Raises CannotRun, in the player's language."""
    words = Words(wishes.language, load_templates(wishes.language))
    client = Client(
        wishes.server,
        token=wishes.token,
        nickname=wishes.name,
        room_id=wishes.watch,
        patience_s=_FIRST_PATIENCE_S,
    )
    narrator = Narrator(client, wishes, words)
    try:
        async with contextlib.AsyncExitStack() as cleanup:
            cleanup.push_async_callback(client.close)
            feed = cleanup.enter_context(client.listen())
            if not (wishes.auto or wishes.token or wishes.watch):
                await cleanup.enter_async_context(_remembered(client, wishes, narrator))
            await client.connect()
            client.patience_s = _PATIENCE_S
            await _take_a_place(client, wishes, narrator)
            if not wishes.auto:
                cleanup.callback(_say_how_to_return, client, narrator)
            status = await _play(client, feed, wishes, narrator)
            if wishes.save and narrator.update:
                _save(await client.replay(narrator.update.room_id), wishes.save, narrator)
            return status
    except Refused as refused:
        lines = [tell_refusal(narrator.words, refused.refusal), *getattr(refused, "__notes__", ())]
        if refused.code == codes.REFUSAL_CODE_UNAVAILABLE and not client.state.connected:
            lines = [words.fill("terminal.unreachable", server=wishes.server)]
        raise CannotRun(printable(" ".join(lines))) from None


@contextlib.asynccontextmanager
async def _remembered(client: Client, wishes: Wishes, narrator: Narrator) -> AsyncIterator[None]:
    """Signs in as a guest whose token outlasts this run."""
    home = data_home() / "players"
    with contextlib.ExitStack() as cleanup:
        try:
            identity = cleanup.enter_context(claim_identity(home, wishes.server, wishes.name))
        except OSError:
            narrator.say("terminal.not_remembered", folder=home)
            identity = None
        if identity:
            await _sign_in(client, identity.guest, wishes.name)
            _note(client, identity)
            cleanup.callback(_note, client, identity)
        yield


async def _sign_in(client: Client, guest: Guest, name: str) -> None:
    if guest.token:
        client.token = guest.token
        try:
            await client.renew_guest()
        except Refused as refused:
            # The server may have been set up anew since.
            if refused.code not in (codes.REFUSAL_CODE_BAD_TOKEN, codes.REFUSAL_CODE_TOKEN_EXPIRED):
                raise
        else:
            if guest.room_id:
                client.state.kept[guest.room_id] = Replay.Kept.FromString(bytes.fromhex(guest.kept))
            return
    client.token = ""
    await client.create_guest(name)


def _note(client: Client, identity: Identity) -> None:
    identity.guest = Guest(client.token, client.player.nickname)
    for room_id, kept in list(client.state.kept.items())[-1:]:
        identity.guest.room_id, identity.guest.kept = room_id, kept.SerializeToString().hex()
    with contextlib.suppress(OSError):
        identity.save()


async def _take_a_place(client: Client, wishes: Wishes, narrator: Narrator) -> None:
    if not wishes.auto:
        narrator.say("terminal.hello", nickname=client.player.nickname)
    if wishes.watch:
        return
    place = await client.get_place()
    if place.HasField("room"):
        narrator.say("terminal.back")
    elif wishes.asks_for_a_table or not place.WhichOneof("kind"):
        await find_game(client, wishes, narrator.words)


async def _play(client: Client, feed: Feed, wishes: Wishes, narrator: Narrator) -> int:
    story = asyncio.create_task(narrator.narrate(feed))
    tasks: list[asyncio.Task[object]] = [story]
    if not wishes.watch:
        hands = play_at_random(client) if wishes.auto else Keyboard(client, narrator).play()
        tasks.append(asyncio.create_task(hands))
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        if not story.done():
            tasks[1].result()
            return 0
        last = story.result()
        if wishes.save:
            with contextlib.suppress(TimeoutError):
                await client.wait_for_answers()
        # A room that closes has no result, which is as it should be if the player has just left.
        has_left = last and any(each.left.seat for each in last.events) and not wishes.watch
        return 0 if last and (last.table.phase == PHASE_OVER or has_left) else 1
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _say_how_to_return(client: Client, narrator: Narrator) -> None:
    update = client.state.update
    if not (update and update.own.seat) or has_ended(update):
        return
    if update.table.seats[update.own.seat - 1].control != CONTROL_BOT:
        hold_s = update.table.setup.plan.hold_ms / 1000 / (client.state.welcome.time_scale or 1)
        narrator.say("terminal.held", seconds=round(hold_s))


def _save(replay: Replay, file: Path, narrator: Narrator) -> None:
    try:
        text = json_format.MessageToJson(replay, indent=None, ensure_ascii=False)
        file.write_text(text + "\n", encoding="utf-8")
    except OSError as error:
        cause = narrator.words.fill("terminal.not_saved", file=file, cause=error.strerror)
        raise CannotRun(printable(cause)) from None
    narrator.say("terminal.saved", file=file)
