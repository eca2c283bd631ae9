"""Numbers and lists as they are written in a sentence."""

from collections.abc import Sequence

MOST_NAMED = 20


def quoted(words: str, longest: int = 80) -> str:
    return f"“{words if len(words) <= longest else words[: longest - 1] + '…'}”"


def counted(count: int, noun: str, endings: str = "s") -> str:
    """`endings` is the plural's or, as in "y,ies", the singular's and the plural's."""
    singular, _, plural = endings.rpartition(",")
    return f"{count:,} {noun}{singular if count == 1 else plural}"


def listed(names: Sequence[object]) -> str:
    shown = [str(name) for name in names[:MOST_NAMED]]
    if len(names) > MOST_NAMED:
        shown.append(f"{len(names) - MOST_NAMED:,} more")
    return " and ".join([", ".join(shown[:-1]), shown[-1]] if shown[1:] else shown)
