"""Writing CSV in which users' text stays text."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from typing import Any

from pipeline.storage.bulk import batched

FORMULA = re.compile(r"'*[=+\-@\t\r]")


def as_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run. The table reader removes it."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    """Yield a table as CSV, a few thousand rows at a time."""

    def lines(rows: Iterable[Sequence[Any]]) -> str:
        text = StringIO()
        # With this terminator the writer quotes both kinds of line break inside a cell.
        csv.writer(text, lineterminator="\r\n").writerows(map(as_text, row) for row in rows)
        return text.getvalue()

    yield lines([columns])
    yield from map(lines, batched(rows, 2000))
