import asyncio
import contextlib

import pytest
from tests.fixtures.stacks import eventually
from tests.services.connections import TcpProxy

from roundtrip.client import Client, GrpcLink, Refused, WebSocketLink
from roundtrip.tools.stack.network import Ports
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.gateway_pb2 import EMOTICON_WAVE
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.table_pb2 import BOT_LEVEL_EASY, PHASE_RUNNING

TRAVEL = LobbyRules(game="travel")


class FaultyLink:
    """A real link, which breaks once at each kind of message that it is told to lose."""

    def __init__(self, address, lose=(), token_valid_seconds=0):
        self.link = (WebSocketLink if "://" in address else GrpcLink)(address)
        self.close = self.link.close
        self.lose = list(lose)
        self.sent = []
        self.token_valid_seconds = token_valid_seconds

    def break_at(self, kind):
        if kind in self.lose:
            self.lose.remove(kind)
            raise Refused(codes.REFUSAL_CODE_UNAVAILABLE)

    async def call(self, method, request, token):
        response = await self.link.call(method, request, token)
        self.break_at(method.rpartition("/")[2])
        return response

    async def open(self):
        stream = await self.link.open()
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


@pytest.fixture(params=["grpc", "web"])
def gateway(stack, request):
    """Every scenario runs on both transports."""
    return getattr(stack, request.param)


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


async def test_a_move_whose_answer_was_lost_is_sent_again_and_acts_once(gateway, connect):
    links = [FaultyLink(gateway, lose=["answer"]) for _ in range(2)]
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


async def test_a_move_is_kept_by_the_time_that_all_are_answered(gateway, connect):
    mover, _ = await sit_down(await connect(gateway), await connect(gateway))
    turn = await mover.next_turn()
    moving = asyncio.create_task(mover.choose(turn.own.choices[0], turn))
    await mover.wait_for_update(lambda each: each.table.prompt.id != turn.table.prompt.id)
    await mover.wait_for_answers()
    moving.cancel()
    assert len(mover.state.kept[turn.room_id].command_ids) == 1


async def test_a_call_whose_answer_was_lost_acts_once(gateway, connect):
    link = FaultyLink(gateway, lose=["CreateLobby", "AddBot"])
    host = await connect([link])
    await host.create_lobby(TRAVEL)
    place = await host.add_bot(BOT_LEVEL_EASY)
    assert (len(place.lobby.members), link.lose) == (2, [])


async def test_chat_is_said_and_heard_once_across_a_broken_stream(gateway, connect):
    link = FaultyLink(gateway, lose=["chat"])
    mina, joon = await connect([link]), await connect(gateway)
    await sit_down(mina, joon)
    await mina.say("hello")
    await mina.say(EMOTICON_WAVE)
    await joon.wait_for_chat(lambda line: line.say.emoticon)
    assert link.lose == []
    for client in (mina, joon):
        assert [line.say.text for line in client.state.chat.values()] == ["hello", ""]


async def test_refusals_are_raised_with_their_codes(gateway, connect):
    mover, waiter = await sit_down(await connect(gateway), await connect(gateway))
    roll = (await mover.next_turn()).own.choices[0]
    await waiter.wait_for_update(lambda each: all(seat.connected for seat in each.table.seats))
    stranger = await connect(gateway)
    for attempt, code in (
        (lambda: waiter.choose(roll), codes.REFUSAL_CODE_NOT_YOUR_TURN),
        (lambda: waiter.say(" "), codes.REFUSAL_CODE_BLANK_TEXT),
        (lambda: waiter.say("x" * 100_000), codes.REFUSAL_CODE_TOO_LONG),
        (lambda: stranger.join_lobby("?"), codes.REFUSAL_CODE_BAD_CODE),
        (lambda: stranger.follow("nowhere-at-all"), codes.REFUSAL_CODE_ROOM_GONE),
        (lambda: connect(gateway, token="forged"), codes.REFUSAL_CODE_BAD_TOKEN),
    ):
        with pytest.raises(Refused) as refused:
            await attempt()
        assert refused.value.code == code


async def test_a_dead_and_a_frozen_gateway_are_left_for_the_next(gateway, connect):
    scheme = "ws://" if "://" in gateway else ""
    with contextlib.closing(Ports()) as ports:
        async with TcpProxy(gateway) as proxy:
            last = FaultyLink(gateway)
            dead = f"{scheme}127.0.0.1:{ports.take()}"
            client = await connect([dead, scheme + proxy.address, last])
            assert last.sent == []
            with client.listen() as feed:
                proxy.is_dead = True
                async for message in feed:
                    if message.HasField("welcome"):
                        break
            assert len(last.sent_of("hello")) == 1


async def test_a_guests_token_is_renewed_on_the_open_stream(gateway, connect):
    link = FaultyLink(gateway, token_valid_seconds=1)
    client = await connect([link])
    first, player = client.token, client.player
    await eventually(lambda: link.sent_of("hello")[-1].token != first)
    await client.create_lobby(TRAVEL)
    place = await client.wait_for_place(lambda each: each.HasField("lobby"))
    assert place.lobby.host_id == player.id


async def test_more_calls_at_once_than_a_socket_allows_are_all_answered(gateway, connect):
    link = FaultyLink(gateway)
    client = await connect([link])
    assert all(await asyncio.gather(*(client.list_games() for _ in range(40))))
    assert len(link.sent_of("hello")) == 1


async def test_closing_ends_feeds_and_waits(gateway):
    async with Client(gateway) as client:
        waiting = asyncio.create_task(client.wait_for_update())
        with client.listen() as feed:
            await client.close()
            assert [each.WhichOneof("kind") async for each in feed][-1] == "goodbye"
    with pytest.raises(Refused):
        await waiting
