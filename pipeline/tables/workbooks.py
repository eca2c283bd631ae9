"""The sheets of an Excel workbook, as a person sees them.

openpyxl's rows cannot tell a formula without a value from an empty cell, and know of merged cells
only if the whole workbook is in memory. So this uses the parser below them.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from string import digits
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from openpyxl import load_workbook
from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries
from openpyxl.worksheet._reader import (
    CELL_TAG,
    FORMULA_TAG,
    INLINE_STRING,
    ROW_TAG,
    VALUE_TAG,
    WorkSheetParser,
)
from openpyxl.xml.constants import SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from pipeline.tables.sheets import MAX_BYTES, NotATable, NoValue, Records, Sheet

TEXT_TAG = f"{{{SHEET_MAIN_NS}}}t"
PIECE_BYTES, LONGEST_TAG = 2**20, 200
MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)["']""")
# XlsxWriter, and so pandas, stores 0 for every formula and asks Excel to work them out.
TO_BE_CALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"')
CALCULATED = re.compile(rb'<c r="([A-Z]+)[^>]*><f[^<]*</f><v>(?!0</v>)[^<]+</v>')
UNCALCULATED = "a formula with no stored value; open the workbook in Excel and save it again"


class Merged(NamedTuple):
    """A range of cells, counted from 1, with both ends."""

    left: int
    top: int
    right: int
    bottom: int


class Parser(WorkSheetParser):
    # Unless it is None, a formula's 0 is a placeholder outside these columns, which have values.
    calculated: set[str] | None = None

    def records(self) -> Records:
        line = 0
        for _, element in iterparse(self.source):
            if element.tag == ROW_TAG:
                # Rows and cells need not say where they are, if they follow the one before.
                line = int(float(element.get("r", line + 1)))
                yield line, self._cells(element, line)
                element.clear()

    def _cells(self, row: Element, line: int) -> list[str]:
        cells: list[str] = []
        for cell in row.findall(CELL_TAG):
            letters = cell.get("r", "").rstrip(digits)
            column = column_index_from_string(letters) if letters else len(cells) + 1
            cells += [""] * (column - len(cells))
            if cause := self._fault(cell, letters):
                cells[column - 1] = NoValue(f"{get_column_letter(column)}{line}", cause)
            else:
                cells[column - 1] = self._text(cell)
        return cells

    def _text(self, cell: Element) -> str:
        # Most cells are plain text or whole numbers, for which `parse_cell` is slow.
        kind, stored = cell.get("t", "n"), cell.findtext(VALUE_TAG, "")
        if kind == "s" and stored:
            return self.shared_strings[int(stored)]
        if kind == "n" and stored.isdecimal() and int(cell.get("s") or 0) not in self.date_formats:
            return stored
        if (inline := cell.find(INLINE_STRING)) is not None and (text := inline.findtext(TEXT_TAG)):
            return text
        value = self.parse_cell(cell)["value"]
        return "" if value is None else str(value)

    def _fault(self, cell: Element, column: str) -> str:
        if cell.get("t") == "e" and (error := cell.findtext(VALUE_TAG)):
            return f"the error {error}; correct its formula"
        if cell.find(FORMULA_TAG) is None or cell.get("t") == "inlineStr":
            return ""
        stored = cell.findtext(VALUE_TAG)
        if stored == "" and cell.get("t") == "str":  # the formula came to empty text
            return ""
        doubtful = self.calculated is not None and column not in self.calculated
        return UNCALCULATED if not stored or (stored == "0" and doubtful) else ""


def sheets_of(data: bytes, name: str) -> list[Sheet]:
    unreadable = f"Cannot read {name} as a workbook; save it as CSV or .xlsx."

    def records(sheet: Any) -> Records:
        try:
            yield from _records(sheet, to_be_calculated)
        except MemoryError:
            raise
        except Exception as error:  # A damaged sheet fails in the zip, XML or cell parser.
            raise NotATable(unreadable) from error

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(part.file_size for part in archive.filelist) > MAX_BYTES:
            raise NotATable(unreadable)
        sheets = load_workbook(io.BytesIO(data), read_only=True).worksheets
        settings = (archive.read(n) for n in archive.namelist() if n.endswith("workbook.xml"))
        to_be_calculated = any(map(TO_BE_CALCULATED.search, settings))
    except MemoryError:
        raise
    except Exception as error:
        raise NotATable(unreadable) from error
    return [
        Sheet(records(each), each.max_row or 0, each.title, hidden=each.sheet_state != "visible")
        for each in sheets
    ]


def _records(sheet: Any, to_be_calculated: bool) -> Records:
    # Merged cells are listed after the rows, and a search finds them far sooner than a parser.
    ranges, calculated = set[bytes](), set[str]()
    for piece in _pieces(sheet):
        ranges.update(MERGED.findall(piece))
        if to_be_calculated and b"</f>" in piece:
            calculated.update(column.decode() for column in CALCULATED.findall(piece))
    book = sheet.parent
    with sheet._get_source() as source:
        parser = Parser(
            source,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )
        parser.calculated = calculated if to_be_calculated else None
        merged = [Merged(*range_boundaries(each.decode())) for each in ranges]
        yield from _filled(parser.records(), merged) if merged else parser.records()


def _pieces(sheet: Any) -> Iterator[bytes]:
    """A sheet's XML. The pieces overlap, so that every tag is whole in one."""
    piece = b""
    with sheet._get_source() as source:
        while more := source.read(PIECE_BYTES):
            yield (piece := piece[-LONGEST_TAG:] + more)


def _filled(rows: Records, merged: list[Merged]) -> Records:
    """Every cell of a merged range takes the value of its first, in rows that hold anything."""
    below = sorted(merged, key=lambda each: each.top, reverse=True)
    current: list[tuple[Merged, str]] = []
    width = 0
    for line, cells in rows:
        width = max(width, len(cells))
        cells += [""] * (width - len(cells))
        current = [(each, value) for each, value in current if each.bottom >= line]
        while below and below[-1].top <= line:
            each = below.pop()
            if each.top == line and each.left <= width:
                current.append((each, cells[each.left - 1]))
        if any(cells):
            for each, value in current:
                for column in range(each.left - 1, min(each.right, width)):
                    cells[column] = value
        yield line, cells
