"""When the ids that different models' files and a table give are one prompt's."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache

from pipeline.names import ALL_CATEGORIES, LONGEST_CATEGORY, path_key, plain_name, unused_name
from pipeline.sources.files.folders import PHOTO_NAME
from pipeline.wording import shortened

PADDING = re.compile(r"(?<![\d.])0+(?=\d)|(?<=\d)\.0$")  # 007 and 7.0, as spreadsheets change 7


@lru_cache(maxsize=2**17)  # every model repeats the same ids
def loose_id(name: str) -> str:
    return PADDING.sub("", PHOTO_NAME.sub("", path_key(name)))


# Each joins all that the next one does.
KEYS: tuple[Callable[[str], str], ...] = (loose_id, path_key, plain_name)


def match_ids(sources: Iterable[Collection[str]]) -> dict[str, str]:
    """For each id, the spelling of its prompt in the earliest source that has it.

    Ids that differ in padding, letter case or Unicode form are one, unless some source has both.
    """
    sources = list(sources)
    left = dict.fromkeys(name for source in sources for name in source)
    spellings: dict[str, str] = {}
    for key in KEYS:
        keys = {name: key(name) for name in left}
        ambiguous = set()
        for source in sources:
            seen: dict[str, str] = {}
            for name in filter(keys.__contains__, source):
                if seen.setdefault(keys[name], name) != name:
                    ambiguous.add(keys[name])
        first: dict[str, str] = {}
        for name in keys:
            if keys[name] not in ambiguous:
                spellings[name] = first.setdefault(keys[name], name)
                del left[name]
    return spellings | {name: name for name in left}


def prompt_name(text: str, used: set[str]) -> str:
    """An id, or a whole prompt, as a name that a study can store. It joins those that are used."""
    name = plain_name(text) or "unnamed"
    if len(name) > LONGEST_CATEGORY or name in used:
        name = shortened(name, LONGEST_CATEGORY - 10)  # leaves room for a number
    used.add(ALL_CATEGORIES)
    return unused_name(name, used)
