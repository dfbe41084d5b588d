"""`roundtrip admin credentials`, `sign-in` and `audit`."""

from typing import Annotated, Literal

import typer

from roundtrip.cli.admin.command import After, Limit, command, group
from roundtrip.cli.admin.connection import Connection
from roundtrip.cli.admin.text import next_page, role_name, table, when
from roundtrip.v1 import admin_pb2 as api

commands = typer.Typer()
credentials = group("List, create and revoke operators' credentials, as an owner.")

Name = Annotated[str, typer.Argument(help="A credential's name.")]


@command(commands, "sign-in")
def sign_in(admin: Connection) -> None:
    """Print a link that signs you in to the console, once, within an hour."""
    link = admin.call(api.CreateSignInLinkRequest(), api.CreateSignInLinkResponse)
    admin.print(link, [link.url])


@command(commands, "audit")
def audit(
    admin: Connection,
    operator: Annotated[str, typer.Option(help="A credential's name.")] = "",
    method: Annotated[str, typer.Option(help="A method, such as GetGameChat.")] = "",
    player: Annotated[str, typer.Option(metavar="ID", help="A player's id.")] = "",
    room: Annotated[str, typer.Option(metavar="ID", help="A room's id.")] = "",
    limit: Limit = 50,
    after: After = "",
) -> None:
    """Show the audit log, latest first, as an owner."""
    request = api.ListAuditEntriesRequest(
        operator=operator, method=method, player_id=player, room_id=room, limit=limit, after=after
    )
    found = admin.call(request, api.ListAuditEntriesResponse)
    rows = ((when(x.at), x.operator, x.method, x.outcome, x.request) for x in found.entries)
    lines = table(("TIME", "OPERATOR", "METHOD", "OUTCOME", "REQUEST"), rows, "No entry matches.")
    admin.print(found, [*lines, *next_page(found.next)])


@command(credentials, "list")
def list_credentials(admin: Connection) -> None:
    """List the credentials, revoked ones too."""
    found = admin.call(api.ListCredentialsRequest(), api.ListCredentialsResponse)
    rows = (
        (x.name, role_name(x.role), when(x.created_at), x.created_by, when(x.revoked_at))
        for x in found.credentials
    )
    admin.print(found, table(("NAME", "ROLE", "CREATED", "BY", "REVOKED"), rows, ""))


@command(credentials, "create")
def create(
    admin: Connection,
    name: Name,
    role: Annotated[
        Literal["viewer", "moderator", "owner", "server"],
        typer.Option(help="Its role. An app's backend is a server."),
    ],
) -> None:
    """Make a credential, and print its key, which cannot be shown again."""
    request = api.CreateCredentialRequest(name=name, role=api.Role.Value(f"ROLE_{role.upper()}"))
    created = admin.call(request, api.CreateCredentialResponse)
    admin.print(created, [created.key])


@command(credentials, "revoke")
def revoke(admin: Connection, name: Name) -> None:
    """Stop a credential's key, links and sessions from working."""
    revoked = admin.call(api.RevokeCredentialRequest(name=name), api.RevokeCredentialResponse)
    admin.print(revoked, [f"{revoked.credential.name} is revoked."])
