"""Which releases of nats-server can do what."""

Version = tuple[int, int]

SHIPPED = (2, 15)
"""What the manifests run, and what `roundtrip up` fetches."""
OLDEST = (2, 9)
OLDEST_THAT_SYNCS = (2, 10)
OLDEST_THAT_REPLICATES = (2, 10)
"""Before this, two writes to a replicated stream can both pass one fence."""


def dotted(version: Version) -> str:
    return f"{version[0]}.{version[1]}"
