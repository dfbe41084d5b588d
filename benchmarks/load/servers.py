"""Starts a row's server, and measures it."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from benchmarks.load.rows import PEERS, RELEASE, Row

from roundtrip.cli.temp_stack import load_stack
from roundtrip.runtime.errors import CannotRun
from roundtrip.tools.load.run import Figures, allow_open_files, run_windows, targets_of

_PEER_S = 300


@dataclass(frozen=True)
class Servers:
    peers: Path
    release: Path
    nats_server: Path

    def measure(self, row: Row, windows: int) -> list[Figures]:
        """One run's windows. A peer's run has one. Raises CannotRun."""
        allow_open_files(row.load, with_stack=True)
        return [self._run_peer(row)] if row.server in PEERS else self._run_stack(row, windows)

    def _run_peer(self, row: Row) -> Figures:
        load = row.load
        flags = f"--rooms {load.rooms} --rate {load.rate} --warmup {load.warmup_s}"
        flags += f" --seconds {load.seconds} --peer {row.server}"
        command = ["node", str(self.peers / "run.mjs"), *flags.split()]
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=_PEER_S)
        except subprocess.TimeoutExpired:
            raise CannotRun(f"It did not end in {_PEER_S} s.") from None
        if not done.stdout:
            raise CannotRun(done.stderr.strip().rpartition("\n")[2])
        return dict(json.loads(done.stdout))

    def _run_stack(self, row: Row, windows: int) -> list[Figures]:
        settings = {"nats_server": self.nats_server, **row.stack}
        if row.server == RELEASE:
            settings |= {"python": str(self.release / ".venv/bin/python"), "admin": False}
        with tempfile.TemporaryDirectory() as boards:
            if row.has_short_games:
                settings["boards_dir"] = _with_poor_highway(Path(boards))
            with load_stack(row.load, _warn, **settings) as stack:
                targets = targets_of(stack, row.load.transport)
                return run_windows(row.load, targets, stack, lambda *_: None, windows)


def _with_poor_highway(folder: Path) -> Path:
    board = json.loads(files("roundtrip.games.highway").joinpath("board.json").read_bytes())
    poor = board | {"starting_cash": 1, "salary": 1, "grant": 1}
    (folder / "highway.json").write_text(json.dumps(poor))
    return folder


def _warn(line: str) -> None:
    print(line, file=sys.stderr)
