"""Every setting. Each is a `ROUNDTRIP_*` variable and a flag, and is checked at start."""

import ipaddress
import re
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, DirectoryPath, Field, FilePath, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

Port = Annotated[int, Field(ge=0, le=65535)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=1)]

_LONGEST_ORIGINS = 2000
"""They go into a header, and proxies allow a response's headers as little as 4 KiB."""


def listed(text: str) -> list[str]:
    """The items of a setting that separates them by commas."""
    return [item.strip() for item in text.split(",") if item.strip()]


def _check_origin(text: str) -> str:
    if text and not re.fullmatch(r"https?://[A-Za-z0-9.:\[\]-]+/?", text):
        raise ValueError("it should be an address with no path, such as https://admin.example.com")
    return text.rstrip("/").lower()


def _check_embed_origins(text: str) -> str:
    """Returns them as browsers write them."""
    default_port = re.compile(r"^(http://.*):80$|^(https://.*):443$")
    origins = [default_port.sub(r"\1\2", each.rstrip("/")) for each in listed(text.lower())]
    for origin in origins:
        if not re.fullmatch(r"[a-z][a-z0-9+.-]*://[a-z0-9-]+(\.[a-z0-9-]+)*(:[0-9]{1,5})?", origin):
            raise ValueError(
                f"{origin!r} is not an origin such as https://app.example.com, in ASCII"
                " and with no path or wildcard"
            )
    if len(joined := ",".join(origins)) > _LONGEST_ORIGINS:
        raise ValueError(f"together they may have {_LONGEST_ORIGINS:,} characters")
    return joined


def _check_keys_url(text: str) -> str:
    url = urlsplit(text.strip())
    if text and not (url.scheme in ("http", "https") and url.hostname and url.port != 0):
        raise ValueError("give an address such as https://accounts.example.com/jwks.json")
    return text.strip()


