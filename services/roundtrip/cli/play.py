"""`roundtrip play`."""

import asyncio
import os
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from roundtrip.cli.language import LanguageFlag, choose_language
from roundtrip.client.address import DEFAULT_SERVER
from roundtrip.tools.terminal.options import LEVELS, PlayOptions
from roundtrip.tools.terminal.session import run_session

_MOST_SEATS = 64


def play(
    server: Annotated[
        str, Option(metavar="HOST:PORT", envvar="ROUNDTRIP_SERVER", help="A gateway's gRPC port.")
    ] = DEFAULT_SERVER,
    name: Annotated[str, Option(help="Your nickname. Each is a player of its own.")] = "",
    game: Annotated[str, Option(help="The game, if not the server's first.")] = "",
    option: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="A room option, such as minutes=10.")
    ] = None,
    bots: Annotated[
        int, Option(min=0, max=_MOST_SEATS, metavar="N", help="Start at once against N bots.")
    ] = 0,
    level: Annotated[str, Option(metavar="|".join(LEVELS), help="Of the bots.")] = "normal",
    seats: Annotated[
        int, Option(min=0, max=_MOST_SEATS, metavar="N", help="Seats, with room for friends.")
    ] = 0,
    join: Annotated[str, Option(metavar="CODE", help="Join a friend's room.")] = "",
    quick: Annotated[bool, Option("--quick", help="Play whoever else is waiting.")] = False,
    watch: Annotated[str, Option(metavar="ROOM", help="Watch a game, by its room's id.")] = "",
    auto: Annotated[bool, Option("--auto", help="Make random choices, as a new guest.")] = False,
    save: Annotated[
        Path | None, Option(metavar="FILE", dir_okay=False, help="Write the replay at the end.")
    ] = None,
    language: LanguageFlag = "",
    token: Annotated[
        str, Option(envvar="ROUNDTRIP_TOKEN", help="Play with this token, and not as a guest.")
    ] = "",
) -> None:
    """Play in this terminal.

    With no flags it opens a room and shows its code, or returns to your running game.
    """
    language = choose_language(language)
    _require(level.lower() in LEVELS, "--level", f"choose from {', '.join(LEVELS)}")
    _require(all("=" in each for each in option or ()), "--option", "write it as NAME=VALUE")
    _require(not save or os.access(save.parent, os.W_OK), "--save", "its folder cannot be written")
    _require(token.isascii() and token.isprintable(), "--token", "it is not a token")
    ways = {"--join": join, "--watch": watch, "--quick": quick, "--bots/--option": bots or option}
    asked = [flag for flag, value in ways.items() if value]
    _require(len(asked) < 2, " and ".join(asked), "they cannot be used together")
    options = PlayOptions(
        server=_addresses(server),
        language=language,
        name=_text(name),
        token=token,
        game=game,
        game_options=dict(_text(each).lower().split("=", 1) for each in option or ()),
        seats=seats,
        bots=bots,
        level=LEVELS[level.lower()],
        join=_text(join),
        watch=_text(watch),
        quick=quick,
        auto=auto,
        save=save,
    )
    raise typer.Exit(asyncio.run(run_session(options)))


def _require(condition: object, flag: str, rule: str) -> None:
    if not condition:
        raise typer.BadParameter(rule, param_hint=flag)


def _addresses(server: str) -> str:
    for address in server.split(","):
        host, _, port = address.strip().removeprefix("tls://").rpartition(":")
        is_address = host and "/" not in host and port.isdecimal() and len(port) <= 5
        _require(is_address, "--server", "write it as HOST:PORT, the gRPC address that `up` prints")
    return _text(server)


def _text(argument: str) -> str:
    """Bytes that are not text in this locale cannot be sent."""
    return argument.encode(errors="replace").decode().strip()
