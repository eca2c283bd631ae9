"""Making and keeping the copies of a photo that are shown."""

import fcntl
import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from pipeline.storage import disk
from pipeline.storage.locks import lock_file
from pipeline.storage.photos import (
    DEGRADED,
    EXACT,
    LARGE,
    SIDES,
    SMALL_WEBP,
    copy_names,
    delete_files,
    has_original,
    is_on_disk,
    read_file,
    read_original,
    tiles_in_memory,
)
from pipeline.vision.decode import BadPhoto, decode, decode_exactly, within_memory
from pipeline.vision.degrading import degraded as degrade
from pipeline.vision.display import TILE_BYTES, encoded, fitted, tile

log = logging.getLogger(__name__)


def stored_copy(sha256: str, size: str) -> bytes | None:
    name = copy_names(sha256, size)[0]
    if copy := tiles_in_memory.get(name):
        return copy
    with suppress(FileNotFoundError):
        copy = read_file(name)
        if not is_on_disk():
            remember(name, copy)
    return copy


def display_copy(sha256: str, size: str, along_with: Sequence[str] = ()) -> bytes:
    """An upright copy without metadata. If it has to be made, so are those `along_with` it."""
    if copy := stored_copy(sha256, size):
        return copy
    made = make_copies(sha256, [size, *along_with])
    return made.get(size) or stored_copy(sha256, size) or read_file(copy_names(sha256, size)[0])


def exact_copy(sha256: str, *, degraded: bool = False) -> bytes:
    return display_copy(sha256, DEGRADED if degraded else EXACT)


def make_copies(sha256: str, sizes: Sequence[str]) -> dict[str, bytes]:
    """Make and keep those that are missing. Another process that wants them waits for these."""
    with taking_turns(sha256):
        missing = [size for size in dict.fromkeys(sizes) if not has_copy(sha256, size)]
        if not missing:
            return {}
        with logging_faults(sha256):
            original = read_original(sha256)
            made = dict(
                [*fitted_copies(original, missing), *exact_copies(original, missing, sha256)]
            )
        for size, copy in made.items():
            keep(copy, *copy_names(sha256, size))
        if not has_original(sha256):  # it was erased meanwhile
            delete_files(sha256)
        return made


def has_copy(sha256: str, size: str) -> bool:
    name = copy_names(sha256, size)[0]
    return name in tiles_in_memory or default_storage.exists(name)


def fitted_copies(original: bytes, sizes: list[str]) -> Iterator[tuple[str, bytes]]:
    if sides := {size: SIDES[size] for size in sizes if size in SIDES}:
        picture = decode(original, at_least=max(sides.values()), stored=True)
        for size, side in sides.items():
            if size == LARGE:
                yield size, encoded(fitted(picture, side), "JPEG", quality=82)
            else:
                yield size, tile(fitted(picture, side), "WEBP" if size == SMALL_WEBP else "JPEG")


def exact_copies(original: bytes, sizes: list[str], sha256: str) -> Iterator[tuple[str, bytes]]:
    if wanted := [size for size in sizes if size not in SIDES]:
        picture = decode_exactly(original)
        for size in wanted:
            shown = degrade(picture, seed=int(sha256, 16)) if size == DEGRADED else picture
            yield size, encoded(shown, "PNG", compress_level=3)  # more takes long, and saves little


def keep(copy: bytes, name: str, *outdated: str) -> None:
    """A full disk must not blank a rater's page, nor a copy take the room left for answers."""
    with suppress(OSError):
        for old in outdated:
            default_storage.delete(old)
        if not is_on_disk() or disk.has_room_for_jobs():
            default_storage.save(name, ContentFile(copy))
            return
    remember(name, copy)


def remember(name: str, copy: bytes) -> None:
    if len(copy) <= TILE_BYTES:
        tiles_in_memory.set(name, copy)


@contextmanager
def taking_turns(sha256: str) -> Iterator[None]:
    """With this machine's other processes and threads. Photos share 256 locks."""
    with ExitStack() as held:
        with suppress(OSError):  # with no room for a lock, the worst is work done twice
            lock = held.enter_context(lock_file(f"copies-{sha256[:2]}"))
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def logging_faults(sha256: str) -> Iterator[None]:
    try:
        with within_memory():
            yield
    except BadPhoto as fault:
        log.warning("The photo with sha256 %s cannot be shown. %s", sha256, fault)
        raise
