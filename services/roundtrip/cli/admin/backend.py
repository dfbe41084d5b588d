"""`roundtrip admin events`."""

from typing import Annotated

import typer

from roundtrip.cli.admin.command import After, Limit, command
from roundtrip.cli.admin.connection import Connection
from roundtrip.cli.admin.text import table, when
from roundtrip.v1 import backend_pb2 as api

commands = typer.Typer()

EventTypes = Annotated[
    list[str] | None,
    typer.Option("--event", metavar="TYPE", help="Only this type, such as game.ended. Repeatable."),
]


@command(commands, "events")
def events(
    admin: Connection, types: EventTypes = None, limit: Limit = 50, after: After = ""
) -> None:
    """List the events for an app's backend, oldest first, with a server key or as an owner."""
    request = api.ListEventsRequest(types=types, limit=limit, after=after)
    found = admin.call(request, api.ListEventsResponse)
    rows = ((when(x.timestamp), x.type, room_of(x), x.id) for x in found.events)
    lines = table(("TIME", "EVENT", "ROOM", "ID"), rows, "No events.")
    rest = "There are more" if found.more else "For later ones"
    admin.print(found, [*lines, f"{rest}: --after {found.next}"])


def room_of(event: api.BackendEvent) -> str:
    kind = event.data.WhichOneof("kind")
    return getattr(event.data, kind).room_id if kind else ""
