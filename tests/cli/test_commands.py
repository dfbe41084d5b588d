import pytest
from tests.cli.commands import run

from roundtrip.cli.flags import read_settings
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.settings import Settings
from roundtrip.tools.stack.settings import StackSettings


@pytest.mark.parametrize(("command", "model"), [("serve", Settings), ("up", StackSettings)])
def test_every_setting_is_a_flag(command, model):
    words = run(command, "--help").stdout.replace(",", " ").split()
    assert {f"--{name.replace('_', '-')}" for name in model.model_fields} <= set(words)


def test_a_flag_overrides_its_variable(monkeypatch):
    monkeypatch.setenv("ROUNDTRIP_TIME_SCALE", "5")
    monkeypatch.setenv("ROUNDTRIP_PARTITIONS", "7")
    settings = read_settings(Settings, {"time_scale": "9", "partitions": None})
    assert (settings.time_scale, settings.partitions) == (9, 7)


def test_an_invalid_variable_stops_a_service_with_one_line():
    ended = run("serve", "clock", ROUNDTRIP_TIME_SCALE="fast")
    assert ended.returncode == 1
    assert ended.stderr.startswith("Invalid --time-scale (ROUNDTRIP_TIME_SCALE): ")
    assert ended.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"nats_nodes": "2"}, "--nats-nodes .* 1, 3 or 5"),
        ({"web_port": "70000"}, "--web-port .* 65535"),
        ({"store_replicas": "3"}, "--store-replicas cannot be more than --nats-nodes"),
        ({"nats": "nats://127.0.0.1:1", "sync_writes": True}, "cannot change the server of --nats"),
    ],
)
def test_settings_that_cannot_work_are_refused(flags, cause):
    with pytest.raises(CannotRun, match=cause):
        read_settings(StackSettings, flags)


@pytest.mark.parametrize("command", ["demo", "load", "chaos"])
def test_a_command_with_a_stack_of_its_own_leaves_a_named_nats_alone(command, nats_url):
    ended = run(command, ROUNDTRIP_NATS=nats_url)
    assert ended.returncode == 1
    assert ended.stderr == f"The {command} stack has a NATS of its own: unset ROUNDTRIP_NATS.\n"


def test_scripts_are_counted_and_each_failure_is_placed(tmp_path):
    good, bad, odd, missing = (tmp_path / name for name in ("a", "b", "c\x1b[2J", "d"))
    good.write_text("game travel\nseats 2\nexpect P1 at 0\n")
    bad.write_text("game travel\nseats 2\nexpect P1 at 3\n")
    odd.write_text("game travel\nseats 2\n\x1b]0;title\x07\n")

    passed = run("script", good)
    assert (passed.returncode, passed.stdout) == (0, "1 passed, 0 failed\n")

    ended = run("script", bad, good, odd, missing)
    lines = ended.stdout.splitlines()
    assert ended.returncode == 1
    assert lines[0].startswith(f"{bad}:3: expected ")
    assert lines[1].startswith(f"{tmp_path}/c\\x1b[2J:3: cannot read the line")
    assert lines[2].startswith(f"{missing}:1: cannot read the file")
    assert lines[3:] == ["1 passed, 3 failed"]
    assert all(line.isprintable() for line in lines)
