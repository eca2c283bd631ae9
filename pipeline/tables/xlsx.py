"""Writing plain tables as an Excel workbook, in which users' text stays text."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from pipeline.storage.bulk import batched

LONGEST_CELL = 32_767  # Excel's limit
ROWS_AT_ONCE = 2000
SYSTEM_ERROR = re.compile(r"(?:os error|Os \{ code:) (\d+)")  # as Rust words one


class Sheet(NamedTuple):
    name: str
    header: Sequence[str]
    rows: Iterable[Sequence[Any]]  # of text, numbers and None


def workbook(sheets: Iterable[Sheet]) -> Iterator[bytes]:
    """A sheet's rows are asked for only when those of the one before have been written."""
    from rustpy_xlsxwriter import write_worksheets

    with TemporaryDirectory() as scratch:
        path = Path(scratch, "book.xlsx")
        with _raising_system_errors():
            write_worksheets(
                [(sheet.name, _records(sheet)) for sheet in sheets],
                str(path),
                bold_headers=True,
                freeze_panes={"general": {"row": 1}},
                column_width={"general": 16},
            )
        with path.open("rb") as file:
            yield from iter(partial(file.read, 2**20), b"")


def _records(sheet: Sheet) -> Iterator[dict[str, Any]]:
    """The first one's keys become the header, so a table with no rows needs a blank one."""
    rows = chain.from_iterable(map(_shortened, batched(sheet.rows, ROWS_AT_ONCE)))
    first = next(rows, [None] * len(sheet.header))
    yield from map(dict, map(zip, repeat(sheet.header), chain([first], rows)))


def _shortened(rows: list[Sequence[Any]]) -> Iterable[Sequence[Any]]:
    distinct = set(chain.from_iterable(rows))
    long = {cell for cell in distinct if isinstance(cell, str) and len(cell) > LONGEST_CELL}
    if not long:
        return rows
    return ([cell[:LONGEST_CELL] if cell in long else cell for cell in row] for row in rows)


@contextmanager
def _raising_system_errors() -> Iterator[None]:
    """The library reports a full disk by a panic, which is no `Exception`, or without its code."""
    try:
        yield
    except BaseException as error:
        if found := SYSTEM_ERROR.search(str(error)):
            raise OSError(code := int(found[1]), os.strerror(code)) from error
        raise
