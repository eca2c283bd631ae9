"""Numbers and lists as they are written in a sentence."""

from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")

MOST_NAMED = 20


def shortened(words: str, longest: int = 60) -> str:
    return words if len(words) <= longest else f"{words[: longest - 1]}…"


def quoted(words: str, longest: int = 80) -> str:
    return f"“{shortened(words, longest)}”"


def counted(count: int, noun: str, endings: str = "s") -> str:
    """`endings` is the plural's or, as in "y,ies", the singular's and the plural's."""
    singular, _, plural = endings.rpartition(",")
    return f"{count:,} {noun}{singular if count == 1 else plural}"


def listed(names: Sequence[T], most: int = MOST_NAMED, name: Callable[[T], str] = str) -> str:
    shown = list(map(name, names[:most]))
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return " and ".join([", ".join(shown[:-1]), shown[-1]] if shown[1:] else shown)
