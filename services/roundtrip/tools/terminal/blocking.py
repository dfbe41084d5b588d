"""The typed commands that block and unblock players."""

from collections.abc import Sequence

from roundtrip.client import Client
from roundtrip.tools.screen import show
from roundtrip.tools.terminal.renderer import Renderer
from roundtrip.v1.table_pb2 import Occupant, Player


async def block(client: Client, renderer: Renderer, typed: str) -> None:
    """By a seat's number or its player's name."""
    seated = [each.player for each in _occupants(client)]
    player = _named(seated, typed, "p")
    if player and player.id not in ("", client.player.id):
        await client.block_player(player.id)
        renderer.say("terminal.blocked", nickname=player.nickname)
    else:
        renderer.say("terminal.block_whom")


async def unblock(client: Client, renderer: Renderer, typed: str) -> None:
    """By name, or by the number in the list that it otherwise shows."""
    blocked = await client.list_blocked()
    if player := _named(blocked, typed, ""):
        await client.unblock_player(player.id)
        renderer.say("terminal.unblocked", nickname=player.nickname or player.id)
        return
    renderer.say("terminal.unblock_whom" if blocked else "terminal.nobody_blocked")
    for number, each in enumerate(blocked, 1):
        show(f"  {number}) {each.nickname or each.id}")


def _occupants(client: Client) -> Sequence[Occupant]:
    place, update = client.state.place, client.state.update
    if place and place.HasField("lobby"):
        return [member.occupant for member in place.lobby.members]
    return update.table.setup.plan.occupants if update else ()


def _named(players: Sequence[Player], typed: str, prefix: str) -> Player | None:
    numbered = {f"{p}{n}": each for n, each in enumerate(players, 1) for p in ("", prefix)}
    named = {" ".join(each.nickname.casefold().split()): each for each in players if each.nickname}
    return (named | numbered).get(" ".join(typed.casefold().split()))
