"""Names and paths that users give, and when two of them are the same."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import count

from pipeline.errors import UserError

ALL_CATEGORIES = "(all)"
LONGEST_CATEGORY = 200
INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))  # as pasting brings
ACCENTS = re.compile("[\u0300-\u036f]")
UNSTORABLE = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")


def storable(text: str) -> str:
    """Text that any database accepts: no NUL, and undecodable bytes spelled out."""
    if text.isprintable():
        return text
    data = UNSTORABLE.sub("", text).encode(errors="surrogateescape")
    return data.decode(errors="backslashreplace")


def plain_name(text: str) -> str:
    """One form for names that look alike: accents composed, and spaces single and ordinary."""
    return " ".join(unicodedata.normalize("NFC", storable(text)).translate(INVISIBLE).split())


def name_key(name: str) -> str:
    """Equal for two names that differ only in letter case, spacing or how accents are encoded."""
    return plain_name(name).casefold()


def search_key(text: str) -> str:
    """For finding what was typed in haste: beyond `name_key`, accents do not count at all."""
    return name_key(ACCENTS.sub("", unicodedata.normalize("NFKD", name_key(text))))


def sort_key(name: str) -> bytes:
    """Alphabetical, whatever the case or accents. Bytes sort alike in every database and locale."""
    return f"{search_key(name)}\0{storable(name)}".encode()


def path_key(path: str) -> str:
    """Equal for the spellings of one path that different systems and tools give.

    Beyond `name_key`, either slash divides folders, “./” and a slash at either end are dropped,
    and variants of a character, such as a full-width digit, are that character.
    """
    plain = name_key(unicodedata.normalize("NFKC", path)).replace("\\", "/")
    return posixpath.normpath(plain).lstrip("/")


class Spellings:
    """Gives one spelling to all names that have the same key.

    Where letter case tells names apart, as in raters' ids, pass `key=plain_name`. For paths,
    pass `key=path_key`.
    """

    def __init__(self, known: Iterable[str] = (), key: Callable[[str], str] = name_key) -> None:
        self._key = key
        self._as_typed = {name: name for name in known}
        self._by_key = {key(name): name for name in self._as_typed}

    def find(self, name: str) -> str | None:
        """The known name that is spelled exactly so, or else one with the same key."""
        if name in self._as_typed:
            return self._as_typed[name]
        return self._by_key.get(self._key(name))

    def add(self, name: str) -> None:
        """Make this the spelling of its key."""
        self._as_typed[name] = self._by_key[self._key(name)] = name

    def adopt(self, name: str) -> str:
        """What `find` gives. A name that it does not find becomes known, as it is spelled here."""
        if name not in self._as_typed:
            self._as_typed[name] = self._by_key.setdefault(self._key(name), name)
        return self._as_typed[name]


def category_name(text: str) -> str:
    name = plain_name(text)
    if not name or len(name) > LONGEST_CATEGORY or name == ALL_CATEGORIES:
        raise UserError(
            f"“{name[:40]}” cannot name a category; "
            f"use 1 to {LONGEST_CATEGORY} characters, other than “{ALL_CATEGORIES}”."
        )
    return name


def unused_name(name: str, used: set[str]) -> str:
    """The name or, if it is taken, the name with a number. It joins those that are used."""
    if name in used:
        name = next(other for n in count(2) if (other := f"{name} ({n})") not in used)
    used.add(name)
    return name


def tidied_text(text: str) -> str:
    """Without its outer spaces and a browser's line endings."""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()
