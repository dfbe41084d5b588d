"""`roundtrip verify`. tests/page/test_replay.py gives it the files of real games."""

import pytest
from tests.cli.commands import run
from tests.verify.vectors import FILES, changed


@pytest.fixture
def verify(tmp_path):
    def verify(data, *flags):
        (tmp_path / "replay.json").write_bytes(data)
        return run("verify", tmp_path / "replay.json", *flags)

    return verify


@pytest.mark.parametrize(
    ("name", "status", "said"),
    [
        ("a second device", 0, "Moves put down to P2 that this device did not note: 1."),
        ("two rolls changed", 1, "Roll 2 was altered (step 3, P2): the replay has 1+5, but the"),
        ("half a download", 2, "The replay is cut short"),
        ("a picture", 2, "This file is not a Roundtrip replay."),
    ],
)
def test_it_says_what_it_found_and_exits_accordingly(verify, name, status, said):
    ended = verify(FILES[name][0])
    assert (ended.returncode, ended.stderr) == (status, "")
    assert said in ended.stdout


def test_it_speaks_korean_and_keeps_the_file_from_steering_the_terminal(verify):
    ended = verify(changed({"updates/2/events/2/drew/card": "\x1b[2J"}).encode(), "--language=ko")
    assert "1번째 카드가 바뀌었어요" in ended.stdout
    assert r"\x1b[2J" in ended.stdout


def test_a_missing_file_is_named(tmp_path):
    ended = run("verify", tmp_path / "nothing.json")
    assert ended.returncode == 2
    assert "nothing.json" in ended.stderr
    assert "No such file" in ended.stderr