def _check_colour(text: str) -> str:
    """Returns it as #rrggbb."""
    digits = text.strip().lower().removeprefix("#")
    if text and not re.fullmatch(r"([0-9a-f]{3}){1,2}", digits):
        raise ValueError("give a colour in hexadecimal, such as #3b1d5e")
    return text and "#" + "".join(digit * (6 // len(digits)) for digit in digits)


def _check_networks(text: str) -> str:
    for network in listed(text):
        ipaddress.ip_network(network)
    return text


def _check_collector(text: str) -> str:
    url = urlsplit(text)
    is_plain = url.path in ("", "/") and not (url.query or url.username)
    if text and not (url.scheme in ("http", "https") and url.hostname and url.port and is_plain):
        raise ValueError("give an OTLP/gRPC collector as http://HOST:PORT or https://HOST:PORT")
    return text


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ROUNDTRIP_",
        env_ignore_empty=True,
        frozen=True,
        use_attribute_docstrings=True,
        hide_input_in_errors=True,
    )

    # Every service.
    nats: SecretStr = SecretStr("nats://127.0.0.1:4222")
    """NATS servers, separated by commas."""
    nats_user: str = ""
    """The user with which services log in to NATS."""
    nats_password: SecretStr = SecretStr("")
    """That user's password."""
    nats_ca_file: FilePath | None = None
    """The authority of the NATS servers' certificates. With it, NATS is spoken over TLS."""
    host: str = "127.0.0.1"
    """The address on which gRPC, and the gateway's page, listen."""
    advertise_host: str = ""
    """The address at which other services reach this one, if that is not `host`."""
    grpc_port: Port = 0
    """The gRPC port; 0 picks a free one."""
    metrics_host: str = "127.0.0.1"
    """The address on which /metrics listens."""
    metrics_port: Port = 0
    """The port of /metrics; 0 picks a free one."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """Log level: debug, info, warning or error."""
    time_scale: Annotated[float, Field(ge=1, le=1000)] = 1
    """How many times faster game times and holds pass, for tests and demonstrations."""
    batch_window_ms: Annotated[float, Field(ge=0, le=250)] = 40
    """How long a busy replica batches what it sends. Longer saves CPU, and delays each move."""
    partitions: Annotated[int, Field(ge=1, le=4096)] = 256
    """How many partitions rooms are hashed into. Every replica must have the same number."""
    store_replicas: Annotated[int, Field(ge=1, le=5)] = 1
    """How many NATS nodes keep a copy of what is stored."""
    otlp_endpoint: Annotated[str, AfterValidator(_check_collector)] = ""
    """The OTLP/gRPC collector for traces of moves, such as http://collector:4317."""
    keep_events_days: Positive = 7
    """How long events and reports, chat among them, wait for the admin service to read them."""
    events_budget_mb: Annotated[int, Field(ge=1)] = 256
    """The size of that stream, past which its oldest events are dropped."""

    # The engine.
    boards_dir: DirectoryPath | None = None
    """A folder of boards: GAME.json replaces the built-in one, and GAME-NAME.json adds one."""
    keep_replays_days: Annotated[float, Field(ge=1, allow_inf_nan=False)] = 90
    """How long a game's history is kept. At least 1, so that it outlasts any game."""

    # Matchmaking. People wait in real time, so `time_scale` does not apply to these.
    queue_bots_after_seconds: Positive = 15
    """How long quick match waits before bots fill the empty seats."""
    keep_ticket_seconds: Positive = 5
    """How long a ticket outlives its player's connection."""
    keep_private_lobby_seconds: Positive = 600
    """How long a private lobby keeps the seat of a player who is not connected."""
    keep_public_lobby_seconds: Positive = 60
    """The same for a lobby that is listed or open to the queue. A lone host gets three times it."""
    keep_host_seconds: Positive = 20
    """How long a host's role, a rematch offer or a lobby's listing outlives its connection."""
    keep_idle_host_seconds: Positive = 120
    """How long the host of a public lobby or a rematch may idle. A busy one has 2.5 times that."""
    max_lobbies: Count = 20_000
    """The most lobbies whose game has not started."""
    max_tickets: Count = 20_000
    """The most tickets in the queue."""
    max_rooms: Count = 10_000
    """Unfinished rooms on one engine, past which new ones are refused."""
    store_budget_mb: Positive = 8192
    """The size of the rooms, replays and reviews, past which new rooms are refused."""
    store_folder: Path | None = None
    """NATS's folder, if it is on this machine. New games are refused while its disk is full."""

    # The gateway.
    web_port: Port = 8080
    """The port of the page and its WebSocket."""
    public_url: str = ""
    """The page's address for invitations, such as https://play.example.com."""
    tls_cert_file: FilePath | None = None
    """A PEM certificate chain, with which the page and the public gRPC are served over TLS."""
    tls_key_file: FilePath | None = None
    """That certificate's private key, if it is not in the same file."""
    signing_key_file: FilePath | None = None
    """The keys for guests' tokens, one a line. The first signs; all are accepted."""
    allowed_origins: str = ""
    """Origins besides the page's own that may open the WebSocket, separated by commas."""
    embed_origins: Annotated[str, AfterValidator(_check_embed_origins)] = ""
    """Origins that may show the page in an iframe and send it messages, separated by commas."""
    brand_name: Annotated[str, Field(max_length=40, pattern=r"\S")] = "Roundtrip"
    """The name on the page, its tab and previews of its links, in at most 40 characters."""
    brand_logo_file: FilePath | None = None
    """A PNG or SVG logo in place of the page's own."""
    brand_colour: Annotated[str, AfterValidator(_check_colour)] = ""
    """The page's background, such as #3b1d5e. One too light for white text is darkened."""
    brand_accent_colour: Annotated[str, AfterValidator(_check_colour)] = ""
    """Its main buttons and highlights. One too dark for dark text is lightened."""
    well_known_dir: DirectoryPath | None = None
    """A folder whose files are served under /.well-known/, so that links can open an app."""
    guests: bool = True
    """Whether people can play without an account."""
    issuer: str = ""
    """The `iss` of an app whose tokens are accepted."""
    issuer_audience: str = "roundtrip"
    """The `aud` that the issuer's tokens must have."""
    issuer_keys_file: FilePath | None = None
    """The issuer's public keys, as a JWK Set. It is read again when it changes."""
    issuer_keys_url: Annotated[str, AfterValidator(_check_keys_url)] = ""
    """The issuer's JWKS URL, in place of that file."""
    trusted_proxies: Annotated[str, AfterValidator(_check_networks)] = ""
    """Networks whose X-Forwarded-For is believed, separated by commas."""
    load_key: Annotated[SecretStr, Field(min_length=16)] | None = None
    """Lifts the limits per address and per player for a load test, whose games are unrated."""
    slow_move_ms: Positive = 250
    """A move that takes longer is logged, with the time of each stage."""
    trace_ratio: Annotated[float, Field(ge=0, le=1)] = 0.01
    """The share of moves that are traced, if there is an `otlp_endpoint`."""
    keep_guests_days: Positive = 180
    """How long a guest who does not come back is kept."""
    keep_chat_hours: Positive = 24
    """How long chat is kept."""
    max_message_bytes: Annotated[int, Field(ge=1024, le=65536)] = 16384
    """The largest message that a client may send."""
    max_backlog_bytes: Annotated[int, Field(ge=65536)] = 1_048_576
    """How much may wait for a client that does not read, before it is disconnected."""
    max_nickname_length: Count = 20
    """The most characters in a nickname."""
    max_chat_length: Count = 200
    """The most characters in a line of chat."""
    word_list_file: FilePath | None = None
    """Words that are masked in chat and refused in nicknames, in place of the built-in list."""
    commands_per_minute: Count = 300
    """Commands from one player."""
    chat_lines_per_minute: Count = 30
    """Lines of chat from one player."""
    messages_per_minute: Count = 1200
    """Messages of any kind on one connection, past which it is closed."""
    calls_per_minute: Count = 3000
    """Unary calls, new connections and changes of room from one address."""
    histories_per_minute: Count = 300
    """Calls of GetHistory, GetOwnEvents and ExportOwnData from one address."""
    reviews_per_minute: Count = 120
    """Calls of GetReview from one address."""
    guests_per_hour: Count = 1000
    """New guests from one address."""
    rooms_per_hour: Count = 1000
    """New lobbies, rematches and tickets from one address."""
    profile_changes_per_hour: Count = 1000
    """Renames, blocks, sign-outs and links to accounts from one address."""
    reports_per_hour: Count = 100
    """Reports from one address."""
    reports_per_player_per_hour: Count = 10
    """Reports from one player."""
    wrong_codes_per_hour: Count = 100
    """Room codes and transfer links that lead nowhere, from one address."""
    max_connections: Count = 20_000
    """Connections to one gateway."""
    max_connections_per_address: Count = 500
    """Connections to one gateway from one address."""
    max_connections_per_player: Count = 8
    """Streams of one player on one gateway. A further one closes the oldest."""
    max_spectators: Count = 200
    """Spectators of one room on one gateway."""

    # The admin service.
    admin_database: SecretStr = SecretStr("")
    """postgresql://USER@HOST/NAME or sqlite:///FILE. `roundtrip up` uses admin.db in its folder."""
    admin_database_password: SecretStr = SecretStr("")
    """That user's password, if it is not in the address."""
    admin_key_file: FilePath | None = None
    """The key of the credential `owner`, of at least 32 characters. `roundtrip up` makes one."""
    admin_port: Port = 8081
    """The port of the console. `roundtrip up` picks a free one unless this is set."""
    admin_url: Annotated[str, AfterValidator(_check_origin)] = ""
    """The console's address, such as https://admin.example.com, if it is not on loopback."""
    admin_keep_chat_days: Positive = 30
    """How long the admin service keeps chat."""
    admin_keep_reports_days: Positive = 180
    """How long it keeps a report with its evidence, and a sanction that has ended."""
    admin_keep_backend_events_days: Positive = 14
    """How long it keeps the events for an app's backend, and their webhooks' deliveries."""
