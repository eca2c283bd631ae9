"""The one reader for tables that users bring: delimited text or an Excel workbook."""

import csv
import io
import math
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO

from pipeline.errors import UserError

MAX_BYTES = 500_000_000
HEADER_WITHIN = 50
# Tab comes first so that a one-column table keeps the commas in its cells.
DELIMITERS = "\t,;|"
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
FLAGS = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "t", "yes", "y", "wahr", "vrai"), True),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "f", "no", "n", "falsch", "faux"), False),
}
FORMULA_GUARD = re.compile(r"'+[=+\-@\t\r]")
MAYBE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")

Records = Iterator[tuple[int, list[str]]]


class MissingColumn(UserError):
    pass


class UnclosedQuote(UserError):
    pass


@dataclass(slots=True)
class Row:
    """One row of a table. Its accessors raise a UserError that names the line and the cause."""

    table: "Table"
    line: int
    cells: list[str]

    def get(self, column: str) -> str:
        """The cell's text, or "" if it is empty or the table lacks the column."""
        try:
            text = self.cells[self.table.columns[column]].strip()
        except LookupError:
            return ""
        return text[1:] if text[:1] == "'" and FORMULA_GUARD.match(text) else text

    def text(self, column: str, longest: int | None = None) -> str:
        text = self.get(column)
        if not text:
            raise self.error(f"{column} is empty; fill it in or remove the row")
        if longest and len(text) > longest:
            raise self.error(f"{column} is longer than {longest} characters; shorten it")
        return text

    def flag(self, column: str) -> bool:
        flag = FLAGS.get(self.text(column).lower())
        if flag is None:
            raise self._unreadable(column, "write 1 or 0, yes or no, or true or false")
        return flag

    def number(self, column: str) -> float:
        text = self.text(column).replace("−", "-")
        if "," in text and self.table.delimiter != ";":
            self._refuse_thousands(column)
        try:
            number = float(text.removesuffix("%").replace(",", "."))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise self._unreadable(column, "write a number")
        return number / 100 if text.endswith("%") else number

    def integer(self, column: str) -> int:
        text = self.text(column)
        if text.isdecimal() and len(text) < 19:
            return int(text)
        self._refuse_thousands(column)
        number = self.number(column)
        if not number.is_integer() or abs(number) >= 1e18:
            raise self._unreadable(column, "write a whole number")
        return int(number)

    def error(self, cause: str) -> UserError:
        """The error to raise when a caller finds this row wrong."""
        return self.table.error(self.line, cause)

    def _refuse_thousands(self, column: str) -> None:
        if MAYBE_THOUSANDS.fullmatch(self.get(column)):
            advice = "that may be thousands or decimals, so write it as 1234 or 1.2340"
            raise self._unreadable(column, advice)

    def _unreadable(self, column: str, advice: str) -> UserError:
        return self.error(f"{column} is “{self.get(column)[:40]}”; {advice}")


@dataclass
class Table:
    """The rows below a header, to be read once. `columns` holds the wanted columns it has."""

    name: str
    delimiter: str
    header: list[str]
    columns: dict[str, int]
    records: Records

    def __iter__(self) -> Iterator[Row]:
        width = len(self.header)
        for line, cells in self.records:
            if len(cells) > width and "".join(cells[width:]).strip():
                raise self.error(
                    line, f"it has more cells than the header; quote text with “{self.delimiter}”"
                )
            # Files joined end to end repeat their header.
            if "".join(cells).strip() and cells != self.header:
                yield Row(self, line, cells)

    def error(self, line: int, cause: str) -> UserError:
        return UserError(_at_line(self.name, line, cause))


def read_table(
    file: IO[bytes] | Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, Sequence[str]] | None = None,
    name: str = "",
) -> Table:
    """Find the header that names the `required` columns, and return the rows below it.

    `aliases` gives other headings for a column, as in {"rater": ["worker"]}. The column's own
    name wins over them, and an earlier alias over a later one. Errors call the file `name`.
    """
    name = name or Path(str(getattr(file, "name", None) or "the table")).name
    headings = {
        column: [_plain(heading) for heading in (column, *(aliases or {}).get(column, ()))]
        for column in (*required, *optional)
    }
    data = _read(file, name)
    best, best_fit, best_line = None, (0, 0, 0), 0
    for delimiter, records in _readings(data, name):
        for line, cells in _opening(records):
            columns = _match(cells, headings)
            found = sum(column in columns for column in required)
            if (fit := (found, len(columns), len(cells))) > best_fit and columns:
                best, best_fit = Table(name, delimiter, cells, columns, records), fit
                best_line = line
            if columns and found == len(required):
                break
    missing = [column for column in required if not best or column not in best.columns]
    if missing or not best:
        raise MissingColumn(
            f"There is no column {' or '.join(missing or optional)} in {name}; "
            f"give it a header row with {', '.join(required or optional)}."
        )
    plain = [_plain(cell) for cell in best.header]
    for column, index in best.columns.items():
        if plain.count(plain[index]) > 1:
            raise best.error(best_line, f"two columns are called {column}; remove one")
    return best


def _opening(records: Records) -> Records:
    """The rows that may be the header. A wrong delimiter can make quotes look unclosed."""
    with suppress(UnclosedQuote):
        yield from islice(records, HEADER_WITHIN)


def _at_line(name: str, line: int, cause: str) -> str:
    return f"Line {line} of {name}: {cause.rstrip('.')}."


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())


def _match(cells: list[str], headings: Mapping[str, list[str]]) -> dict[str, int]:
    plain = [_plain(cell) for cell in cells]
    return {
        column: plain.index(heading)
        for column, choices in headings.items()
        for heading in reversed(choices)
        if heading in plain
    }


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


def _readings(data: bytes, name: str) -> Iterable[tuple[str, Records]]:
    """Every way to read the file: once per sheet, or once per delimiter."""
    if data.startswith(b"PK\x03\x04"):
        return [("", records) for records in _sheets(data, name)]
    import chardet

    detected = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)
    if not (encoding := detected["encoding"]):
        raise UserError(f"Cannot read {name} as a table; save it as CSV or .xlsx.")
    return [(each, _records(data, encoding, each, name)) for each in DELIMITERS]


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
        raise UnclosedQuote(_at_line(name, start, "a quotation mark is never closed; close it"))


def _sheets(data: bytes, name: str) -> list[Records]:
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
    for sheet in sheets:
        sheet.reset_dimensions()  # Some writers state too small a size.
    return [records(sheet.iter_rows(values_only=True)) for sheet in sheets]
