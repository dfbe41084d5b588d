"""What a player does at a table."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable

from roundtrip.client.calls import check_size
from roundtrip.client.feed import Feed
from roundtrip.client.session import Session
from roundtrip.client.state import has_ended
from roundtrip.ids import check_id, new_id
from roundtrip.refusal import Refused
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.gateway_pb2 import ChatLine, Emoticon, PlayRequest, Say
from roundtrip.v1.matchmaking_pb2 import Place
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_NOT_SEATED, REFUSAL_CODE_UNAVAILABLE
from roundtrip.v1.replay_pb2 import Replay
from roundtrip.v1.table_pb2 import PHASE_RUNNING, Answer, Choice, Command, Update

REPLAY_FORMAT = "roundtrip-replay-1"


class Client(Session):
    """One player. `state` is what it knows now, and `listen` gives each message as it comes.

    What is refused raises Refused. A command, a line of chat or a follow that has no answer in
    `patience_s` raises TimeoutError, and may have been taken. The waits have no limit of their own.
    """

    async def wait_for_update(self, wanted: Callable[[Update], object] = bool) -> Update:
        """The followed room's latest update, once it is as wanted."""

        def look() -> Update | None:
            update = self.state.update
            if update and wanted(update):
                return update
            if self.state.unfollowed:
                raise Refused.of(self.state.unfollowed.refusal)
            return None

        return await self.wait_until(look)

    async def wait_for_place(self, wanted: Callable[[Place], object] = bool) -> Place:
        return await self.wait_until(
            lambda: place if (place := self.state.place) and wanted(place) else None
        )

    async def wait_for_chat(self, wanted: Callable[[ChatLine], object] = bool) -> ChatLine:
        """The latest such line, of those that have come or will."""
        return await self.wait_until(
            lambda: next(filter(wanted, reversed(self.state.chat.values())), None)
        )

    async def next_turn(self) -> Update | None:
        """The update in which this player has a prompt to answer; None once the game has ended."""
        update = await self.wait_for_update(lambda each: has_ended(each) or _must_answer(each))
        return None if has_ended(update) else update

    async def choose(self, choice: Choice, seen: Update | None = None) -> int:
        """Makes one of an update's own choices. Like `move`."""
        return await self.move(choice.move, seen, aside=choice.aside)

    async def move(self, move: Move, seen: Update | None = None, *, aside: bool = False) -> int:
        """Answers the prompt of `seen`, or the latest. Returns the number of the move's update."""
        command = self.command(Command(move=move), seen)
        return _outcome(await self.submit(command, is_kept=not aside))

    async def resume(self) -> int:
        return _outcome(await self.submit(self.command(Command(resume=Command.Plain()))))

    async def leave(self) -> int:
        """Gives up the seat for good."""
        return _outcome(await self.submit(self.command(Command(leave=Command.Plain()))))

    def command(self, kind: Command, seen: Update | None = None) -> Command:
        """Completes a command with a new id, and the room and prompt of `seen` or the latest."""
        seen = seen or self.state.update
        if seen is None:
            raise Refused(REFUSAL_CODE_NOT_SEATED)
        command = Command(
            id=new_id(), room_id=seen.room_id, seen=seen.number, prompt=seen.table.prompt.id
        )
        command.MergeFrom(kind)
        return command

    async def submit(self, command: Command, *, is_kept: bool = False) -> Answer:
        """Sends a command just as it is. A refusal comes back in the answer.

        With `is_kept`, the replay notes its id if it is taken.
        """
        check_size(command)
        if self._failure:
            raise self._failure
        async with asyncio.timeout(self.patience_s):
            return await self._commands.submit(command, is_kept)

    async def wait_for_answers(self) -> None:
        """An answer follows the update that shows it, even when that update ends the game."""
        async with asyncio.timeout(self.patience_s):
            await self.wait_until(lambda: self._commands.all_answered)

    async def follow(self, room_id: str) -> Update:
        """Follows a room, as its player or a spectator, and returns how it stands."""
        check_id(room_id, "room_id")
        async with self._exchange() as replies:
            self.state.follow(room_id)
            self._send_follow()
            async for reply in replies:
                if reply.update.room_id == room_id:
                    return reply.update
                if reply.unfollowed.room_id == room_id:
                    raise Refused.of(reply.unfollowed.refusal)
                if reply.HasField("refusal"):
                    self.state.follow("")
                    raise Refused.of(reply.refusal)
        raise Refused(REFUSAL_CODE_UNAVAILABLE)

    def unfollow(self) -> None:
        """Stops watching. A new stream follows the player's own game again, if there is one."""
        self.state.follow("")
        self._send_follow()

    async def say(self, words: str | Emoticon.ValueType) -> ChatLine:
        """Says a line at the player's table, and returns it as the table heard it."""
        say = Say(text=words) if isinstance(words, str) else Say(emoticon=words)
        say.id = new_id()
        check_size(say)
        async with self._exchange() as replies:
            self._connection.send(PlayRequest(say=say))
            reconnected = not self.state.connected
            async for reply in replies:
                if line := self.state.chat.get((self.player.id, say.id)):
                    return line
                if reply.HasField("refusal"):
                    raise Refused.of(reply.refusal)
                reconnected |= reply.HasField("goodbye")
                # A new stream knows the player's table once it has sent the place.
                if reconnected and reply.HasField("place"):
                    reconnected = False
                    self._connection.send(PlayRequest(say=say))
        raise Refused(REFUSAL_CODE_UNAVAILABLE)

    async def replay(self, room_id: str) -> Replay:
        """A room's replay file, with what this client kept of it."""
        updates = await self.get_history(room_id)
        board = await self.get_board(updates[0].table.setup.board_hash) if updates else None
        kept = self.state.kept.get(room_id)
        return Replay(format=REPLAY_FORMAT, board=board, updates=updates, kept=kept)

    @contextlib.asynccontextmanager
    async def _exchange(self) -> AsyncIterator[Feed]:
        """One Say or Follow at a time, since their refusals do not say which they answer."""
        async with asyncio.timeout(self.patience_s), self._exchanging:
            with self.listen() as replies:
                yield replies


def _must_answer(update: Update) -> bool:
    return update.table.phase == PHASE_RUNNING and any(
        not choice.aside for choice in update.own.choices
    )


def _outcome(answer: Answer) -> int:
    if answer.HasField("refusal"):
        raise Refused.of(answer.refusal)
    return answer.update
