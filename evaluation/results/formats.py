"""Tables as CSV, JSON and an Excel workbook, a piece at a time."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, count, islice
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from evaluation.results.loading import Results
from evaluation.results.outputs import ROW_COST, SHEET_ROW_COST, Table
from pipeline.storage.bulk import batched
from pipeline.tables.write import csv_text

SHEET_ROWS = 2**20 - 1  # Excel's limit, less the header
COUNTED = "counted"  # a last column, only in tables that count excluded raters too


def columns_of(table: Table, results: Results) -> list[str]:
    return [*table.columns, COUNTED] if results.everyone else list(table.columns)


def rows_of(table: Table, results: Results, cost: float) -> Iterator[Sequence[Any]]:
    """A table's rows, counted as written at this cost each."""
    for rows in batched(table.rows(results), 2000):
        yield from ([*row, "everyone"] for row in rows) if results.everyone else rows
        results.on_written(cost * len(rows))


def as_csv(table: Table, results: Results) -> Iterator[str]:
    return csv_text(columns_of(table, results), rows_of(table, results, ROW_COST))


def as_json(table: Table, results: Results) -> Iterator[str]:
    columns = columns_of(table, results)
    yield "["
    for number, rows in enumerate(batched(rows_of(table, results, ROW_COST), 2000)):
        records = [dict(zip(columns, row, strict=True)) for row in rows]
        if number:
            yield ",\n"
        yield json.dumps(records, ensure_ascii=False)[1:-1]
    yield "]\n"


def as_workbook(tables: Sequence[Table], results: Results) -> Iterator[bytes]:
    """A sheet for each table. One that is too long for Excel continues on "votes 2"."""
    from xlsxwriter import Workbook

    with TemporaryDirectory() as scratch, TemporaryFile() as file:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        with Workbook(file, options) as book:
            for table in tables:
                rows = rows_of(table, results, SHEET_ROW_COST)
                for number in count(1):
                    name = table.name if number == 1 else f"{table.name} {number}"
                    _add_sheet(book, name, columns_of(table, results), islice(rows, SHEET_ROWS))
                    if (following := next(rows, None)) is None:
                        break
                    rows = chain([following], rows)
        file.seek(0)
        yield from iter(lambda: file.read(2**16), b"")


def _add_sheet(book: Any, name: str, header: list[str], rows: Iterator[Sequence[Any]]) -> None:
    sheet = book.add_worksheet(name)
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(header) - 1, 16)
    sheet.write_row(0, 0, header, book.add_format({"bold": True}))
    for row, cells in enumerate(rows, 1):
        for column, cell in enumerate(cells):
            if isinstance(cell, str):  # `write` would make formulas and links of some text
                sheet.write_string(row, column, cell)
            elif cell is not None:
                sheet.write_number(row, column, cell)
