"""A browser against a gRPC client, on real time, so that no prompt runs out meanwhile."""

from dataclasses import dataclass

from tests.page.visitor import Visitor

from roundtrip.client import Client
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import PHASE_RUNNING

RIVAL, VISITOR = 1, 2


@dataclass
class Duel:
    visitor: Visitor
    rival: Client
    twin: Client
    """The visitor again, over gRPC. It is connected only while it plays for the visitor."""

    @property
    def update(self):
        return self.rival.state.update

    async def play_until(self, reached):
        """Both seats take their defaults, with the page left alone."""
        await self.twin.connect()
        while not reached(update := await self.rival.wait_for_update(is_running)):
            player = self.rival if update.table.prompt.seat == RIVAL else self.twin
            await player.wait_for_update(lambda own: own.number >= update.number)
            await take_default(player, update, self.rival)
        await self.twin.disconnect()


async def start_duel(stack, visit, connect, *, hold_ms=0, **browser):
    """Returns once the visitor is asked to roll."""
    rival = await connect(stack, nickname="Rival")
    place = await rival.create_lobby(LobbyRules(game="travel", hold_ms=hold_ms))
    visitor = await visit(stack, f"/r/{place.lobby.code}", **browser)
    await visitor.press("door.join")
    await rival.wait_for_place(lambda place: len(place.lobby.members) == 2)
    await rival.start_game()
    await rival.wait_for_update(lambda update: all(seat.connected for seat in update.table.seats))
    duel = Duel(visitor, rival, await connect(stack, token=await visitor.token()))
    await duel.play_until(is_visitors_roll)
    await visitor.answers("roll").wait_for()
    return duel


async def take_default(player, update, witness):
    number = await player.move(update.table.prompt.default_move, update)
    await witness.wait_for_update(lambda later: later.number >= number)


def is_running(update):
    return update.table.phase == PHASE_RUNNING


def is_visitors_roll(update):
    return (update.table.prompt.seat, update.table.prompt.kind) == (VISITOR, "roll")


async def rolls_of(seat, client):
    updates = await client.get_history(client.state.update.room_id)
    return sum(event.rolled.seat == seat for update in updates for event in update.events)
