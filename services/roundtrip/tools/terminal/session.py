"""One run of `roundtrip play`, from signing in to the result."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from google.protobuf import json_format

from roundtrip.catalogue.i18n import Translator, load_templates
from roundtrip.client import Client, Feed, Refused, has_ended
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.home import data_home
from roundtrip.tools.screen import printable
from roundtrip.tools.terminal.formatting import format_refusal
from roundtrip.tools.terminal.guest_file import Guest, GuestFile, claim_guest_file
from roundtrip.tools.terminal.input import KeyboardInput, play_at_random
from roundtrip.tools.terminal.options import PlayOptions, find_game
from roundtrip.tools.terminal.renderer import Renderer
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.replay_pb2 import Replay
from roundtrip.v1.table_pb2 import CONTROL_BOT, PHASE_OVER

_CONNECT_TIMEOUT_S = 8
_TIMEOUT_S = 60


async def run_session(options: PlayOptions) -> int:
    """Returns the exit status. Raises CannotRun, in the player's language."""
    i18n = Translator(options.language, load_templates(options.language))
    client = Client(
        options.server,
        token=options.token,
        nickname=options.name,
        room_id=options.watch,
        patience_s=_CONNECT_TIMEOUT_S,
    )
    renderer = Renderer(client, options, i18n)
    try:
        async with contextlib.AsyncExitStack() as cleanup:
            cleanup.push_async_callback(client.close)
            feed = cleanup.enter_context(client.listen())
            if not (options.auto or options.token or options.watch):
                await cleanup.enter_async_context(_as_guest(client, options, renderer))
            await client.connect()
            client.patience_s = _TIMEOUT_S
            await _enter_game(client, options, renderer)
            if not options.auto:
                cleanup.callback(_say_how_to_return, client, renderer)
            status = await _play(client, feed, options, renderer)
            if options.save and renderer.update:
                _save(await client.replay(renderer.update.room_id), options.save, renderer)
            return status
    except Refused as refused:
        lines = [format_refusal(renderer.i18n, refused.refusal), *getattr(refused, "__notes__", ())]
        if refused.code == codes.REFUSAL_CODE_UNAVAILABLE and not client.state.connected:
            lines = [i18n.fill("terminal.unreachable", server=options.server)]
        raise CannotRun(printable(" ".join(lines))) from None


@contextlib.asynccontextmanager
async def _as_guest(
    client: Client, options: PlayOptions, renderer: Renderer
) -> AsyncIterator[None]:
    """Signs in as a guest whose token outlasts this run."""
    home = data_home() / "players"
    with contextlib.ExitStack() as cleanup:
        try:
            guest_file = cleanup.enter_context(claim_guest_file(home, options.server, options.name))
        except OSError:
            renderer.say("terminal.not_remembered", folder=home)
            guest_file = None
        if guest_file:
            await _sign_in(client, guest_file.guest, options.name)
            _save_guest(client, guest_file)
            cleanup.callback(_save_guest, client, guest_file)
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


def _save_guest(client: Client, guest_file: GuestFile) -> None:
    guest_file.guest = Guest(client.token, client.player.nickname)
    for room_id, kept in list(client.state.kept.items())[-1:]:
        guest_file.guest.room_id, guest_file.guest.kept = room_id, kept.SerializeToString().hex()
    with contextlib.suppress(OSError):
        guest_file.save()


async def _enter_game(client: Client, options: PlayOptions, renderer: Renderer) -> None:
    if not options.auto:
        renderer.say("terminal.hello", nickname=client.player.nickname)
    if options.watch:
        return
    place = await client.get_place()
    if place.HasField("room"):
        renderer.say("terminal.back")
    elif options.asks_for_a_game or not place.WhichOneof("kind"):
        await find_game(client, options, renderer.i18n)


async def _play(client: Client, feed: Feed, options: PlayOptions, renderer: Renderer) -> int:
    rendering = asyncio.create_task(renderer.run(feed))
    tasks: list[asyncio.Task[object]] = [rendering]
    if not options.watch:
        moves = play_at_random(client) if options.auto else KeyboardInput(client, renderer).play()
        tasks.append(asyncio.create_task(moves))
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        if not rendering.done():
            tasks[1].result()
            return 0
        last = rendering.result()
        if options.save:
            with contextlib.suppress(TimeoutError):
                await client.wait_for_answers()
        # A room that closes has no result, which is as it should be if the player has just left.
        has_left = last and any(each.left.seat for each in last.events) and not options.watch
        return 0 if last and (last.table.phase == PHASE_OVER or has_left) else 1
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _say_how_to_return(client: Client, renderer: Renderer) -> None:
    update = client.state.update
    if not (update and update.own.seat) or has_ended(update):
        return
    if update.table.seats[update.own.seat - 1].control != CONTROL_BOT:
        plan = update.table.setup.plan
        is_solo = sum(seat.control != CONTROL_BOT for seat in update.table.seats) == 1
        hold_ms = plan.solo_hold_ms if is_solo and plan.solo_hold_ms else plan.hold_ms
        hold_s = hold_ms / 1000 / (client.state.welcome.time_scale or 1)
        renderer.say("terminal.held", seconds=round(hold_s))


def _save(replay: Replay, file: Path, renderer: Renderer) -> None:
    try:
        text = json_format.MessageToJson(replay, indent=None, ensure_ascii=False)
        file.write_text(text + "\n", encoding="utf-8")
    except OSError as error:
        cause = renderer.i18n.fill("terminal.not_saved", file=file, cause=error.strerror)
        raise CannotRun(printable(cause)) from None
    renderer.say("terminal.saved", file=file)
