"""Zips that are written while they download, with names that any system can unpack."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import count

from pipeline.names import plain_name

LONGEST_NAME = 60  # characters, of up to four bytes each
# What Windows forbids, and the marks that make a name read backwards.
UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*\u202a-\u202e\u2066-\u2069]+')
DEVICE = re.compile(r"^(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³])(?= *(\.|$))", re.I)


def safe_name(text: str) -> str:
    """As much of the text as can name a file that is not hidden. That may be nothing."""
    return UNSAFE.sub("_", plain_name(text))[:LONGEST_NAME].strip(" ._")


def folder_names(
    names: Iterable[str], tidy: Callable[[str], str] = safe_name, taken: Iterable[str] = ()
) -> dict[str, str]:
    """A folder for each name that is safe, and distinct even where case is ignored."""
    folders, used = {}, set(map(_key, taken))
    for name in dict.fromkeys(names):
        folder = DEVICE.sub(r"\1_", tidy(name) or "category")
        choices = (folder if n == 1 else f"{folder}_{n}" for n in count(1))
        folders[name] = next(one for one in choices if _key(one) not in used)
        used.add(_key(folders[name]))
    return folders


def _key(name: str) -> str:
    """Windows compares names in upper case, and macOS with their accents apart."""
    return unicodedata.normalize("NFD", name.upper().casefold())


def zipped(files: Iterable[tuple[str, bytes | Iterator[bytes]]]) -> Iterator[bytes]:
    """Each path and its content is asked for only when its turn comes."""
    from zipstream import ZipStream

    archive = ZipStream()
    for path, content in files:
        archive.add(content, path)
        yield from archive.all_files()
    yield from archive.footer()
