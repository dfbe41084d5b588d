"""A backup's file: a ZIP archive, which can be written to a pipe and has a checksum for each part.

Its manifest is written last, so a backup that failed has none.
"""

import contextlib
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Annotated, Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from roundtrip.admin.database_dumps import DatabaseKind
from roundtrip.bus.stream_tail import TailMessage
from roundtrip.bus.versions import Version
from roundtrip.runtime.errors import CannotRun

FORMAT = 1
DATABASE = "database"
SIGNING_KEYS = "signing.key"
_MANIFEST = "roundtrip-backup.json"
_LARGEST_MANIFEST = 2**20
_ZIP_START = b"PK\x03\x04"
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_MESSAGES = TypeAdapter(
    list[TailMessage], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
)


class SavedStream(BaseModel):
    name: Annotated[str, Field(pattern=r"^[^\s.*>/\\]+$")]
    config: dict[str, Any]
    state: dict[str, Any]
    batches: Annotated[int, Field(ge=0, le=2**20)] = 0
    """Of messages that were written after its snapshot began."""

    @property
    def snapshot_part(self) -> str:
        return f"streams/{self.name}/snapshot"

    def batch_part(self, number: int) -> str:
        return f"streams/{self.name}/batch-{number}.json"


class _Format(BaseModel):
    format: int


class Manifest(_Format):
    taken_at: AwareDatetime
    nats_version: Version
    streams: list[SavedStream]
    database: DatabaseKind | None
    signing_key_id: str | None

    def parts(self) -> Iterator[str]:
        for stream in self.streams:
            yield stream.snapshot_part
            yield from map(stream.batch_part, range(stream.batches))
        if self.database:
            yield DATABASE
        if self.signing_key_id:
            yield SIGNING_KEYS

    def describe(self) -> str:
        database = f"the {self.database} database" if self.database else "no database"
        keys = "the signing keys" if self.signing_key_id else "no signing keys"
        return (
            f"{len(self.streams)} streams, {database} and {keys}, "
            f"as of {self.taken_at:%Y-%m-%d %H:%M:%S %Z}"
        )


class _Output:
    """Tells a failure of the backup's own file from any other."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def write(self, data: bytes, /) -> int:
        try:
            written = self._file.write(data)
            self._file.flush()
        except OSError as error:
            raise CannotRun(f"Cannot write the backup: {error.strerror}.") from None
        return written

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass


class BackupWriter:
    def __init__(self, file: IO[bytes]) -> None:
        self._zip = zipfile.ZipFile(_Output(file), "w", zipfile.ZIP_DEFLATED, compresslevel=1)

    def part(self, name: str) -> IO[bytes]:
        return self._zip.open(name, "w", force_zip64=True)

    def add_batch(self, stream: SavedStream, messages: list[TailMessage]) -> None:
        self._zip.writestr(stream.batch_part(stream.batches), _MESSAGES.dump_json(messages))
        stream.batches += 1

    def finish(self, manifest: Manifest) -> None:
        self._zip.writestr(_MANIFEST, manifest.model_dump_json(indent=1))
        self._zip.close()

    def close(self) -> None:
        """Gives up a backup that is not finished."""
        with contextlib.suppress(CannotRun, ValueError):
            self._zip.close()


class BackupReader:
    def __init__(self, file: IO[bytes], name: str) -> None:
        """Reads the whole file, and raises CannotRun unless it is a sound backup."""
        foreign = f"{name} is not a file that `roundtrip backup` wrote"
        damaged = CannotRun(
            f"{name} is cut short or damaged: copy it again, or use another backup."
        )
        if not (start := file.read(len(_ZIP_START))):
            raise CannotRun(f"{name} is empty.")
        if not _ZIP_START.startswith(start):
            raise CannotRun(f"{foreign}.")
        try:
            self._zip = zipfile.ZipFile(file)
            if _MANIFEST not in self._zip.namelist():
                raise CannotRun(f"{foreign}, or that backup failed: it has no {_MANIFEST}.")
            with self._zip.open(_MANIFEST) as part:
                self.manifest = _parse(part.read(_LARGEST_MANIFEST), name)
            names = set(self._zip.namelist())
            if not all(each in names for each in self.manifest.parts()) or self._zip.testzip():
                raise damaged
        except _ZIP_ERRORS:
            raise damaged from None

    def part(self, name: str) -> IO[bytes]:
        return self._zip.open(name)

    def batch(self, stream: SavedStream, number: int) -> list[TailMessage]:
        try:
            return _MESSAGES.validate_json(self._zip.read(stream.batch_part(number)))
        except ValidationError:
            raise CannotRun(f"The backup's {stream.batch_part(number)} was altered.") from None


def _parse(text: bytes, name: str) -> Manifest:
    try:
        if _Format.model_validate_json(text).format > FORMAT:
            raise CannotRun(f"A later release wrote {name}: restore it with that release.")
        return Manifest.model_validate_json(text)
    except ValidationError:
        raise CannotRun(f"The {_MANIFEST} in {name} was altered, and cannot be read.") from None
