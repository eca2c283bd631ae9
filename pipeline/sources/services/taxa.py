"""Which of iNaturalist's taxa some words mean."""

import re
from typing import Any

from pipeline.names import name_key

Taxon = dict[str, Any]

OTHERS_NAMED = 4


def best_first(taxa: list[Taxon], words: str) -> list[Taxon]:
    """For “fox”: Foxes, Red Fox, Fox Squirrel, Foxgloves. Of equals, the most observed."""
    noun = _singular_or_plural(words)

    def distance(taxon: Taxon) -> int:
        common, matched = _name(taxon, "preferred_common_name"), _name(taxon, "matched_term")
        if _name(taxon, "name") == name_key(words) or re.fullmatch(noun, common):
            return 0
        if re.fullmatch(noun, matched):
            return 1
        if re.search(rf"\b{noun}$", common):
            return 2
        return 3 if re.search(rf"\b{noun}\b", f"{common} / {matched}") else 4

    active = (taxon for taxon in taxa if taxon.get("is_active", True))
    return sorted(active, key=lambda t: (distance(t), -int(t.get("observations_count") or 0)))


def is_called(taxon: Taxon, words: str) -> bool:
    """Whether the words are all of one of its names. `matched_term` may be in any language."""
    noun = _singular_or_plural(words)
    names = ("name", "preferred_common_name", "matched_term")
    return any(re.fullmatch(noun, _name(taxon, field)) for field in names)


def note(matches: list[Taxon], words: str) -> str:
    """Name the first match as chosen, and say how to get another."""
    chosen, *others = map(_title, matches[: 1 + OTHERS_NAMED])
    such_as = f": {'; '.join(others)}" if others else ""
    return (
        f"On iNaturalist, “{words}” was taken to mean {chosen}. "
        f"For another, search for its scientific name or its number{such_as}."
    )


def _title(taxon: Taxon) -> str:
    scientific = " ".join(filter(None, [taxon.get("rank"), taxon.get("name")]))
    details = ", ".join(filter(None, [scientific, f"number {taxon['id']}"]))
    return f"{taxon.get('preferred_common_name') or taxon.get('name')} ({details})"


def _name(taxon: Taxon, field: str) -> str:
    return name_key(taxon.get(field) or "")


def _singular_or_plural(words: str) -> str:
    """A pattern. Groups have plural names, such as “Oaks”, “Foxes” and “Butterflies”."""
    key = name_key(words)
    return f"(?:{re.escape(key)}(?:e?s)?|{re.escape(re.sub('y$', 'ies', key))})"
