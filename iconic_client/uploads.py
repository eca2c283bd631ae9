"""Sending files to a site: many to a request, and none held whole if it is large."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Sized
from pathlib import Path
from typing import TYPE_CHECKING, Any

from iconic_client.connection import PIECE, Connection
from iconic_client.errors import IconicError
from iconic_client.progress import bar

if TYPE_CHECKING:
    from concurrent.futures import Future

Content = Path | bytes | Callable[[], bytes]
Pair = tuple[str, Content]

BATCH_BYTES, BATCH_FILES = 16_000_000, 5000
AT_ONCE = 4  # batches, so that some arrive while the site waits for its disk to take others
BLOCK = 512  # of a tar


class Batch:
    """A tar, which reads its large files afresh each time that it is sent."""

    def __init__(self) -> None:
        self.files = self.files_sent = 0
        self.is_abandoned = False
        self.parts: list[bytearray | tuple[Path, int]] = []
        self.size = 2 * BLOCK

    def add(self, name: str, content: bytes | Path) -> None:
        import tarfile

        header = tarfile.TarInfo(name)
        header.size = len(content) if isinstance(content, bytes) else content.stat().st_size
        self._append(header.tobuf(tarfile.GNU_FORMAT, "utf-8"))
        if isinstance(content, bytes):
            self._append(content)
        else:
            self.parts.append((content, header.size))
            self.size += header.size
        self._append(bytes(-header.size % BLOCK))
        self.files += 1

    def _append(self, data: bytes) -> None:
        if self.parts and isinstance(last := self.parts[-1], bytearray):
            last += data
        else:
            self.parts.append(bytearray(data))
        self.size += len(data)

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[bytes]:
        sent = 2 * BLOCK
        for part in self.parts:
            for piece in _pieces(part):
                if self.is_abandoned:
                    raise IconicError("The upload was abandoned.")
                yield piece
                sent += len(piece)
                self.files_sent = self.files * sent // self.size
        yield bytes(2 * BLOCK)


def _pieces(part: bytearray | tuple[Path, int]) -> Iterator[bytes]:
    if isinstance(part, bytearray):
        yield from (bytes(part[start : start + PIECE]) for start in range(0, len(part), PIECE))
        return
    path, left = part
    try:
        with path.open("rb") as file:
            while left and (piece := file.read(min(PIECE, left))):
                left -= len(piece)
                yield piece
            if left or file.read(1):
                raise IconicError(f"{path} changed while it was being sent; send it again.")
    except OSError as error:
        raise IconicError(f"Cannot read {path} ({error.strerror}).") from None


class Upload:
    """With `skipping`, a file that cannot be read is noted in `unread`, and is no error."""

    def __init__(self, connection: Connection, skipping: bool = False) -> None:
        self._connection, self._skipping = connection, skipping
        self.id: str = connection.post("uploads")["id"]
        self.batches = 0
        self.unread: list[str] = []

    def add(self, pairs: Iterable[Pair], title: str = "Sending") -> None:
        """The next batch is read while others are on their way."""
        from concurrent.futures import ThreadPoolExecutor, wait

        sending: list[tuple[Batch, Future[None]]] = []
        pool, ended = ThreadPoolExecutor(AT_ONCE), 0

        def settle(most: int) -> None:
            nonlocal ended
            while len(sending) > most:
                first, future = sending[0]
                if wait([future], 0.2).done:
                    future.result()
                    ended += first.files
                    del sending[0]
                shown.update(ended + sum(batch.files_sent for batch, _ in sending) - shown.n)

        with bar(title, len(pairs) if isinstance(pairs, Sized) else None, unit="files") as shown:
            try:
                for batch in self._batches(pairs):
                    settle(AT_ONCE - 1)
                    sending.append((batch, pool.submit(self._put, self.batches, batch)))
                    self.batches += 1
                settle(0)
            finally:
                for batch, _ in sending:
                    batch.is_abandoned = True
                pool.shutdown(wait=False)

    def _batches(self, pairs: Iterable[Pair]) -> Iterator[Batch]:
        batch = Batch()
        for name, content in pairs:
            try:
                batch.add(name, _loaded(content))
            except OSError as error:
                reason = f"Cannot read {content!s} ({error.strerror})."
                if not self._skipping:
                    raise IconicError(reason) from None
                self.unread.append(reason)
            if len(batch) >= BATCH_BYTES or batch.files >= BATCH_FILES:
                yield batch
                batch = Batch()
        if batch.files or not self.batches:
            yield batch

    def _put(self, number: int, batch: Batch) -> None:
        path = f"uploads/{self.id}/{number}"
        self._connection.request("PUT", path, body=batch, content_type="application/x-tar")

    @property
    def reference(self) -> dict[str, Any]:
        """What endpoints take."""
        return {"id": self.id, "batches": self.batches}


def _loaded(content: Content) -> bytes | Path:
    """A large file stays on the disk."""
    if not isinstance(content, Path):
        return content if isinstance(content, bytes) else content()
    status = content.stat()
    if not stat.S_ISREG(status.st_mode):  # a pipe would never end
        raise OSError(0, "it is not an ordinary file")
    with content.open("rb", buffering=0) as file:
        return content if status.st_size > BATCH_BYTES else file.readall()


def send(connection: Connection, pairs: Iterable[Pair], title: str = "Sending") -> dict[str, Any]:
    (upload := Upload(connection)).add(pairs, title)
    return upload.reference


def files_under(folder: Path, prefix: str = "") -> list[Pair]:
    """By their paths from it. Links are followed; hidden files and sites' data folders stay."""
    pairs: list[Pair] = []

    def visit(path: Path, prefix: str, above: tuple[str, ...]) -> None:
        if (real := os.path.realpath(path)) in above:
            return
        try:
            children = sorted(os.scandir(path), key=lambda child: child.name)
        except OSError:
            pairs.append((prefix.rstrip("/") or path.name, path))  # sending it will say why
            return
        if any(child.name == "iconic.sqlite3" for child in children):
            return
        for child in children:
            if child.name.startswith("."):
                continue
            if _is_folder(child):
                visit(path / child.name, f"{prefix}{child.name}/", (*above, real))
            else:
                pairs.append((prefix + child.name, path / child.name))

    visit(folder, prefix and f"{prefix.rstrip('/')}/", ())
    return pairs


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # as for a link to itself
        return False
