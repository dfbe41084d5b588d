"""Players who use the released client."""

import asyncio
import random

from roundtrip.client import Client, has_ended
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import BOT_LEVEL_NORMAL, CONTROL_STAND_IN, PHASE_RUNNING, Command

GAMES = ("travel", "highway")


class Player:
    """Answers every prompt at random after `play`, and notes what it was told."""

    def __init__(self, gateways, nickname="", token="", pause_s=0.0):
        self.client = Client(gateways, nickname=nickname, token=token)
        self.answers = []
        self.updates = []
        self._gateways = gateways
        self._pause_s = pause_s
        self._playing = None

    async def __aenter__(self):
        self.client.observers.append(self._note)
        await self.client.connect()
        return self

    async def __aexit__(self, *_):
        await self.close()

    async def close(self):
        try:
            await self.stop()
        finally:
            await self.client.close()

    def play(self):
        self._playing = asyncio.create_task(self._play())

    async def stop(self):
        playing, self._playing = self._playing, None
        if playing:
            playing.cancel()
            await asyncio.wait([playing])
            if not playing.cancelled():
                playing.result()

    async def come_back(self):
        """After `close`: connects again, to the first gateway, and plays on."""
        room_id = self.client.state.room_id
        self.client = Client(self._gateways, token=self.client.token, room_id=room_id)
        await self.__aenter__()
        self.play()

    def _note(self, message):
        if message.HasField("update"):
            self.updates.append(message.update)

    async def _play(self):
        client, answered = self.client, 0

        def is_due(update):
            return update.number > answered and (_answers(update) or _is_away(update))

        while not has_ended(update := await client.wait_for_update(_or_ended(is_due))):
            answered = update.number
            await asyncio.sleep(self._pause_s)
            if _is_away(update):
                await client.submit(client.command(Command(resume=Command.Plain())))
            else:
                command = client.command(Command(move=random.choice(_answers(update))), update)
                self.answers.append(await client.submit(command, is_kept=True))


async def start_game(game, host, *guests):
    """Starts a game of these players and a bot, and returns its room's id."""
    lobby = (await host.client.create_lobby(LobbyRules(game=game), [BOT_LEVEL_NORMAL])).lobby
    for guest in guests:
        await guest.client.join_lobby(lobby.code)
    await host.client.start_game()
    for player in (host, *guests):
        await player.client.wait_for_update(lambda update: update.room_id == lobby.room_id)
    return lobby.room_id


async def wait_for_a_whole_round(player):
    """Until every seat has had a turn, or the game has ended."""
    began = (await player.client.wait_for_update()).table.round
    await player.client.wait_for_update(_or_ended(lambda update: update.table.round >= began + 2))


def assert_nothing_lost(history, players):
    """The stored history has each acknowledged move once, and each update as it was seen."""
    assert [update.number for update in history] == list(range(1, len(history) + 1))
    applied = [
        (event.answered.command_id, update.number)
        for update in history
        for event in update.events
        if event.HasField("answered")
    ]
    numbers = dict(applied)
    assert len(numbers) == len(applied), "a move was applied twice"
    for player in players:
        assert any(answer.update for answer in player.answers), "a player made no move"
        for answer in player.answers:
            assert numbers.get(answer.command_id, 0) == answer.update
        for seen in player.updates:
            # A bot may have moved since the history was read.
            if seen.number <= len(history):
                stored = history[seen.number - 1]
                assert seen.game == stored.game
                assert seen.snapshot or seen.events == stored.events


def events_of(history, *kinds):
    return [
        each for update in history for each in update.events if each.WhichOneof("kind") in kinds
    ]


def _or_ended(wanted):
    return lambda update: has_ended(update) or wanted(update)


def _answers(update):
    """Asides and sales would leave the prompt open."""
    choices = [each for each in update.own.choices if not each.aside]
    if update.table.phase != PHASE_RUNNING or not choices:
        return []
    return [each.move for each in choices if not each.proceeds] or [
        update.table.prompt.default_move
    ]


def _is_away(update):
    seat = update.table.seats[update.own.seat - 1]
    return seat.control == CONTROL_STAND_IN and not (seat.resuming or seat.bankrupt)
