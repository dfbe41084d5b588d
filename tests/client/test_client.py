import asyncio
import contextlib

import pytest
from tests.fixtures.stacks import eventually

from roundtrip.client import Client, GrpcLink, Refused
from roundtrip.tools.stack.network import Ports
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.gateway_pb2 import EMOTICON_WAVE
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import BOT_LEVEL_EASY, PHASE_RUNNING

TRAVEL = LobbyRules(game="travel")


class FaultyLink(GrpcLink):
    """A real link, which breaks once at each kind of message that it is told to lose."""

    def __init__(self, address, lose=(), token_valid_seconds=0):
        super().__init__(address)
        self.lose = list(lose)
        self.sent = []
        self.token_valid_seconds = token_valid_seconds

    def break_at(self, kind):
        if kind in self.lose:
            self.lose.remove(kind)
            raise Refused(codes.REFUSAL_CODE_UNAVAILABLE)

    async def call(self, method, request, token):
        response = await super().call(method, request, token)
        self.break_at(method.rpartition("/")[2])
        return response

    async def open(self):
        stream = await super().open()
        send, receive = stream.send, stream.receive

        async def note(request):
            self.sent.append(request)
            await send(request)

        async def spoil():
            response = await receive()
            self.break_at(response.WhichOneof("kind"))
            if self.token_valid_seconds and response.HasField("welcome"):
                response.welcome.token_valid_seconds = self.token_valid_seconds
            return response

        stream.send, stream.receive = note, spoil
        return stream

    def sent_of(self, kind):
        return [getattr(each, kind) for each in self.sent if each.HasField(kind)]


@contextlib.asynccontextmanager
async def freezing_proxy(address):
    """Yields its address and an event that, once set, stops every byte and closes nothing."""
    frozen, writers = asyncio.Event(), []

    async def pump(reader, writer):
        with contextlib.suppress(OSError):
            while (data := await reader.read(65536)) and not frozen.is_set():
                writer.write(data)

    async def relay(near_reader, near_writer):
        far_reader, far_writer = await asyncio.open_connection(*address.split(":"))
        writers.extend((near_writer, far_writer))
        await asyncio.gather(pump(near_reader, far_writer), pump(far_reader, near_writer))

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as server:
        try:
            yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}", frozen
        finally:
            for writer in writers:
                writer.close()


async def sit_down(host, guest):
    """Starts a game, and returns the two with the first player first."""
    await guest.join_lobby((await host.create_lobby(TRAVEL)).lobby.code)
    await host.start_game()
    update = await host.wait_for_update(
        lambda each: (
            each.table.phase == PHASE_RUNNING and all(seat.connected for seat in each.table.seats)
        )
    )
    return (host, guest) if update.table.prompt.seat == 1 else (guest, host)


async def test_a_move_whose_answer_was_lost_is_sent_again_and_acts_once(stack, connect):
    links = [FaultyLink(stack.grpc, lose=["answer"]) for _ in range(2)]
    players = [await connect([link]) for link in links]
    mover, _ = await sit_down(*players)
    link = links[players.index(mover)]
    turn = await mover.next_turn()

    number = await mover.choose(turn.own.choices[0], turn)

    first, second = link.sent_of("command")
    assert first == second
    assert [hello.room_id for hello in link.sent_of("hello")] == ["", turn.room_id]
    history = await mover.get_history(turn.room_id)
    rolls = [each.number for each in history for event in each.events if event.HasField("rolled")]
    assert rolls == [number]
    assert list(mover.state.kept[turn.room_id].command_ids) == [first.id]


async def test_a_move_is_kept_by_the_time_that_all_are_answered(stack, connect):
    mover, _ = await sit_down(await connect(stack), await connect(stack))
    turn = await mover.next_turn()
    moving = asyncio.create_task(mover.choose(turn.own.choices[0], turn))
    await mover.wait_for_update(lambda each: each.table.prompt.id != turn.table.prompt.id)
    await mover.wait_for_answers()
    moving.cancel()
    assert len(mover.state.kept[turn.room_id].command_ids) == 1


async def test_a_call_whose_answer_was_lost_acts_once(stack, connect):
    link = FaultyLink(stack.grpc, lose=["CreateLobby", "AddBot"])
    host = await connect([link])
    await host.create_lobby(TRAVEL)
    place = await host.add_bot(BOT_LEVEL_EASY)
    assert (len(place.lobby.members), link.lose) == (2, [])


async def test_chat_is_said_and_heard_once_across_a_broken_stream(stack, connect):
    link = FaultyLink(stack.grpc, lose=["chat"])
    mina, joon = await connect([link]), await connect(stack)
    await sit_down(mina, joon)
    await mina.say("hello")
    await mina.say(EMOTICON_WAVE)
    await joon.wait_for_chat(lambda line: line.say.emoticon)
    assert link.lose == []
    for client in (mina, joon):
        assert [line.say.text for line in client.state.chat.values()] == ["hello", ""]


async def test_refusals_are_raised_with_their_codes(stack, connect):
    mover, waiter = await sit_down(await connect(stack), await connect(stack))
    roll = (await mover.next_turn()).own.choices[0]
    await waiter.wait_for_update(lambda each: all(seat.connected for seat in each.table.seats))
    stranger = await connect(stack)
    for attempt, code in (
        (lambda: waiter.choose(roll), codes.REFUSAL_CODE_NOT_YOUR_TURN),
        (lambda: waiter.say(" "), codes.REFUSAL_CODE_BLANK_TEXT),
        (lambda: waiter.say("x" * 100_000), codes.REFUSAL_CODE_TOO_LONG),
        (lambda: stranger.join_lobby("?"), codes.REFUSAL_CODE_BAD_CODE),
        (lambda: stranger.follow("nowhere-at-all"), codes.REFUSAL_CODE_ROOM_GONE),
        (lambda: connect(stack, token="forged"), codes.REFUSAL_CODE_BAD_TOKEN),
    ):
        with pytest.raises(Refused) as refused:
            await attempt()
        assert refused.value.code == code


async def test_a_dead_and_a_frozen_gateway_are_left_for_the_next(stack, connect):
    with contextlib.closing(Ports()) as ports:
        async with freezing_proxy(stack.grpc) as (proxy, frozen):
            last = FaultyLink(stack.grpc)
            client = await connect([f"127.0.0.1:{ports.take()}", proxy, last])
            assert last.sent == []
            with client.listen() as feed:
                frozen.set()
                async for message in feed:
                    if message.HasField("welcome"):
                        break
            assert len(last.sent_of("hello")) == 1


async def test_a_guests_token_is_renewed_on_the_open_stream(stack, connect):
    link = FaultyLink(stack.grpc, token_valid_seconds=1)
    client = await connect([link])
    first, player = client.token, client.player
    await eventually(lambda: link.sent_of("hello")[-1].token != first)
    await client.create_lobby(TRAVEL)
    place = await client.wait_for_place(lambda each: each.HasField("lobby"))
    assert place.lobby.host_id == player.id


async def test_closing_ends_feeds_and_waits(stack):
    async with Client(stack.grpc) as client:
        waiting = asyncio.create_task(client.wait_for_update())
        with client.listen() as feed:
            await client.close()
            assert [each.WhichOneof("kind") async for each in feed][-1] == "goodbye"
    with pytest.raises(Refused):
        await waiting
