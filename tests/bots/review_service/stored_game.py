"""The finished game that the first release stored. Its players traded, and one is named 민아."""

import base64
from pathlib import Path

from tests.stored.snapshots import load

from roundtrip.ids import new_id

_STORED = load(Path(__file__).parents[2] / "stored/store-1.json.gz")
ROOM_ID = _STORED["finished"]["room_id"]


async def store_copy(jetstream):
    """Archives the game under a new id, as it is once its record has gone."""
    room_id = new_id()
    for subject, data in _STORED["messages"]:
        if subject.startswith(("roundtrip.board.", f"roundtrip.archive.{ROOM_ID}.")):
            await jetstream.publish(subject.replace(ROOM_ID, room_id), base64.b64decode(data))
    return room_id
