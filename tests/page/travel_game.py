"""A browser against a gRPC client, in a game of Travel in which no prompt runs out."""

from dataclasses import dataclass

from tests.page.browser_user import BrowserUser
from tests.page.unhurried import unhurried

from roundtrip.client import Client
from roundtrip.v1.table_pb2 import PHASE_RUNNING

OPPONENT_SEAT, USER_SEAT = 1, 2


@dataclass
class TravelGame:
    user: BrowserUser
    opponent: Client
    user_client: Client
    """The user again, over gRPC. It is connected only while it plays for the user."""

    @property
    def update(self):
        return self.opponent.state.update

    async def play_until(self, reached):
        """Both seats take their defaults, with the page left alone."""
        await self.user_client.connect()
        while not reached(update := await self.opponent.wait_for_update(is_running)):
            player = (
                self.opponent if update.table.prompt.seat == OPPONENT_SEAT else self.user_client
            )
            await player.wait_for_update(lambda own: own.number >= update.number)
            await take_default(player, update, self.opponent)
        await self.user_client.disconnect()


async def start_travel_game(stack, open_browser, connect, *, hold_ms=0, **browser):
    """Returns once the user is asked to roll."""
    opponent = await connect(stack, nickname="Rival")
    place = await opponent.create_lobby(unhurried("travel", hold_ms=hold_ms))
    user = await open_browser(stack, f"/r/{place.lobby.code}", **browser)
    await user.press("invitation.join")
    await opponent.wait_for_place(lambda place: len(place.lobby.members) == 2)
    await opponent.start_game()
    await opponent.wait_for_update(
        lambda update: all(seat.connected for seat in update.table.seats)
    )
    game = TravelGame(user, opponent, await connect(stack, token=await user.token()))
    await game.play_until(is_users_roll)
    await user.answers("roll").wait_for()
    return game


async def take_default(player, update, observer):
    number = await player.move(update.table.prompt.default_move, update)
    await observer.wait_for_update(lambda later: later.number >= number)


def is_running(update):
    return update.table.phase == PHASE_RUNNING


def is_users_roll(update):
    return (update.table.prompt.seat, update.table.prompt.kind) == (USER_SEAT, "roll")


async def rolls_of(seat, client):
    updates = await client.get_history(client.state.update.room_id)
    return sum(event.rolled.seat == seat for update in updates for event in update.events)
