import contextlib
import hashlib

import pytest
from google.protobuf import json_format
from tests.cli.commands import run

from roundtrip.tools.stack.network import Ports
from roundtrip.v1.replay_pb2 import Replay
from roundtrip.v1.table_pb2 import PHASE_OVER


def test_auto_plays_three_bots_to_the_result_and_saves_the_replay(fast_stack, tmp_path):
    file = tmp_path / "replay.json"
    ended = run("play", "--server", fast_stack.grpc, "--bots", 3, "--auto", "--save", file)
    assert (ended.returncode, ended.stderr) == (0, "")
    assert " rolled " in ended.stdout
    assert ended.stdout.count(": net worth ₩") == 4

    replay = json_format.Parse(file.read_text(encoding="utf-8"), Replay())
    last = replay.updates[-1]
    assert replay.board.hash == last.table.setup.board_hash
    assert [each.number for each in replay.updates] == list(range(1, last.number + 1))
    assert last.table.phase == PHASE_OVER
    assert replay.kept.commitment == hashlib.sha256(last.table.seed).digest()
    events = [event for update in replay.updates for event in update.events]
    answers = [each.answered.command_id for each in events if each.HasField("answered")]
    assert answers
    assert list(replay.kept.command_ids) == answers


def test_two_terminals_chat_trade_play_come_back_and_leave(stack, start):
    server = ("play", "--server", stack.grpc)
    mina = start(*server, "--name", "Mina")
    code = mina.expect(r"Room code: (\S+)")[1]
    joon = start(*server, "--join", code.lower())
    mina.expect(r"At the table: Mina, \S+")
    joon.type("start")
    joon.expect("Only the host")
    mina.type("start")
    room = mina.expect(r"Room (\S+): P1 Mina")[1]
    joon.expect("You are P2")
    watcher = start(*server, "--watch", room, "--language", "ko")
    watcher.expect("관전 중")

    joon.type("say 안녕 {bank} [bold]")
    mina.expect(r"\[chat\] .*: 안녕 \{bank\} \[bold\]$")
    joon.type("block P1")
    joon.expect("Mina is blocked")
    joon.type("unblock")
    joon.expect(r"1\) Mina")
    joon.type("unblock mina")
    joon.expect("Mina is no longer blocked")
    mina.type("offer receiver=P2 give-cash=lots")
    mina.expect("Cannot read give-cash=lots. Type it as: offer receiver=N give_cash=N")
    mina.type("offer receiver=P2 give-cash=50")
    joon.expect("Offer from P1 Mina to P2 .*, gives ₩50,000")
    joon.type(joon.expect(r"(\d)\) Accept \(get ₩50,000\)")[1])
    mina.expect("accepted the offer")

    mover = mina if "Roll the dice" in mina.output else joon
    mover.type("99")
    mover.expect("Choose a number from 1 to 1")
    mover.type("1")
    mina.expect(r"rolled \d and \d")
    watcher.expect("주사위")

    mina.type("quit")
    mina.expect("Your seat is held for 60 s")
    assert mina.wait() == 0
    mina = start(*server)
    mina.expect(f"Hello, Mina(.|\n)*Room {room}(.|\n)*You are P1 Mina")
    mina.type("status")
    mina.expect("Net worth: P1 Mina ₩")
    for player in (mina, joon):
        player.type("leave")
        assert player.wait() == 0
    watcher.wait()
    assert "50,000" not in watcher.output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--game", "chess"], "This server has no such game. This server has: travel, highway."),
        (["--game", "highway", "--option", "victory=luck"], "victory=timed|"),
        (["--watch", "nowhere-at-all"], "That room is gone."),
    ],
)
def test_a_wish_that_cannot_be_met_gets_one_line(stack, arguments, cause):
    ended = run("play", "--server", stack.grpc, "--auto", *arguments)
    assert ended.returncode == 1
    assert cause in ended.stderr
    assert ended.stderr.count("\n") == 1


def test_a_quick_match_on_a_full_server_says_so(stack_factory, start):
    with stack_factory(max_rooms=1) as stack:
        server = ("play", "--server", stack.grpc)
        start(*server, "--bots", 1).expect("You are P")
        for waiter in [start(*server, "--auto", "--quick", "--seats", 2) for _ in range(2)]:
            assert waiter.wait() == 1
            assert waiter.output.endswith("The server is full and cannot open a room now.\n")


def test_a_server_that_is_not_there_is_named(start):
    with contextlib.closing(Ports()) as ports:
        server = f"127.0.0.1:{ports.take()}"
        player = start("play", "--server", server)
        assert player.wait() == 1
    assert player.output.startswith(f"Cannot reach Roundtrip at {server}.")
