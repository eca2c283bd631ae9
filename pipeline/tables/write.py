"""Writing CSV in which users' text stays text."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from itertools import chain
from typing import Any

from pipeline.storage.bulk import batched

ROWS_AT_ONCE = 2000
FORMULA = re.compile(r"'*[=+\-@\t\r]")


def as_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run. The table reader removes it."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    """Yield a table as CSV that is safe to open in a spreadsheet."""
    return verbatim_csv(columns, chain.from_iterable(map(_defused, batched(rows, ROWS_AT_ONCE))))


def _defused(rows: list[Sequence[Any]]) -> Iterable[Iterable[Any]]:
    """Few batches have any such text, and looking at each distinct cell is much the quicker."""
    if all(as_text(cell) is cell for cell in set(chain.from_iterable(rows))):
        return rows
    return (map(as_text, row) for row in rows)


def verbatim_csv(columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    """Yield a table as CSV for programs, a few thousand rows at a time."""

    def lines(rows: Iterable[Iterable[Any]]) -> str:
        text = StringIO()
        # With this terminator the writer quotes both kinds of line break inside a cell.
        csv.writer(text, lineterminator="\r\n").writerows(rows)
        return text.getvalue()

    yield lines([columns])
    yield from map(lines, batched(rows, ROWS_AT_ONCE))


def csv_file(text: Iterable[str]) -> Iterator[bytes]:
    """CSV as it is saved or downloaded. Without a byte-order mark, Excel garbles UTF-8."""
    return codecs.iterencode(text, "utf-8-sig")
