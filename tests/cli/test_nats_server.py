"""Which nats-server is chosen. Scripts stand for the programs, and for apt's downloads."""

import os

import pytest

from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.stack import apt, nats_server


def write_program(path, says):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\necho nats-server: v{says}\n")
    path.chmod(0o755)


class Machine:
    def __init__(self, folder):
        self.bin, self.cache = folder / "bin", folder / "cache/roundtrip"
        self.suites, self.asked, self.said = {}, [], []
        for name in ("apt-get", "dpkg"):
            write_program(self.bin / name, "")

    def unpack(self, package, suite, scratch):
        self.asked.append(suite)
        if suite not in self.suites:
            raise CannotRun("no network")
        write_program(scratch / "usr/sbin" / package, self.suites[suite])
        return scratch

    def find(self, *needed):
        return nats_server.version_of(nats_server.find_nats_server(self.said.append, *needed))


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    monkeypatch.setenv("PATH", str(machine.bin))
    monkeypatch.setenv("XDG_CACHE_HOME", str(machine.cache.parent))
    monkeypatch.setattr(nats_server, "_SYSTEM_FOLDER", str(machine.bin))
    monkeypatch.setattr(apt, "unpack", machine.unpack)
    return machine


def test_an_older_server_gives_way_to_one_that_is_fetched_once(machine):
    write_program(machine.bin / "nats-server", "2.10.27")
    write_program(machine.cache / "nats-server", "2.9.10")
    machine.suites = {"unstable": "2.15.1", "stable": "2.10.27"}
    assert [machine.find(), machine.find()] == [(2, 15)] * 2
    assert machine.asked == ["unstable"]
    assert nats_server.version_of(machine.cache / "nats-server") == (2, 9)


def test_a_recent_server_on_path_needs_no_fetch(machine):
    write_program(machine.bin / "nats-server", "2.16.0")
    assert (machine.find(), machine.asked) == ((2, 16), [])


def test_a_build_that_does_not_run_here_gives_way_to_the_next(machine):
    machine.suites = {"unstable": "; exit 1", "stable": "2.10.27"}
    assert machine.find((2, 10)) == (2, 10)


def test_offline_a_fetch_is_tried_once_a_day_or_when_it_is_needed(machine):
    write_program(machine.bin / "nats-server", "2.9.10")
    assert machine.find() == (2, 9)
    assert "no network" in machine.said[-1]
    machine.asked.clear()
    assert (machine.find(), machine.asked) == ((2, 9), [])

    with pytest.raises(CannotRun, match=r"^Install nats-server 2\.10 [^\n]*no network\)\.$"):
        machine.find((2, 10))

    machine.suites = {"unstable": "2.15.1"}
    os.utime(machine.cache / "last-fetch", (0, 0))
    assert machine.find() == (2, 15)


def test_without_nats_server_or_apt_one_line_says_what_to_install(machine):
    (machine.bin / "apt-get").unlink()
    with pytest.raises(CannotRun, match=r"^Install nats-server [^\n]*$"):
        machine.find()
