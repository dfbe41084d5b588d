"""The runner's logic on virtual time, with a node in the engine's place that notes its commands."""

import asyncio
import functools
from random import Random

import pytest
from prometheus_client import REGISTRY
from tests.bots.positions import BOT, GAMES, HUMAN, Scene

from roundtrip.bots.bot_cache import BotCache
from roundtrip.bots.service import MOST_RETRIES, PAUSE_MS, RETRY_S, BotRunner
from roundtrip.bots.travel.hard import HardTravel
from roundtrip.mesh.membership import BOTS, ENGINE, Peer
from roundtrip.mesh.node import Listener, Node
from roundtrip.refusal import Refused
from roundtrip.runtime.settings import Settings
from roundtrip.runtime.tasks import Tasks
from roundtrip.tools.simulation.scheduler import run_on_simulated_time
from roundtrip.v1.mesh_pb2 import CommandResult
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_UNAVAILABLE
from roundtrip.v1.table_pb2 import BOT_LEVEL_HARD, BOT_LEVEL_NORMAL, Answer

PAUSE_S = PAUSE_MS / 1000


class Rig(Listener):
    """Both the transport between the nodes and the engine's listener."""

    def __init__(self, time_scale):
        self.loop, self.tasks = asyncio.get_running_loop(), Tasks()
        self.nodes, self.commands, self.fetches, self.failing_fetches = {}, [], 0, 0
        self.thinking_s = 0
        self.engine, self.bots = self.join(ENGINE), self.join(BOTS)
        self.engine.listener = self
        self.bots.listener = BotRunner(
            self.bots, self.tasks, BotCache(self.fetch), Random(0), time_scale
        )

    def join(self, service, name=None):
        peer = Peer(name or service, service, "")
        node = self.nodes[peer.name] = Node(peer, self, self.now, Settings(batch_window_ms=0))
        self.tasks.spawn(node.run())
        return node

    def now(self):
        return self.loop.time() + self.thinking_s

    def broadcast(self, heartbeat):
        for node in self.nodes.values():
            self.loop.call_soon(node.on_heartbeat_message, heartbeat)

    def send(self, receiver, batch):
        self.loop.call_soon(self.nodes[receiver].on_batch_message, batch)

    def receive(self, batch):
        self.commands += [(round(self.now() - self.began, 3), routed) for routed in batch.commands]

    async def fetch(self, board_hash):
        self.fetches += 1
        await asyncio.sleep(0)
        if self.fetches <= self.failing_fetches:
            raise Refused(REFUSAL_CODE_UNAVAILABLE)
        return next(game.board for game in GAMES.values() if game.board.hash == board_hash)

    def tell(self, scene, level=BOT_LEVEL_NORMAL, room_id="room"):
        update = scene.update()
        update.room_id = room_id
        self.engine.to_owner(BOTS, room_id).bot_turns.add(level=level, update=update)

    def answer(self, command_id, retry=False):
        result = CommandResult(room_id="room", answer=Answer(command_id=command_id), retry=retry)
        self.engine.to_owner(BOTS, "room").results.append(result)

    def times(self):
        return [at for at, _ in self.commands]


def rigged(test=None, *, time_scale=1):
    if test is None:
        return functools.partial(rigged, time_scale=time_scale)

    async def main():
        rig = Rig(time_scale)
        await asyncio.sleep(2)
        rig.began = rig.now()
        await test(rig)
        await rig.tasks.cancel()

    return lambda: run_on_simulated_time(main())


def fallbacks(cause):
    return REGISTRY.get_sample_value("roundtrip_bot_fallbacks_total", {"cause": cause}) or 0


def after_a_walk():
    """The bot may buy, once a roll and four steps have been shown: 1.6 s."""
    return Scene("travel").roll(1, 3)


@rigged
async def test_a_bot_waits_for_the_animation_and_repeats_its_order_until_it_is_answered(rig):
    rig.tell(scene := after_a_walk())
    await asyncio.sleep(3)
    assert rig.times() == pytest.approx([1.6 + PAUSE_S, 1.6 + PAUSE_S + RETRY_S])
    routed = rig.commands[0][1]
    command = routed.command
    assert (routed.bot_seat, command.move) == (BOT, scene.move("buy"))
    assert (command.seen, command.prompt) == (scene.room.number, scene.room.prompt.id)
    rig.answer(command.id, retry=True)
    await asyncio.sleep(RETRY_S)
    rig.answer(command.id)
    await asyncio.sleep(5)
    assert [routed for _, routed in rig.commands] == [routed] * 3


