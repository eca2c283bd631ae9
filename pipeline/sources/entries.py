"""What every source yields: entries, each saying where a photo's bytes are and who made it."""

import re
from collections.abc import Sequence
from posixpath import splitext
from typing import NamedTuple

from pipeline.errors import UserError
from pipeline.vision.decode import BadPhoto

MAX_ENTRIES = 1_000_000
MAX_FILE_BYTES = 1_000_000_000
CLUTTER = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "@eadir", "icon\r"}
CLUTTER |= {"$recycle.bin", "system volume information", "lost+found"}  # at the top of a drive

ON_DISK, STORED, ON_WEB, NOWHERE = "disk", "stored", "web", "nowhere"
# Of an entry, an arrival, a photo and a study's item.
CREDIT_COLUMNS = ("url", "page", "author", "licence", "licence_url", "attribution")


class Place(NamedTuple):
    """A quoted path, a span of a stored file, a URL or, for `NOWHERE`, the reason there is none."""

    kind: str
    name: str
    start: int = 0
    size: int = 0


class Entry(NamedTuple):
    category: str
    source: str
    place: Place
    url: str = ""
    page: str = ""
    author: str = ""
    licence: str = ""
    # Width over height of the photo inside, if the file may have been padded to a square.
    aspect: float = 0
    # New fields go last, since unfinished imports hold entries as lists.
    licence_url: str = ""
    attribution: str = ""


Tree = dict[str, Place]


def tree_of(files: Sequence[tuple[str, Place]]) -> Tree:
    """Keeps every file. One whose name is taken gets a number, as in “a (2).jpg”."""
    given = {name for name, _ in files}
    tree: Tree = {}
    numbers: dict[str, int] = {}
    for name, place in files:
        free = name
        if name in tree:
            stem, suffix = splitext(name)
            while free in given:
                numbers[name] = numbers.get(name, 1) + 1
                free = f"{stem} ({numbers[name]}){suffix}"
        tree[free] = place
    return tree


def is_clutter(name: str) -> bool:
    """Whether a path is something that an operating system left among the photos."""
    return any(part.startswith(".") or part.lower() in CLUTTER for part in name.split("/"))


def inner_path(name: str) -> str | None:
    """A relative path in its plain form, or None if it leaves the folder it starts in."""
    name = name.replace("\\", "/")
    if re.match(r"/|[A-Za-z]:/", name):
        return None
    parts: list[str] = []
    for part in name.split("/"):
        if part == "..":
            if not parts:
                return None
            parts.pop()
        elif part not in ("", "."):
            parts.append(part)
    return "/".join(parts)


def web_address(text: str) -> str:
    """The text if it is safe to link to, or ""."""
    return text if text[:8].lower().startswith(("http://", "https://")) else ""


def check_count(count: int, source: str) -> None:
    if count > MAX_ENTRIES:
        raise UserError(f"{source} has more than {MAX_ENTRIES:,} entries; add it in parts.")


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise BadPhoto(f"It is larger than {MAX_FILE_BYTES // 10**6:,} MB; save a smaller copy.")
