import os
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from roundtrip.cli.simulate import simulate
from roundtrip.engine import live_room
from roundtrip.engine.archive import archive
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.simulation.run import run_seed


@pytest.mark.parametrize("seed", range(1, 13))
def test_every_promise_holds(seed):
    report = run_seed(seed)
    assert report.violation is None
    assert report.faults
    assert report.events["ended"] + report.events["closed"] == report.events["began"] > 0


def test_a_seed_gives_one_trace_whatever_the_hash_seed():
    code = (
        "from roundtrip.tools.simulation.run import run_seed as r; print(r(2).digest, r(3).digest)"
    )
    expected = [run_seed(seed).digest for seed in (2, 3)]
    assert expected[0] != expected[1]
    for hash_seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        printed = subprocess.check_output([sys.executable, "-c", code], env=environment)
        assert [int(each) for each in printed.split()] == expected


def test_it_fails_without_command_ids(monkeypatch):
    monkeypatch.setattr(live_room, "recall", lambda *_: None)
    violations = (run_seed(seed).violation or "" for seed in range(1, 20))
    assert any("applied twice" in each or ", and then " in each for each in violations)


def test_a_failure_prints_its_seed_and_how_to_run_it_again(monkeypatch):
    monkeypatch.setattr(live_room, "archive", _archive_blank_pages)
    app = typer.Typer()
    app.command()(simulate)
    result = CliRunner().invoke(app, ["--seed", "7", "--trace"])
    assert isinstance(result.exception, CannotRun)
    assert "Seed 7 failed" in result.output
    assert "its archive is not what was stored" in result.output
    assert 'make simulate ARGS="--seed 7 --trace"' in result.output


async def _archive_blank_pages(storage, room, _page):
    await archive(storage, room, b"")