@rigged(time_scale=10)
async def test_the_wait_follows_the_time_scale(rig):
    rig.tell(after_a_walk())
    await asyncio.sleep(0.5)
    assert rig.times() == pytest.approx([(1.6 + PAUSE_S) / 10])


@rigged
async def test_steps_beside_the_prompt_do_not_put_the_move_off(rig):
    rig.tell(scene := after_a_walk())
    await asyncio.sleep(2)
    rig.tell(scene.play(HUMAN, "offer P2 give-cash=100"))
    await asyncio.sleep(0.5)
    assert rig.times() == pytest.approx([1.6 + PAUSE_S])
    assert rig.commands[0][1].command.seen == scene.room.number


@rigged
async def test_neither_an_older_turn_nor_its_receipt_undoes_a_newer_one(rig):
    rig.tell(Scene("travel"))
    await asyncio.sleep(1)
    rig.tell(scene := after_a_walk())
    rig.tell(Scene("travel"))
    await asyncio.sleep(0.1)
    rig.answer(rig.commands.pop()[1].command.id)
    await asyncio.sleep(2.5)
    assert [routed.command.move for _, routed in rig.commands] == [scene.move("buy")]


@rigged
async def test_a_welcome_offer_is_accepted_as_soon_as_it_can_be(rig):
    scene = Scene("travel", first=HUMAN).roll(1, 3).play(HUMAN, "offer P2 give-cash=100")
    rig.tell(scene)
    await asyncio.sleep(5)
    assert not rig.commands
    rig.tell(scene.play(HUMAN, "buy"))
    await asyncio.sleep(0.1)
    assert [routed.command.move for _, routed in rig.commands] == [scene.move("accept")]


@rigged
async def test_a_command_that_is_never_answered_is_given_up_until_it_is_resynced(rig):
    rig.tell(Scene("travel"))
    await asyncio.sleep(RETRY_S * MOST_RETRIES + 10)
    assert len(rig.commands) == MOST_RETRIES
    rig.tell(Scene("travel"))
    await asyncio.sleep(1)
    assert len(rig.commands) == MOST_RETRIES + 1


@rigged
async def test_rooms_that_pass_to_another_replica_are_dropped(rig):
    rooms = [f"room{number}" for number in range(20)]
    for room_id in rooms:
        rig.tell(after_a_walk(), room_id=room_id)
    rig.join(BOTS, "another")
    await asyncio.sleep(2.5)
    kept = set(filter(rig.bots.owns, rooms))
    assert 0 < len(kept) < len(rooms)
    assert {routed.command.room_id for _, routed in rig.commands} == kept


@rigged
async def test_a_board_is_asked_for_until_it_comes_and_then_no_more(rig):
    rig.failing_fetches = 3
    for room_id in ("a", "b"):
        rig.tell(Scene("travel"), room_id=room_id)
    await asyncio.sleep(3)
    assert {routed.command.room_id for _, routed in rig.commands} == {"a", "b"}
    assert rig.fetches == 4


@rigged
async def test_an_overloaded_runner_falls_back_to_normal_and_misses_no_deadline(rig):
    scene, before = Scene("travel", "P2 may-fly"), fallbacks("overload")
    assert scene.choice("hard") != scene.choice("normal")
    think = HardTravel.choose

    def think_slowly(*arguments):
        rig.thinking_s += 0.1
        return think(*arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(HardTravel, "choose", think_slowly)
        for number in range(300):
            rig.tell(scene, BOT_LEVEL_HARD, f"room{number}")
        await asyncio.sleep(PAUSE_S + 0.1)
    moves = [routed.command.move for _, routed in rig.commands]
    assert moves == [scene.choice("hard")] * 3 + [scene.choice("normal")] * 297
    assert fallbacks("overload") - before == 297
    # The first commands left while the other rooms had still to think.
    assert min(rig.times()) < max(rig.times()) < scene.room.prompt.deadline_ms / 1000


@rigged
async def test_a_bot_that_fails_takes_the_default(rig):
    scene, before = after_a_walk(), fallbacks("error")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(HardTravel, "buy", lambda *_: 1 / 0)
        rig.tell(scene, BOT_LEVEL_HARD)
        await asyncio.sleep(2.5)
    assert [routed.command.move for _, routed in rig.commands] == [scene.move("skip")]
    assert fallbacks("error") - before == 1
