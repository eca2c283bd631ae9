"""Zip and tar archives, read in order and never unpacked onto a disk by their own names."""

import io
import lzma
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, NamedTuple

from pipeline.errors import UserError
from pipeline.names import storable
from pipeline.sources.entries import check_count, check_size, inner_path, is_clutter
from pipeline.sources.files.places import read_photo
from pipeline.sources.files.reading import Reading
from pipeline.tables import encodings
from pipeline.vision.decode import BadPhoto
from pipeline.vision.decoding.other_files import ARCHIVES

SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".txt")
MAX_UNPACKED_BYTES = 200 * 10**9
# Photos hardly compress, so an archive that swells this much holds something else.
MAX_SWELLING, ALWAYS_ALLOWED_BYTES = 100, 250 * 10**6
MAX_ZIP_INDEX_BYTES = 300 * 10**6
END_RECORD_COUNT, END_RECORD_INDEX_BYTES = 4, 5  # places in a zip's last record
ARCHIVE = re.compile(rb"PK\x03\x04|PK\x05\x06|\x1f\x8b|BZh\d|\xfd7zXZ|.{257}ustar", re.S)
# Spreadsheets are zips too, and the name of their first member gives them away.
DOCUMENT = re.compile(rb"PK.{28}(\[Content_Types]|_rels/|docProps/|xl/[\w/]*\.xml|mimetype)", re.S)
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError)

Listed = tuple[str, int, Callable[[], Any] | None]  # name, size and, unless a link, its opener


class Member(NamedTuple):
    """A file in an archive, with its bytes or else the reason why it cannot be read."""

    name: str
    data: bytes = b""
    fault: str = ""


def is_archive(file: IO[bytes]) -> bool:
    file.seek(0)
    opening = file.read(512)
    file.seek(0)
    return bool(ARCHIVE.match(opening)) and not DOCUMENT.match(opening)


def refuse_other_archive(file: IO[bytes], name: str) -> None:
    file.seek(0)
    if re.match(ARCHIVES, file.read(8)):
        raise UserError(f"{name} is not a zip or tar archive; unpack it and add the folder.")
    file.seek(0)


def without_suffix(name: str) -> str:
    return next((name[: -len(end)] for end in SUFFIXES if name.lower().endswith(end)), name)


def read_archive(file: IO[bytes], name: str, reading: Reading) -> Iterator[Member]:
    """Yield an archive's files, without clutter. An unsafe or damaged archive raises UserError."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    is_zip = file.read(2) == b"PK"
    file.seek(0)
    codec, example = encodings.codec_of(reading.encoding), ""
    try:
        members = _zip_members(file, name, codec) if is_zip else _tar_members(file, codec)
        listed = _checked(members, name, size)
        # A zip has an index, so it can be refused before anything is unpacked.
        for path, length, opener in list(listed) if is_zip else listed:
            example = example if path.isascii() else path
            yield _member(path, length, opener)
    except UnicodeDecodeError as error:
        sample = encodings.sample_of(error.object)
        raise encodings.NotUnicode(f"A name in {name}", sample, reading.encoding) from None
    except DAMAGE as error:
        raise UserError(f"{name} is not a whole zip or tar archive; make it again.") from error
    if reading.encoding and example:
        reading.notes.append(encodings.note_on(f"the names in {name}", example, reading.encoding))


def _checked(members: Iterator[Listed], archive: str, archive_size: int) -> Iterator[Listed]:
    most = min(MAX_UNPACKED_BYTES, max(ALWAYS_ALLOWED_BYTES, MAX_SWELLING * archive_size))
    total = 0
    for count, (name, size, opener) in enumerate(members, 1):
        check_count(count, archive)
        if (total := total + size) > most:
            raise UserError(
                f"{archive} unpacks to more than {most // 10**6:,} MB, the limit for an archive "
                "of its size; unpack it yourself and add the folder."
            )
        if (path := inner_path(name := storable(name))) is None:
            raise UserError(
                f"“{name[:200]}” leads outside {archive}; make it again with relative paths."
            )
        if path and not is_clutter(path):
            yield path, size, opener


def _member(name: str, size: int, opener: Callable[[], Any] | None) -> Member:
    if not opener:
        return Member(name, fault="It is a link or a device; put the file itself in the archive.")
    try:
        check_size(size)
        with opener() as file:
            is_table = name.lower().endswith(TABLE_SUFFIXES)
            return Member(name, file.read(size) if is_table else read_photo(file, size))
    except BadPhoto as error:
        return Member(name, fault=str(error))
    except RuntimeError:
        return Member(name, fault="It has a password or a rare compression; zip it again plainly.")
    except DAMAGE:
        return Member(name, fault="It is damaged inside the archive; make the archive again.")


def _zip_members(file: IO[bytes], name: str, codec: str) -> Iterator[Listed]:
    # ZipFile loads the whole index, so its stated size is checked first.
    if ending := zipfile._EndRecData(file):  # type: ignore[attr-defined]
        check_count(ending[END_RECORD_COUNT], name)
        if ending[END_RECORD_INDEX_BYTES] > MAX_ZIP_INDEX_BYTES:
            raise zipfile.BadZipFile
    archive = zipfile.ZipFile(file, metadata_encoding=codec)  # for names not marked as UTF-8
    for info in archive.filelist:
        if not info.filename.endswith(("/", "\\")):
            is_link = stat.S_ISLNK(info.external_attr >> 16)
            yield info.filename, info.file_size, None if is_link else partial(archive.open, info)


def _tar_members(file: IO[bytes], codec: str) -> Iterator[Listed]:
    with tarfile.open(fileobj=file, encoding=codec, errors="strict") as archive:
        while info := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]
            opener = partial(archive.extractfile, info) if info.isfile() else None
            yield "" if info.isdir() else info.name, info.size, opener
