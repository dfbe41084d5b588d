"""Runs `roundtrip` as a user would."""

import contextlib
import os
import re
import subprocess
import sys
import threading

ROUNDTRIP = [sys.executable, "-m", "roundtrip"]
PATIENCE_S = 90


def environment(**variables):
    return (
        os.environ | {"LC_ALL": "C.UTF-8"} | {name: str(each) for name, each in variables.items()}
    )


def run(*arguments, **variables):
    return subprocess.run(
        [*ROUNDTRIP, *map(str, arguments)],
        env=environment(**variables),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE_S,
    )


class Running:
    """A command in a process group of its own, as a shell starts it."""

    def __init__(self, *arguments, **variables):
        self.process = subprocess.Popen(
            [*ROUNDTRIP, *map(str, arguments)],
            env=environment(**variables),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        )
        self.output = ""
        self._read_to = 0
        self._ended = False
        self._printed = threading.Condition()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def type(self, line):
        print(line, file=self.process.stdin, flush=True)

    def expect(self, pattern):
        """The next match in what it prints."""

        def search():
            return re.compile(pattern, re.MULTILINE).search(self.output, self._read_to)

        with self._printed:
            self._printed.wait_for(lambda: search() or self._ended, PATIENCE_S)
            found = search()
        assert found, f"{pattern!r} did not come in:\n{self.output}"
        self._read_to = found.end()
        return found

    def wait(self):
        status = self.process.wait(PATIENCE_S)
        self._reader.join(PATIENCE_S)
        return status

    def close(self):
        self.process.kill()
        self.wait()
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()
        self.process.stdout.close()

    def _read(self):
        for line in self.process.stdout:
            with self._printed:
                self.output += line
                self._printed.notify_all()
        with self._printed:
            self._ended = True
            self._printed.notify_all()
