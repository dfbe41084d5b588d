"""The public client: one method for each call and for each thing that a player does."""

import asyncio
import contextlib
import random
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from typing import Self

from google.protobuf.message import Message

from roundtrip.client.address import DEFAULT_SERVER
from roundtrip.client.failover import Failover
from roundtrip.client.feed import Feed
from roundtrip.client.identity import IdentityCalls
from roundtrip.client.link import Link, Response
from roundtrip.client.moderation import ModerationCalls
from roundtrip.client.protocol import ClientProtocol, PendingLine, Submission, new_command
from roundtrip.client.state import has_ended
from roundtrip.client.stream import Found, ReconnectingStream
from roundtrip.ids import check_id, new_id
from roundtrip.refusal import Refused
from roundtrip.v1 import gateway_pb2 as gateway
from roundtrip.v1 import matchmaking_pb2 as api
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.games_pb2 import Board, GameInfo, Move
from roundtrip.v1.gateway_pb2 import ChatLine, Emoticon, PlayResponse, Say
from roundtrip.v1.matchmaking_pb2 import LobbyRules, Place
from roundtrip.v1.replay_pb2 import Replay
from roundtrip.v1.review_pb2 import Review
from roundtrip.v1.table_pb2 import (
    BOT_LEVEL_NORMAL,
    PHASE_RUNNING,
    Answer,
    BotLevel,
    Choice,
    Command,
    Event,
    Update,
)

REPLAY_FORMAT = "roundtrip-replay-1"
MOST_REQUEST_BYTES = 16384
"""A gateway's default limit. It disconnects on more, which would look like an outage."""
_LONGEST_REVIEW_WAIT_S = 600


