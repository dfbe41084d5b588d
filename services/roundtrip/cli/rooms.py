"""`roundtrip rooms`."""

from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import Annotated

import typer
import uvloop

from roundtrip.bus.operator_connection import connect_as_operator
from roundtrip.bus.room_operator import Operator
from roundtrip.cli.flags import read_settings
from roundtrip.cli.storage_settings import data_dir_of, running_nats
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import CannotRun, StoreUnavailable
from roundtrip.runtime.logs import configure_logs
from roundtrip.runtime.settings import Settings
from roundtrip.tools.rooms.report import describe_listings, describe_room
from roundtrip.tools.screen import printable, show
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.table_pb2 import PHASE_CLOSED

rooms = typer.Typer(
    help="""List, find, inspect and close rooms, as the operator.

    It reaches the services from inside: through the NATS of ROUNDTRIP_NATS, with the services'
    other NATS settings, or else through that of the `roundtrip up` which runs on --data.
    """,
    no_args_is_help=True,
    rich_markup_mode=None,
)

Data = Annotated[Path | None, typer.Option(help="The data folder of a running `roundtrip up`.")]
Room = Annotated[str, typer.Argument(help="A room's code or id.")]

_CAUSES = {
    codes.REFUSAL_CODE_MALFORMED: "That is neither a room's code nor its id.",
    codes.REFUSAL_CODE_ROOM_GONE: "There is no such room, or its game has ended.",
    codes.REFUSAL_CODE_ROOM_BROKEN: "The room cannot be read: its engine's log has the cause.",
    codes.REFUSAL_CODE_UNAVAILABLE: "No engine answered: none is ready, or within reach from here.",
}


@rooms.command("list")
def list_rooms(data: Data = None) -> None:
    """List the rooms and the lobbies. A finished room stays for five minutes."""

    async def work(operator: Operator) -> Iterable[str]:
        listings = await operator.listings()
        return describe_listings(listings) if listings else ["There are no rooms."]

    _run(data, work)


@rooms.command()
def find(
    text: Annotated[str, typer.Argument(help="A code, a link, an id, or part of a nickname.")],
    data: Data = None,
) -> None:
    """List the rooms and lobbies that match. It exits with 1 if none does."""
    if not text.strip():
        raise typer.BadParameter("it is blank", param_hint="TEXT")

    async def work(operator: Operator) -> Iterable[str]:
        if found := [each for each in await operator.listings() if each.matches(text.strip())]:
            return describe_listings(found)
        raise CannotRun(f"No room or lobby matches {printable(text)}.")

    _run(data, work)


@rooms.command()
def inspect(
    room: Room,
    records: Annotated[int, typer.Option(min=1, max=100, help="How many to show.")] = 10,
    data: Data = None,
) -> None:
    """Show a room's clock, seats and last records, but no seed, deck or offer."""

    async def work(operator: Operator) -> Iterable[str]:
        room_id = await operator.room_id(room)
        return describe_room(room_id, await operator.inspect(room_id, records))

    _run(data, work)


@rooms.command()
def close(room: Room, data: Data = None) -> None:
    """End a game without a result, and free its players."""

    async def work(operator: Operator) -> Iterable[str]:
        room_id = await operator.room_id(room)
        if await operator.close(room_id) == PHASE_CLOSED:
            return [f"{room_id} is closed."]
        return [f"{room_id} had already ended, and keeps its result."]

    _run(data, work)


def _run(data: Path | None, work: Callable[[Operator], Awaitable[Iterable[str]]]) -> None:
    settings = _settings(data)
    configure_logs("rooms", "error")

    async def main() -> Iterable[str]:
        async with connect_as_operator(settings) as inside:
            return await work(Operator(inside))

    try:
        lines = uvloop.run(main())
    except Refused as refused:
        raise CannotRun(_CAUSES.get(refused.code, f"Refused: {refused}")) from None
    except StoreUnavailable as error:
        raise CannotRun(f"The lobbies cannot be read: {error}") from None
    for line in lines:
        show(line)


def _settings(data: Path | None) -> Settings:
    folder = data_dir_of(data)
    return read_settings(Settings, {"nats": running_nats(folder)} if folder else {})
