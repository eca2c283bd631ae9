"""The categories that somebody asks to have made from searches."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from pipeline.errors import UserError
from pipeline.names import name_key, plain_name
from pipeline.search.words import clean_words

MOST_CATEGORIES = 1000


class Wanted(NamedTuple):
    """A category to make: the images that a person ticked, then the likely matches not judged."""

    name: str
    words: str
    most: int | None = None  # of those likely matches
    ticked: Sequence[int] = ()
    judged: Sequence[int] = ()

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"ticked": list(self.ticked), "judged": list(self.judged)}


def one_for_each(lines: Iterable[str], most: int | None = None) -> list[Wanted]:
    """Each line is both the words and the name. Blank and repeated ones are passed over."""
    names: dict[str, str] = {}
    for line in filter(plain_name, lines):
        names.setdefault(name_key(line), clean_words(line))
    if not 0 < len(names) <= MOST_CATEGORIES:
        raise UserError(f"Give 1 to {MOST_CATEGORIES:,} names, a line each.")
    return [Wanted(name, name, most) for name in names.values()]
