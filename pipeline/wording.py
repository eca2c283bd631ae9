"""Numbers and lists as they are written in a sentence."""

from collections.abc import Sequence

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

MOST_NAMED = 20


def counted(count: int, noun: str, endings: str = "s") -> str:
    return f"{count:,} {noun}{pluralize(count, endings)}"


def listed(names: Sequence[object]) -> str:
    shown = [str(name) for name in names[:MOST_NAMED]]
    if len(names) > MOST_NAMED:
        shown.append(f"{len(names) - MOST_NAMED:,} more")
    return str(get_text_list(shown, "and"))
