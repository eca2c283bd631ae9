"""Tables as CSV, JSON and an Excel workbook, a piece at a time."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from evaluation.results.loading import Results
from evaluation.results.outputs import Table
from pipeline.bulk import batched
from pipeline.spreadsheets import csv_text

SHEET_ROWS = 2**20 - 1  # Excel's limit, less the header


def as_csv(table: Table, results: Results) -> Iterator[str]:
    return csv_text(list(table.columns), table.rows(results))


def as_json(table: Table, results: Results) -> Iterator[str]:
    yield "["
    for number, rows in enumerate(batched(records(table, results), 2000)):
        yield ",\n" * bool(number) + json.dumps(rows, ensure_ascii=False)[1:-1]
    yield "]\n"


def as_workbook(tables: Sequence[Table], results: Results) -> Iterator[bytes]:
    """A sheet for each table, in which text is never a formula.

    A table that is too long for Excel continues on "votes 2".
    """
    from rustpy_xlsxwriter import FastExcel

    with TemporaryDirectory() as scratch:
        book = FastExcel(path := Path(scratch, "book.xlsx")).format(bold_headers=True).freeze(row=1)
        for table in tables:
            length = sum(1 for _ in table.rows(results))  # sheets are named before any is written
            rows = records(table, results) if length else iter([dict.fromkeys(table.columns)])
            for number in range(1, ceil(max(length, 1) / SHEET_ROWS) + 1):
                name = table.name if number == 1 else f"{table.name} {number}"
                book.sheet(name, islice(rows, SHEET_ROWS), column_width=16)
        book.save()
        with path.open("rb") as file:
            yield from iter(lambda: file.read(2**16), b"")


def records(table: Table, results: Results) -> Iterator[dict[str, Any]]:
    return (dict(zip(table.columns, row, strict=True)) for row in table.rows(results))
