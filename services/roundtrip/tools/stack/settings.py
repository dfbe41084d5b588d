"""A stack's settings: those of its services, and a few of its own."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, FilePath, field_validator, model_validator

from roundtrip.client.address import DEFAULT_GRPC_PORT
from roundtrip.runtime.settings import Port, Settings
from roundtrip.tools.home import data_home


class StackSettings(Settings):
    data: Path = Field(default_factory=lambda: data_home() / "server")
    """The folder for the games, the keys, the admin database, the logs and run.json."""
    lan: bool = False
    """Open the gateway, and nothing else, to the local network."""
    admin: bool = True
    """Run the admin service too, on loopback."""
    replicas: Annotated[int, Field(ge=1, le=16)] = 1
    """How many of each service run. Gateways after the first get free ports."""
    nats_nodes: int = 1
    """How many NATS servers run: 1, or a cluster of 3 or 5."""
    nats_server: FilePath | None = None
    """The nats-server program, if not the newest that is found or fetched."""
    sync_writes: bool = False
    """Have NATS sync every write to disk. Needs nats-server 2.10 or later."""
    grpc_port: Port = DEFAULT_GRPC_PORT
    """The gateway's gRPC port; 0 picks a free one, as --port 0 alone does."""

    @property
    def runs_nats(self) -> bool:
        return "nats" not in self.model_fields_set

    @field_validator("nats_nodes")
    @classmethod
    def _has_a_majority(cls, nodes: int) -> int:
        if nodes not in (1, 3, 5):
            raise ValueError("Input should be 1, 3 or 5")
        return nodes

    @model_validator(mode="after")
    def _agrees_on_nats(self) -> Self:
        if not self.runs_nats and (self.nats_nodes > 1 or self.sync_writes):
            raise ValueError("--nats-nodes and --sync-writes cannot change the server of --nats")
        if self.runs_nats and self.store_replicas > self.nats_nodes:
            raise ValueError("--store-replicas cannot be more than --nats-nodes")
        return self
