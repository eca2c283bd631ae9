"""Reading the bytes at a place, and putting bytes where any worker can read them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO, Any, Protocol
from urllib.parse import quote, unquote_to_bytes

from pipeline.sources.entries import NOWHERE, ON_DISK, STORED, Place, check_size
from pipeline.vision.decode import BadPhoto, check_opening, within_memory

PACK_BYTES = 32_000_000


class Storage(Protocol):
    def save(self, name: str, content: Any) -> str: ...
    def open(self, name: str) -> Any: ...


def on_disk(path: str, size: int) -> Place:
    # Quoting lets a name that is not valid text pass through the database.
    return Place(ON_DISK, quote(os.fsencode(path)), 0, size)


def disk_path(quoted: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(quoted)))


def read_photo(file: IO[bytes], size: int) -> bytes:
    """Read `size` bytes, without loading a large file that is plainly not a photo."""
    check_size(size)
    if size <= PACK_BYTES:
        return file.read(size)
    opening = file.read(64)
    check_opening(opening)
    with within_memory():
        return opening + file.read(size - len(opening))


class StagingArea:
    """Keeps small files together in packs under one storage folder, and reads any place.

    Use it as a context manager: a pack can be read only after `flush` or the block's end.
    """

    def __init__(self, storage: Storage, prefix: str) -> None:
        self.storage, self.prefix = storage, prefix
        self._pack, self._packs = BytesIO(), 0
        self._opened: tuple[str, Any] = "", BytesIO()

    def __enter__(self) -> "StagingArea":
        return self

    def __exit__(self, failure: type | None, *details: object) -> None:
        self._opened[1].close()
        if not failure:
            self.flush()

    def put(self, data: bytes) -> Place:
        place = Place(STORED, f"{self.prefix}-{self._packs}", self._pack.tell(), len(data))
        self._pack.write(data)
        if self._pack.tell() >= PACK_BYTES:
            self.flush()
        return place if data else Place(NOWHERE, "It is empty; copy or download it again.")

    def put_alone(self, file: IO[bytes], size: int) -> Place:
        """Store a file of any size by itself, without holding it in memory."""
        self.flush()
        self._packs += 1
        return Place(STORED, self.storage.save(f"{self.prefix}-{self._packs - 1}", file), 0, size)

    def flush(self) -> None:
        if self._pack.tell():
            self.storage.save(f"{self.prefix}-{self._packs}", self._pack)
            self._pack, self._packs = BytesIO(), self._packs + 1

    def read(self, place: Place) -> bytes:
        """A photo's bytes. BadPhoto says why there are none."""
        with self._at(place) as file:
            return read_photo(file, place.size)

    def holds_photo(self, place: Place) -> bool:
        """Whether the first bytes there are a photo's."""
        try:
            with self._at(place) as file:
                check_opening(file.read(min(place.size, 64)))
        except BadPhoto:
            return False
        return True

    @contextmanager
    def open(self, place: Place) -> Iterator[IO[bytes]]:
        """A table or an archive, as a file of its own."""
        with self._at(place) as file:
            alone = place.kind == ON_DISK or (not place.start and file.size == place.size)
            yield file if alone else BytesIO(file.read(place.size))

    @contextmanager
    def _at(self, place: Place) -> Iterator[Any]:
        if place.kind == STORED:
            if self._opened[0] != place.name:
                self._opened[1].close()
                self._opened = place.name, self.storage.open(place.name)
            self._opened[1].seek(place.start)
            yield self._opened[1]
        elif place.kind == ON_DISK:
            try:
                file = disk_path(place.name).open("rb")
            except OSError as error:
                raise BadPhoto(unreadable(error)) from error
            with file:
                yield file
        else:
            raise BadPhoto(place.name)


def unreadable(error: OSError) -> str:
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return "There is no such file; check its path."
    return f"It cannot be read ({error.strerror}); check its path and permissions."
