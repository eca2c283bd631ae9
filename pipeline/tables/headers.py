"""Finding a sheet's header, and the wanted columns in it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from pipeline.tables.sheets import Sheet, UnclosedQuote

HEADER_WITHIN = 50

Required = Sequence[str | tuple[str, ...]]  # any one column of a tuple will do
Headings = Mapping[str, Sequence[str]]


class Header(NamedTuple):
    sheet: Sheet  # whose records go on from the row below
    line: int
    cells: list[str]
    places: dict[str, list[int]]  # of each wanted column: more than one where headings compete
    missing: list[str]


class Wanted:
    """The columns that a caller wants, and the headings that may stand for them."""

    def __init__(
        self, required: Required, optional: Sequence[str], aliases: Headings, fallbacks: Headings
    ) -> None:
        self.required = [(each,) if isinstance(each, str) else each for each in required]
        # By plain heading: each column that it may be, with 0 for the strongest claim.
        self.claims: dict[str, list[tuple[str, int]]] = {}
        for column in dict.fromkeys([*(c for group in self.required for c in group), *optional]):
            ranked = ([column], aliases.get(column, ()), fallbacks.get(column, ()))
            for rank, headings in enumerate(ranked):
                for heading in set(map(plain, headings)):
                    self.claims.setdefault(heading, []).append((column, rank))

    def header_of(self, readings: Iterable[Sheet]) -> Header | None:
        """The row that fits best, over the ways to read one sheet."""
        best, best_fit = None, (0, 0, 0)
        for sheet in readings:
            with suppress(UnclosedQuote):  # a wrong delimiter can make quotes look unclosed
                for line, cells in islice(sheet.records, HEADER_WITHIN):
                    if not (places := self._places(cells)):
                        continue
                    missing = self.missing(places)
                    fit = (len(self.required) - len(missing), len(places), len(cells))
                    if fit > best_fit:
                        best, best_fit = Header(sheet, line, cells, places, missing), fit
                    if not missing:
                        break
        return best

    def missing(self, found: Mapping[str, object]) -> list[str]:
        return [" or ".join(group) for group in self.required if found.keys().isdisjoint(group)]

    def outranked(self, header: Header) -> list[tuple[str, str]]:
        """The aliases that gave way to a column's own name, each with that column."""
        used = {place for places in header.places.values() for place in places}
        return [
            (cell.strip(), column)
            for place, cell in enumerate(header.cells)
            for column, rank in self.claims.get(plain(cell), ())
            if rank == 1 and place not in used
        ]

    def _places(self, cells: list[str]) -> dict[str, list[int]]:
        found: dict[str, dict[int, list[int]]] = {}
        for place, cell in enumerate(cells):
            for column, rank in self.claims.get(plain(cell), ()):
                found.setdefault(column, {}).setdefault(rank, []).append(place)
        return {column: by_rank[min(by_rank)] for column, by_rank in found.items()}


def plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())
