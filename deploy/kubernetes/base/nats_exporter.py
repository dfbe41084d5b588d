"""Serves one NATS node's health, store and disk to Prometheus, in Kubernetes and under Compose.

NATS reports in JSON alone, and knows nothing of its disk. This needs no package, so it runs on
Python's own image, and a release of Roundtrip does not restart the NATS pods.
"""

import argparse
import contextlib
import http.client
import http.server
import json
import shutil
import signal
import sys
from typing import Any

_TIMEOUT_S = 3


def read(monitor: str, path: str) -> dict[str, Any]:
    """Empty if NATS does not answer."""
    with contextlib.closing(http.client.HTTPConnection(monitor, timeout=_TIMEOUT_S)) as connection:
        try:
            connection.request("GET", path)
            return dict(json.load(connection.getresponse()))
        except (OSError, ValueError, http.client.HTTPException):
            return {}


def metrics(monitor: str, store: str) -> str:
    disk, server = shutil.disk_usage(store), read(monitor, "/varz")
    jetstream = server.get("jetstream", {})
    values = {
        "nats_healthy": int(read(monitor, "/healthz").get("status") == "ok"),
        "nats_disk_bytes": disk.total,
        "nats_disk_free_bytes": disk.free,
        "nats_store_bytes": jetstream.get("stats", {}).get("storage"),
        "nats_store_limit_bytes": jetstream.get("config", {}).get("max_storage"),
        "nats_memory_bytes": server.get("mem"),
        "nats_connections": server.get("connections"),
        "nats_received_messages_total": server.get("in_msgs"),
        "nats_slow_consumers_total": server.get("slow_consumers"),
    }
    return "".join(
        f"# TYPE {name} {'counter' if name.endswith('_total') else 'gauge'}\n{name} {value}\n"
        for name, value in values.items()
        if value is not None
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--monitor", required=True, help="the address and port of NATS's monitoring"
    )
    parser.add_argument("--store", required=True, help="a folder on NATS's volume")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=9100)
    asked = parser.parse_args()

    class Handler(http.server.BaseHTTPRequestHandler):
        timeout = _TIMEOUT_S

        def do_GET(self) -> None:
            page = metrics(asked.monitor, asked.store).encode()
            self.send_response_only(http.HTTPStatus.OK)
            self.send_header("Content-Type", "text/plain; version=0.0.4")
            self.send_header("Content-Length", str(len(page)))
            self.end_headers()
            self.wfile.write(page)

    # A container's first process ignores any signal that it does not handle.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    http.server.ThreadingHTTPServer((asked.host, asked.port), Handler).serve_forever()


if __name__ == "__main__":
    main()
