"""Every setting. Each is a `ROUNDTRIP_*` variable and a flag, and is checked at start."""

from typing import Annotated, Literal

from pydantic import DirectoryPath, Field, FilePath, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

Port = Annotated[int, Field(ge=0, le=65535)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=1)]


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
    """The least that is logged."""
    time_scale: Annotated[float, Field(ge=1, le=1000)] = 1
    """How many times faster game times and holds pass, for tests and demonstrations."""
    batch_window_ms: Annotated[float, Field(ge=0, le=250)] = 20
    """The least time between two batches that a replica sends."""
    partitions: Annotated[int, Field(ge=1, le=4096)] = 256
    """The shares into which rooms are divided. Every replica must have the same."""
    store_replicas: Annotated[int, Field(ge=1, le=5)] = 1
    """How many NATS nodes keep a copy of what is stored."""

    # The engine.
    boards_dir: DirectoryPath | None = None
    """A folder whose GAME.json files replace the built-in boards for new games."""
    keep_replays_days: Positive = 90
    """How long a finished game's replay is kept."""

    # Matchmaking. People wait in real time, so `time_scale` does not apply to these.
    queue_bots_after_seconds: Positive = 15
    """How long quick match waits before bots fill the empty seats."""
    keep_ticket_seconds: Positive = 5
    """How long a ticket outlives its player's connection."""
    keep_private_lobby_seconds: Positive = 600
    """How long a private lobby keeps the seat of a player who is not connected."""
    keep_public_lobby_seconds: Positive = 60
    """The same for a lobby that is listed or open to the queue."""
    max_lobbies: Count = 20_000
    """The most lobbies whose game has not started."""
    max_tickets: Count = 20_000
    """The most tickets in the queue."""

    # The gateway.
    web_port: Port = 8080
    """The port of the page and its WebSocket."""
    public_url: str = ""
    """The page's address for invitations, such as https://play.example.com."""
    signing_key_file: FilePath | None = None
    """The keys for guests' tokens, one a line. The first signs; all are accepted."""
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
    commands_per_minute: Count = 300
    """Commands from one player."""
    chat_lines_per_minute: Count = 30
    """Lines of chat from one player."""
