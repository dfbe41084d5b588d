"""Asks a stack's admin service for a link that signs its owner in to the console."""

import contextlib
import http.client
import json
from urllib.parse import urlsplit

from roundtrip.admin.key_file import read_key_file
from roundtrip.mesh.membership import ADMIN
from roundtrip.tools.stack.supervisor import Stack

_PATH = "/api/roundtrip.v1.AdminService/CreateSignInLink"
_ANSWER_S = 10


def sign_in_link(stack: Stack) -> str:
    """Empty if it gives none. Over HTTP, since gRPC's threads and starting processes do not mix."""
    key = read_key_file(stack.admin_key_file)
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    address = urlsplit(stack.process(ADMIN).role.console).netloc
    with (
        contextlib.closing(http.client.HTTPConnection(address, timeout=_ANSWER_S)) as connection,
        contextlib.suppress(OSError, ValueError, http.client.HTTPException),
    ):
        connection.request("POST", _PATH, "{}", headers)
        return str(json.load(connection.getresponse()).get("url", ""))
    return ""