class Client(IdentityCalls, ModerationCalls):
    """One player. `state` is what it knows now, and `listen` gives each message as it comes.

    What is refused raises Refused: for a call, with UNAVAILABLE if no gateway decided within
    `patience_s`. A command, a line of chat or a follow that has no answer by then raises
    TimeoutError, and may have been applied. The waits have no limit of their own.
    """

    def __init__(
        self,
        gateways: str | Sequence[str | Link] = DEFAULT_SERVER,
        *,
        token: str = "",
        nickname: str = "",
        room_id: str = "",
        patience_s: float = 60,
        fresh_token: Callable[[], Awaitable[str]] | None = None,
    ) -> None:
        """
        `gateways` are addresses, in a list or separated by commas: HOST:PORT or tls://HOST:PORT
        for gRPC, or a ws, wss, http or https URL for the WebSocket. Without a token, connecting
        makes a guest. `room_id` is a room to follow from the start. `fresh_token` renews a token
        that is not a guest's.
        """
        super().__init__(token, fresh_token)
        self.patience_s = patience_s
        self.observers: list[Callable[[PlayResponse], None]] = []
        """Each is called with every message, as it arrives and after `state` shows it."""
        self._nickname = nickname
        self._gateways = Failover(gateways)
        self._protocol = ClientProtocol(room_id)
        self.state = self._protocol.state
        self._stream = ReconnectingStream(
            self._protocol,
            self._gateways,
            lambda: self.token,
            self._renew_token,
            self._settled_token,
            self._on_response,
        )
        self._exchanging = asyncio.Lock()

    async def __aenter__(self) -> Self:
        try:
            await self.connect()
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def connect(self) -> None:
        """Opens the stream, which then reopens itself until `disconnect` or `close`."""
        if not self.token:
            await self.create_guest(self._nickname)
        await self._stream.start()
        try:
            async with asyncio.timeout(self.patience_s):
                await self.wait_until(lambda: self.state.connected)
        except TimeoutError:
            raise Refused(codes.REFUSAL_CODE_UNAVAILABLE) from None

    async def disconnect(self) -> None:
        """Closes the stream. Calls still work, and unanswered commands wait for `connect`."""
        await self._stream.stop()

    async def close(self) -> None:
        await self.disconnect()
        self._stream.end(None)
        for link in self._gateways.links:
            await link.close()

    @contextlib.contextmanager
    def listen(self) -> Iterator[Feed]:
        """Every message from now on."""
        feed = Feed()
        if self._stream.failure:
            feed.end(self._stream.failure)
        self._stream.feeds.append(feed)
        try:
            yield feed
        finally:
            self._stream.feeds.remove(feed)

    async def wait_until(self, look: Callable[[], Found | None]) -> Found:
        """What `look` returns once that is true. Raises Refused if the stream ends for good."""
        return await self._stream.wait_until(look)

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

    async def pause(self) -> int:
        """Stops the game, for a player who is alone with bots."""
        return _outcome(await self.submit(self.command(Command(pause=Command.Plain()))))

    async def unpause(self) -> int:
        return _outcome(await self.submit(self.command(Command(unpause=Command.Plain()))))

    async def leave(self) -> int:
        """Gives up the seat for good."""
        return _outcome(await self.submit(self.command(Command(leave=Command.Plain()))))

    def command(self, kind: Command, seen: Update | None = None) -> Command:
        """Completes a command with a new id, and the room and prompt of `seen` or the latest."""
        seen = seen or self.state.update
        if seen is None:
            raise Refused(codes.REFUSAL_CODE_NOT_SEATED)
        return new_command(kind, seen)

    async def submit(self, command: Command, *, is_kept: bool = False) -> Answer:
        """Sends a command just as it is. A refusal comes back in the answer.

        With `is_kept`, the replay notes its id if it is applied.
        """
        _check_size(command)
        if self._stream.failure:
            raise self._stream.failure
        player_id, may_have_acted = self.player.id, False
        async with asyncio.timeout(self.patience_s):
            while True:
                submission = self._protocol.submit(command, is_kept)
                answer = await self._wait_for_answer(submission)
                may_have_acted |= submission.may_have_acted
                # This limit comes before repeats are recognised, so it says nothing of the first.
                is_limited = answer.refusal.arguments.get("limit") == "commands_per_minute"
                if not (may_have_acted and is_limited):
                    return answer
                await asyncio.sleep(answer.refusal.retry_after_ms / 1000)
                self._check_player(player_id)

    async def wait_for_answers(self) -> None:
        """An answer follows the update that shows it, even when that update ends the game."""
        async with asyncio.timeout(self.patience_s):
            await self.wait_until(lambda: not self._protocol.unanswered)

    async def follow(self, room_id: str) -> Update:
        """Follows a room, as its player or a spectator, and returns how it stands."""
        check_id(room_id, "room_id")
        async with self._exchange() as replies:
            self._protocol.follow(room_id)
            self._stream.flush()
            async for reply in replies:
                if reply.update.room_id == room_id:
                    return reply.update
                if reply.unfollowed.room_id == room_id:
                    raise Refused.of(reply.unfollowed.refusal)
                if reply.HasField("refusal"):
                    self.state.follow("")
                    raise Refused.of(reply.refusal)
        raise Refused(codes.REFUSAL_CODE_UNAVAILABLE)

    def unfollow(self) -> None:
        """Stops watching. A new stream follows the player's own game again, if there is one."""
        self._protocol.follow("")
        self._stream.flush()

    async def say(self, words: str | Emoticon.ValueType) -> ChatLine:
        """Says a line at the player's table, and returns it as the others received it."""
        say = Say(text=words) if isinstance(words, str) else Say(emoticon=words)
        say.id = new_id()
        _check_size(say)
        async with self._exchange():
            line = self._protocol.line = PendingLine(say)
            try:
                self._stream.flush()
                answer = await self.wait_until(lambda: line.answer)
            finally:
                self._protocol.line = None
        if not isinstance(answer, ChatLine):
            raise Refused.of(answer)
        return answer

    async def replay(self, room_id: str) -> Replay:
        """A room's replay file, with what this client kept of it."""
        updates = await self.get_history(room_id)
        board = await self.get_board(updates[0].table.setup.board_hash) if updates else None
        kept = self.state.kept.get(room_id)
        return Replay(format=REPLAY_FORMAT, board=board, updates=updates, kept=kept)

    async def review(self, room_id: str) -> Review:
        """The review of a game that is over. It waits up to ten minutes for it to be worked out."""
        request, loop = gateway.GetReviewRequest(room_id=room_id), asyncio.get_running_loop()
        deadline = loop.time() + _LONGEST_REVIEW_WAIT_S
        while True:
            try:
                return (await self.call(request, gateway.GetReviewResponse)).review
            except Refused as refused:
                if refused.code != codes.REFUSAL_CODE_REVIEW_NOT_READY or loop.time() > deadline:
                    raise
                await asyncio.sleep(refused.refusal.retry_after_ms / 1000 * random.uniform(1, 1.5))

    async def call(self, request: Message, response: type[Response]) -> Response:
        """Any unary call, named by its messages."""
        _check_size(request)
        reply = await self._gateways.call(request, response, self.token, self.patience_s)
        if isinstance(place := getattr(reply, "place", None), Place):
            self._protocol.expect(place)
            self._stream.flush()
        return reply

    async def list_games(self) -> Sequence[GameInfo]:
        return (await self.call(gateway.ListGamesRequest(), gateway.ListGamesResponse)).games

    async def get_board(self, board_hash: str) -> Board:
        request = gateway.GetBoardRequest(hash=board_hash)
        return (await self.call(request, gateway.GetBoardResponse)).board

    async def get_history(self, room_id: str, after: int = 0) -> list[Update]:
        """Every public update after that number, however many pages they fill."""
        updates: list[Update] = []
        while True:
            request = gateway.GetHistoryRequest(room_id=room_id, after=after)
            page = await self.call(request, gateway.GetHistoryResponse)
            updates += page.updates
            if not (page.more and page.updates):
                return updates
            after = updates[-1].number

    async def get_own_events(self, room_id: str, after: int = 0) -> dict[int, list[Event]]:
        """The events that this player got in `own`, by the number of their update."""
        events: dict[int, list[Event]] = {}
        while True:
            request = gateway.GetOwnEventsRequest(room_id=room_id, after=after)
            page = await self.call(request, gateway.GetOwnEventsResponse)
            events |= {entry.number: list(entry.events) for entry in page.entries}
            if not (after := page.next_after):
                return events

    async def get_hint(self, room_id: str) -> gateway.GetHintResponse:
        return await self.call(gateway.GetHintRequest(room_id=room_id), gateway.GetHintResponse)

    async def get_place(self) -> Place:
        return await self._place(api.GetPlaceRequest())

    async def create_lobby(
        self, rules: LobbyRules, bots: Sequence[BotLevel.ValueType] = (), *, start: bool = False
    ) -> Place:
        request = api.CreateLobbyRequest(request_id=new_id(), rules=rules, bots=bots, start=start)
        return await self._place(request)

    async def get_invitation(self, code: str) -> api.GetInvitationResponse:
        return await self.call(api.GetInvitationRequest(code=code), api.GetInvitationResponse)

    async def join_lobby(self, code: str) -> Place:
        return await self._place(api.JoinLobbyRequest(code=code))

    async def withdraw(self) -> Place:
        return await self._place(api.WithdrawRequest())

    async def configure_lobby(self, rules: LobbyRules) -> Place:
        return await self._place(api.ConfigureLobbyRequest(rules=rules))

    async def add_bot(self, level: BotLevel.ValueType = BOT_LEVEL_NORMAL) -> Place:
        return await self._place(api.AddBotRequest(request_id=new_id(), level=level))

    async def remove_member(self, member_id: str) -> Place:
        return await self._place(api.RemoveMemberRequest(member_id=member_id))

    async def readmit_player(self, player_id: str) -> Place:
        return await self._place(api.ReadmitPlayerRequest(player_id=player_id))

    async def start_game(self) -> Place:
        return await self._place(api.StartGameRequest())

    async def rematch(self, room_id: str) -> Place:
        return await self._place(api.RematchRequest(room_id=room_id))

    async def decline_rematch(self, room_id: str) -> Place:
        return await self._place(api.DeclineRematchRequest(room_id=room_id))

    async def join_queue(self, game: str, seats: int, *, humans_only: bool = False) -> Place:
        request = api.JoinQueueRequest(
            request_id=new_id(), game=game, seats=seats, humans_only=humans_only
        )
        return await self._place(request)

    async def get_leave_cost(self, room_id: str) -> api.GetLeaveCostResponse:
        return await self.call(api.GetLeaveCostRequest(room_id=room_id), api.GetLeaveCostResponse)

    async def list_tables(self) -> api.ListTablesResponse:
        return await self.call(api.ListTablesRequest(), api.ListTablesResponse)

    async def get_profile(self, player_id: str = "") -> api.GetProfileResponse:
        request = api.GetProfileRequest(player_id=player_id)
        return await self.call(request, api.GetProfileResponse)

    async def get_leaderboard(self, game: str) -> Sequence[api.GetLeaderboardResponse.Entry]:
        request = api.GetLeaderboardRequest(game=game)
        return (await self.call(request, api.GetLeaderboardResponse)).entries

    async def get_own_rank(self, game: str) -> api.GetLeaderboardResponse.Entry | None:
        """This player's line of a leaderboard, wherever it is. None without a rating."""
        request = api.GetLeaderboardRequest(game=game, player_id=self.player.id)
        leaderboard = await self.call(request, api.GetLeaderboardResponse)
        return leaderboard.own if leaderboard.HasField("own") else None

    async def _place(self, request: Message) -> Place:
        response = getattr(api, request.DESCRIPTOR.name.replace("Request", "Response"))
        place: Place = (await self.call(request, response)).place
        return place

    async def _wait_for_answer(self, submission: Submission) -> Answer:
        try:
            self._stream.flush()
            return await self.wait_until(lambda: submission.answer)
        finally:
            self._protocol.cancel(submission)

    def _check_player(self, player_id: str) -> None:
        """What one player began is never sent as another."""
        if player_id not in ("", self.player.id):
            raise Refused(codes.REFUSAL_CODE_BAD_TOKEN)

    def _on_response(self, response: PlayResponse) -> None:
        if response.HasField("welcome"):
            self.player = response.welcome.player
        for observer in self.observers:
            observer(response)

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


def _check_size(request: Message) -> None:
    if request.ByteSize() > MOST_REQUEST_BYTES:
        raise Refused(codes.REFUSAL_CODE_TOO_LONG, field="message", most=MOST_REQUEST_BYTES)
