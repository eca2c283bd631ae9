"""A table's file as numbered lists of cells, from delimited text or an Excel workbook."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

from pipeline.errors import UserError

MAX_BYTES = 500_000_000
# Tab comes first so that a one-column table keeps the commas in its cells.
DELIMITERS = "\t,;|"
# Unicode, and what Excel saves in. Windows-1250 is left out: short Western tables pass for it.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "cp949", "gb18030", "big5"),
)

Records = Iterator[tuple[int, list[str]]]


class UnclosedQuote(UserError):
    pass


class Reading(NamedTuple):
    """One way to read a file: a sheet of a workbook, or text split at a delimiter."""

    delimiter: str
    records: Records
    lines: int  # roughly, for showing progress; 0 if a workbook does not say


def readings(file: IO[bytes] | Path, name: str) -> list[Reading]:
    data = _read(file, name)
    if data.startswith(b"PK\x03\x04"):
        return _sheets(data, name)
    import chardet

    detected = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)
    if not (encoding := detected["encoding"]):
        raise UserError(f"Cannot read {name} as a table; save it as CSV or .xlsx.")
    lines = data.count(b"\n") + 1
    return [Reading(each, _records(data, encoding, each, name), lines) for each in DELIMITERS]


def at_line(name: str, line: int, cause: str) -> str:
    return f"Line {line} of {name}: {cause.rstrip('.')}."


def _read(file: IO[bytes] | Path, name: str) -> bytes:
    try:
        if isinstance(file, Path):
            with file.open("rb") as opened:
                return _read(opened, name)
        if file.seek(0, io.SEEK_END) > MAX_BYTES:
            raise UserError(f"{name} is larger than {MAX_BYTES // 10**6} MB; split it.")
        file.seek(0)
        return file.read()
    except OSError as error:
        raise UserError(f"Cannot read {name} ({error.strerror}); check its path.") from error


def _records(data: bytes, encoding: str, delimiter: str, name: str) -> Records:
    text = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
    # The added blank line comes back as an empty record unless an open quote swallows it.
    reader = csv.reader(chain(text, ["\n"]), delimiter=delimiter, skipinitialspace=True)
    start, end = 0, 0
    cells: list[str] = []
    try:
        for cells in reader:
            start, end = end + 1, reader.line_num
            yield start, cells
    except UnicodeError as error:
        raise UserError(f"Cannot read the text of {name}; save it as UTF-8.") from error
    except csv.Error:
        start, cells = end + 1, [""]
    if cells:
        raise UnclosedQuote(at_line(name, start, "a quotation mark is never closed; close it"))


def _sheets(data: bytes, name: str) -> list[Reading]:
    from openpyxl import load_workbook

    unreadable = UserError(f"Cannot read {name} as a workbook; save it as CSV or .xlsx.")

    def records(rows: Iterable[tuple[object, ...]]) -> Records:
        try:
            for line, row in enumerate(rows, 1):
                yield line, ["" if cell is None else str(cell) for cell in row]
        except Exception as error:  # A damaged sheet fails in the zip, XML or cell parser.
            raise unreadable from error

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).filelist) > MAX_BYTES:
            raise unreadable
        sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
    except Exception as error:
        raise unreadable from error
    found = []
    for sheet in sheets:
        lines = sheet.max_row or 0
        sheet.reset_dimensions()  # Some writers state too small a size.
        found.append(Reading("", records(sheet.iter_rows(values_only=True)), lines))
    return found
