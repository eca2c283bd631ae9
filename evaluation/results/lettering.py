"""Measuring and cutting text of any script, without parting a letter from its marks."""

import textwrap
import unicodedata
from collections.abc import Callable, Iterable

Measure = Callable[[str], float]

JOINER, VIRAMA = "\u200d", 9  # each binds the next letter; the second is a combining class
RIGHT_TO_LEFT_ISOLATE, FIRST_STRONG_ISOLATE, END_OF_ISOLATE = "\u2067", "\u2068", "\u2069"


def is_invisible(character: str) -> bool:
    """Joiners, marks of direction and the like, which need no font."""
    return unicodedata.category(character) in ("Cf", "Cc") or "\ufe00" <= character <= "\ufe0f"


def columns(text: str) -> int:
    """Its width in Latin letters."""
    return sum(
        2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in text
        if unicodedata.category(character) not in ("Mn", "Cf")
    )


def letters(text: str) -> list[str]:
    found: list[str] = []
    for before, character in zip(" " + text, text, strict=False):
        is_mark = unicodedata.category(character).startswith("M") or is_invisible(character)
        is_bound = before == JOINER or unicodedata.combining(before) == VIRAMA
        if found and (is_mark or (is_bound and character != " ")):
            found[-1] += character
        else:
            found.append(character)
    return found


def start(text: str, room: float, measure: Measure = columns) -> str:
    """As much as fits, and at least one letter."""
    return "".join(_fitting(letters(text), room, measure))


def end(text: str, room: float) -> str:
    return "".join(reversed(_fitting(reversed(letters(text)), room, columns)))


def _fitting(letters: Iterable[str], room: float, measure: Measure) -> list[str]:
    taken: list[str] = []
    for letter in letters:
        room -= measure(letter)
        if taken and room < 0:
            break
        taken.append(letter)
    return taken


def wrap(text: str, room: float, measure: Measure = columns) -> list[str]:
    lines, rest = [], text.strip()
    while rest:
        fitting = len(start(rest, room, measure))
        lines.append(textwrap.wrap(rest, fitting, expand_tabs=False)[0])
        rest = rest[len(lines[-1]) :].lstrip()
    return lines


def isolated(name: str) -> str:
    """Keep a name that runs from right to left from turning its neighbours round too.

    Otherwise "A − B" would be shown as "B − A".
    """
    directions = [unicodedata.bidirectional(character) for character in name]
    strong = [direction for direction in directions if direction in ("L", "R", "AL")]
    if set(strong) <= {"L"}:
        return name
    opening = FIRST_STRONG_ISOLATE if strong[0] == "L" else RIGHT_TO_LEFT_ISOLATE
    return "\n".join(f"{opening}{line}{END_OF_ISOLATE}" for line in name.split("\n"))
