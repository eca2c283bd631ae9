"""Tables as CSV, JSON and an Excel workbook, a piece at a time."""

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from math import ceil
from typing import Any

from evaluation.results.loading import Results
from evaluation.results.outputs import ROW_COST, SHEET_ROW_COST, Table
from pipeline.storage.bulk import batched
from pipeline.tables.cells import encoded_rows
from pipeline.tables.write import csv_text
from pipeline.tables.xlsx import Sheet, workbook

ROWS_AT_ONCE = 2000
SHEET_ROWS = 2**20 - 1  # Excel's limit, less the header
COUNTED = "counted"  # a last column, only in tables that count excluded raters too


def columns_of(table: Table, results: Results) -> list[str]:
    return [*table.columns, COUNTED] if results.everyone else list(table.columns)


def rows_of(table: Table, results: Results, cost: float) -> Iterator[Sequence[Any]]:
    """A table's rows, counted as written at this cost each."""

    def batches() -> Iterator[list[Sequence[Any]]]:
        for rows in batched(table.rows(results), ROWS_AT_ONCE):
            yield [[*row, "everyone"] for row in rows] if results.everyone else rows
            results.on_written(cost * len(rows))

    return chain.from_iterable(batches())


def as_csv(table: Table, results: Results) -> Iterator[str]:
    return csv_text(columns_of(table, results), rows_of(table, results, ROW_COST))


def as_json(table: Table, results: Results) -> Iterator[str]:
    encode = json.JSONEncoder(ensure_ascii=False).encode

    def member(name: str) -> Callable[[Any], str]:
        key = encode(name)
        return lambda cell: f"{key}: {encode(cell)}"

    members = list(map(member, columns_of(table, results)))
    yield "["
    for number, rows in enumerate(batched(rows_of(table, results, ROW_COST), ROWS_AT_ONCE)):
        records = "}, {".join(map(", ".join, encoded_rows(rows, members)))
        yield (",\n{" if number else "{") + records + "}"
    yield "]\n"


def as_workbook(tables: Sequence[Table], results: Results) -> Iterator[bytes]:
    return workbook(sheet for table in tables for sheet in _sheets(table, results))


def _sheets(table: Table, results: Results) -> Iterator[Sheet]:
    """A table that is too long for Excel continues on "votes 2"."""
    count = sum(map(len, batched(table.rows(results), ROWS_AT_ONCE)))
    rows, last = rows_of(table, results, SHEET_ROW_COST), max(1, ceil(count / SHEET_ROWS))
    for number in range(1, last + 1):
        name = table.name if number == 1 else f"{table.name} {number}"
        some = rows if number == last else islice(rows, SHEET_ROWS)
        yield Sheet(name, columns_of(table, results), some)
