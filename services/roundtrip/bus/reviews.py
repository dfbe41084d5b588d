"""Reviews, each beside its game's pages in the archive, and so within the store's budget."""

from roundtrip.bus.room_storage import ARCHIVE, ARCHIVES
from roundtrip.bus.store import Store


def is_review(subject: str) -> bool:
    return subject.startswith(f"{ARCHIVE}.") and subject.endswith(".review")


class StoredReviews:
    """The bot runner's ReviewStorage. The engines declare the stream."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def get(self, room_id: str) -> bytes | None:
        found = await self._store.last(ARCHIVES, _subject(room_id))
        return found[1] if found else None

    async def put(self, room_id: str, data: bytes) -> None:
        await self._store.append(_subject(room_id), data)

    async def delete(self, room_id: str) -> None:
        # A purge would have the server scan the stream.
        if found := await self._store.last(ARCHIVES, _subject(room_id)):
            await self._store.delete(ARCHIVES, found[0])

    async def room_ids(self) -> list[str]:
        subjects = await self._store.subjects(ARCHIVES, _subject("*"))
        return [subject.split(".")[-2] for subject in subjects]


def _subject(room_id: str) -> str:
    return f"{ARCHIVE}.{room_id}.review"
