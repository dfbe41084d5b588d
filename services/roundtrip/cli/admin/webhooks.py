"""`roundtrip admin webhooks`."""

import json
from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

import typer

from roundtrip.cli.admin.backend import room_of
from roundtrip.cli.admin.command import After, Limit, command, group
from roundtrip.cli.admin.connection import Connection
from roundtrip.cli.admin.text import next_page, table, when
from roundtrip.v1 import webhooks_pb2 as api

commands = group("Say where an app's backend is sent events, and see how that goes, as an owner.")

Name = Annotated[str, typer.Argument(help="A webhook's name.")]
DeliveryId = Annotated[str, typer.Argument(metavar="DELIVERY", help="A delivery's number.")]


@command(commands, "list")
def list_webhooks(admin: Connection) -> None:
    """List the webhooks."""
    found = admin.call(api.ListWebhooksRequest(), api.ListWebhooksResponse)
    rows = (
        (x.name, x.url, ",".join(x.types) or "all", x.pending, x.failed) for x in found.webhooks
    )
    admin.print(found, table(("NAME", "URL", "EVENTS", "PENDING", "FAILED"), rows, "No webhooks."))


@command(commands, "set")
def set_webhook(
    admin: Connection,
    name: Name,
    url: Annotated[str, typer.Argument(help="Where events are posted: http:// or https://.")],
    types: Annotated[
        list[str] | None,
        typer.Option(
            "--event",
            metavar="TYPE",
            help="Only this type, such as game.ended, or all. Repeatable. [default: as before]",
        ),
    ] = None,
    new_secret: Annotated[
        bool, typer.Option("--new-secret", help="Replace its secret. Both sign for a day.")
    ] = False,
) -> None:
    """Add or change a webhook, and print the secret with which its requests are signed."""
    request = api.SetWebhookRequest(name=name, url=url, new_secret=new_secret, keep_types=not types)
    if types and "all" not in types:
        request.types.extend(types)
    done = admin.call(request, api.SetWebhookResponse)
    admin.print(done, [done.secret])


@command(commands, "remove")
def remove(admin: Connection, name: Name) -> None:
    """Remove a webhook and its deliveries, pending ones too."""
    done = admin.call(api.RemoveWebhookRequest(name=name), api.RemoveWebhookResponse)
    admin.print(done, ["The webhook is removed."])


@command(commands, "deliveries")
def list_deliveries(
    admin: Connection,
    webhook: Annotated[str, typer.Option(metavar="NAME", help="A webhook's name.")] = "",
    state: Annotated[
        Literal["pending", "delivered", "failed"] | None, typer.Option(help="Which to list.")
    ] = None,
    room: Annotated[str, typer.Option(metavar="ID", help="A room's id.")] = "",
    limit: Limit = 50,
    after: After = "",
) -> None:
    """List deliveries, latest first."""
    request = api.ListDeliveriesRequest(
        webhook=webhook, state=state or "", room_id=room, limit=limit, after=after
    )
    found = admin.call(request, api.ListDeliveriesResponse)
    admin.print(found, [*_describe(found.deliveries), *next_page(found.next)])


@command(commands, "show")
def show(admin: Connection, delivery_id: DeliveryId) -> None:
    """Show a delivery with its latest attempts and its body."""
    found = admin.call(api.GetDeliveryRequest(delivery_id=delivery_id), api.GetDeliveryResponse)
    rows = ((when(x.at), x.status or x.error, x.duration_ms) for x in found.delivery.attempts)
    attempts = table(("TIME", "ANSWER", "MS"), rows, "No attempt yet.")
    body = json.dumps(json.loads(found.body), indent=2, ensure_ascii=False).split("\n")
    admin.print(found, [*_describe([found.delivery]), "", *attempts, "", *body])


@command(commands, "resend")
def resend(admin: Connection, delivery_id: DeliveryId) -> None:
    """Send a delivery again now, whatever its state."""
    request = api.ResendDeliveryRequest(delivery_id=delivery_id)
    admin.print(admin.call(request, api.ResendDeliveryResponse), ["It is being sent again."])


@command(commands, "resend-all")
def resend_all(admin: Connection, name: Name) -> None:
    """Send now all of a webhook's deliveries that are pending or have failed."""
    done = admin.call(api.ResendUndeliveredRequest(name=name), api.ResendUndeliveredResponse)
    admin.print(done, [f"Deliveries that are being sent again: {done.deliveries}"])


def _describe(deliveries: Iterable[api.WebhookDelivery]) -> Iterator[str]:
    rows = (
        (
            each.id,
            when(each.event.timestamp),
            each.webhook,
            each.event.type,
            room_of(each.event),
            each.state,
            each.attempt_count,
            next((attempt.status or attempt.error for attempt in each.attempts), ""),
            when(each.next_attempt_at),
        )
        for each in deliveries
    )
    header = ("DELIVERY", "TIME", "WEBHOOK", "EVENT", "ROOM", "STATE", "ATTEMPTS", "ANSWER", "NEXT")
    return table(header, rows, "No deliveries.")
