"""Drives Debian's Firefox and WebKit, which Playwright cannot: it needs its own builds of them.

Both take the W3C WebDriver commands. WebKit's driver takes them over HTTP. Debian has no
geckodriver, so Firefox is sent them in its own framing, Marionette.
"""

import base64
import contextlib
import itertools
import json
import os
import signal
import socket
import subprocess
import time
import urllib.error
import urllib.request

TIMEOUT_S = 90
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
"""The key under which the standard returns an element."""

_CAPABILITIES = {"timeouts": {"script": TIMEOUT_S * 1000}}
_HTTP_ROUTES = {
    "Navigate": ("POST", "/url"),
    "ExecuteScript": ("POST", "/execute/sync"),
    "ElementClick": ("POST", "/element/{id}/click"),
    "ElementSendKeys": ("POST", "/element/{id}/value"),
    "SetWindowRect": ("POST", "/window/rect"),
    "TakeScreenshot": ("GET", "/screenshot"),
}


class DriverError(Exception):
    """Its arguments are the standard's error code, and a message."""


class Driver:
    def __init__(self, name, send):
        self.name = name
        self._send = send

    def open(self, url):
        self._send("Navigate", url=url)

    def run(self, script, *arguments):
        """What a function body returns. A promise is awaited."""
        return self._send("ExecuteScript", script=script, args=arguments)

    def click(self, element):
        self._send("ElementClick", id=element[ELEMENT])

    def type(self, element, text):
        self._send("ElementSendKeys", id=element[ELEMENT], text=text)

    def resize(self, size):
        """Neither browser's window gets quite as narrow as a phone."""
        self._send("SetWindowRect", **size)

    def screenshot(self, file):
        file.write_bytes(base64.b64decode(self._send("TakeScreenshot", full=False)))


def wait_for(look, what):
    deadline = time.monotonic() + TIMEOUT_S
    while not (found := look()):
        assert time.monotonic() < deadline, f"waited {TIMEOUT_S} s for {what}"
        time.sleep(0.1)
    return found


@contextlib.contextmanager
def firefox(folder):
    port = _free_port()
    (folder / "user.js").write_text(f'user_pref("marionette.port", {port});\n')
    command = ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", folder]
    with _running(command, folder), _connect(port) as connection, connection.makefile("rwb") as io:
        numbers = itertools.count(1)

        def read():
            return json.loads(io.read(int(b"".join(iter(lambda: io.read(1) or b":", b":")))))

        def send(command, **parameters):
            message = json.dumps([0, next(numbers), f"WebDriver:{command}", parameters]).encode()
            io.write(b"%d:%s" % (len(message), message))
            io.flush()
            _, _, error, result = read()
            if error:
                raise DriverError(error["error"], error["message"])
            return result.get("value")

        read()
        send("NewSession", **_CAPABILITIES)
        yield Driver("firefox", send)


@contextlib.contextmanager
def webkit(folder):
    port = _free_port()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def request(method, path, body):
        data = json.dumps(body).encode() if method == "POST" else None
        asked = urllib.request.Request(f"http://127.0.0.1:{port}{path}", data, method=method)
        try:
            with opener.open(asked, timeout=TIMEOUT_S) as response:
                return json.load(response)["value"]
        except urllib.error.HTTPError as failed:
            error = json.load(failed)["value"]
            raise DriverError(error["error"], error["message"]) from None

    with (
        _display(folder) as display,
        _running(["WebKitWebDriver", f"--port={port}"], folder, {"DISPLAY": display}),
    ):
        _connect(port).close()
        session = request("POST", "/session", {"capabilities": {"alwaysMatch": _CAPABILITIES}})[
            "sessionId"
        ]

        def send(command, **parameters):
            method, path = _HTTP_ROUTES[command]
            return request(method, f"/session/{session}{path.format(**parameters)}", parameters)

        yield Driver("webkit", send)


@contextlib.contextmanager
def _display(folder):
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp"]
    with _running(command, folder, stdout=subprocess.PIPE) as server:
        yield f":{int(server.stdout.readline())}"


@contextlib.contextmanager
def _running(command, folder, environment=None, stdout=None):
    """A process, which is ended with its children. `folder` is its home, and gets its log."""
    with (
        (folder / f"{command[0]}.log").open("w") as log,
        subprocess.Popen(
            command,
            env=os.environ | {"HOME": str(folder)} | (environment or {}),
            stdout=stdout or log,
            stderr=log,
            start_new_session=True,
        ) as process,
    ):
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGTERM)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _connect(port):
    def attempt():
        with contextlib.suppress(ConnectionRefusedError):
            return socket.create_connection(("127.0.0.1", port), TIMEOUT_S)

    return wait_for(attempt, "the browser to start")
