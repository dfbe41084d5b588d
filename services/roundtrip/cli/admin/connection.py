"""A command's connection to the admin service, and how it prints an answer."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import grpc
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from roundtrip.admin.key_file import KEY, read_key_file
from roundtrip.catalogue.i18n import Translator, load_templates
from roundtrip.cli.flags import read_settings
from roundtrip.refusal import code_name
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.process import host_port
from roundtrip.runtime.rpc import method_of, path_of, refusal_in
from roundtrip.tools.screen import printable, show
from roundtrip.tools.stack.data_dir import DataDir
from roundtrip.tools.stack.network import LOOPBACK
from roundtrip.tools.stack.settings import StackSettings
from roundtrip.v1 import refusal_pb2 as codes

Response = TypeVar("Response", bound=Message)

_CALL_S = 120
_CHANNEL_OPTIONS = (
    ("grpc.enable_http_proxy", 0),
    ("grpc.max_receive_message_length", 2**28),
    ("grpc.min_reconnect_backoff_ms", 5000),  # The time allowed for connecting.
)
_ADDRESS = re.compile(r"(tls://)?([\w.-]+|\[[0-9a-fA-F:]+\]):\d{1,5}", re.ASCII)
_CAUSES = {
    codes.REFUSAL_CODE_MALFORMED: "That is not a valid {field}.",
    codes.REFUSAL_CODE_TOO_LONG: "The {field} is longer than {most} characters.",
    codes.REFUSAL_CODE_BLANK_TEXT: "The {field} is blank.",
    codes.REFUSAL_CODE_TOO_MANY: "There can be at most {most} {limit}.",
    codes.REFUSAL_CODE_ROOM_GONE: "There is no such game, or it is no longer kept.",
    codes.REFUSAL_CODE_UNAVAILABLE: "The admin service's database, or another service, is down.",
}
"""Where the players' own sentence would not name the cause."""


class Connection:
    def __init__(self, server: str, key: str, as_json: bool) -> None:
        self._server = server
        self._key = key
        self._as_json = as_json
        target = "dns:///" + server.removeprefix("tls://")
        if server.startswith("tls://"):
            credentials = grpc.ssl_channel_credentials()
            self._channel = grpc.secure_channel(target, credentials, _CHANNEL_OPTIONS)
        else:
            self._channel = grpc.insecure_channel(target, _CHANNEL_OPTIONS)

    def call(self, request: Message, response: type[Response]) -> Response:
        """Raises CannotRun."""
        method: grpc.UnaryUnaryMultiCallable[bytes, bytes]
        method = self._channel.unary_unary(path_of(method_of(type(request))))
        metadata = (("authorization", f"Bearer {self._key}"),)
        try:
            return response.FromString(method(request.SerializeToString(), _CALL_S, metadata))
        except grpc.RpcError as error:
            raise CannotRun(printable(self._explain(error))) from None

    def print(self, answer: Message, lines: Iterable[str]) -> None:
        """The answer if --json was given, or else the lines."""
        if self._as_json:
            fields = MessageToDict(
                answer, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
            )
            # In ASCII, so that no terminal acts on it.
            print(json.dumps(fields, indent=2))
        else:
            for line in lines:
                show(line)

    def close(self) -> None:
        self._channel.close()

    def _explain(self, error: grpc.RpcError) -> str:
        if refused := refusal_in(error.trailing_metadata()):
            if cause := _CAUSES.get(refused.code):
                arguments = dict(refused.refusal.arguments)
                return f"{cause.format_map(arguments)} {arguments.get('cause', '')}".rstrip()
            key = f"refusal.{code_name(refused.code)}"
            return Translator("en", load_templates("en")).fill(key, dict(refused.refusal.arguments))
        if error.code() == grpc.StatusCode.UNIMPLEMENTED:
            return f"{self._server} is not the admin service, or is of an earlier release."
        if error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED:
            return "The request is too long."
        return f"The admin service does not answer at {self._server}: {error.details()}"


def find_server(
    data: Path | None = None, server: str = "", key_file: Path | None = None
) -> tuple[str, str]:
    """The address and the key. Raises CannotRun."""
    if data and server:
        raise CannotRun("Give --data or --server, and not both.")
    settings, found_key_file = read_settings(StackSettings, {"data": data}), None
    if not data and (server := server or os.environ.get("ROUNDTRIP_ADMIN_SERVER", "")):
        if not _ADDRESS.fullmatch(server):
            raise CannotRun(f"{printable(server)} is not HOST:PORT or tls://HOST:PORT.")
    elif not data and {"admin_key_file", "grpc_port"} <= settings.model_fields_set:
        server = host_port(LOOPBACK, settings.grpc_port)  # These are an admin replica's variables.
    else:
        server, found_key_file = _read_run_file(DataDir(settings.data))
    if not key_file and (key := os.environ.get("ROUNDTRIP_ADMIN_KEY", "").strip()):
        if not KEY.fullmatch(key):
            raise CannotRun("ROUNDTRIP_ADMIN_KEY is not a key.")
        return server, key
    if not (key_file := key_file or found_key_file or settings.admin_key_file):
        raise CannotRun("A key is needed: give --key-file, or set ROUNDTRIP_ADMIN_KEY.")
    return server, read_key_file(key_file)


def _read_run_file(folder: DataDir) -> tuple[str, Path]:
    if (run := folder.read_run_file()) is None:
        raise CannotRun(
            f"Roundtrip is not running on {folder.path}: name its folder with --data, "
            "or its admin service with --server."
        )
    if "admin_grpc" not in run:
        raise CannotRun(f"Roundtrip runs on {folder.path} without its admin service.")
    return run["admin_grpc"], Path(run["admin_key_file"])
