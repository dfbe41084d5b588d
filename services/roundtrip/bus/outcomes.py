"""How rooms ended, kept in a queue from the engine until matchmaking has counted them."""

from nats.js import api

from roundtrip.bus.store import Store
from roundtrip.v1.room_pb2 import Outcome

_STREAM = "OUTCOMES"
_SUBJECT = "roundtrip.outcome"


class Outcomes:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def declare(self) -> None:
        await self._store.declare(
            api.StreamConfig(
                name=_STREAM,
                subjects=[_SUBJECT],
                retention=api.RetentionPolicy.WORK_QUEUE,
                discard=api.DiscardPolicy.NEW,
            )
        )

    async def hand_over(self, outcome: Outcome) -> None:
        await self._store.append(_SUBJECT, outcome.SerializeToString())
