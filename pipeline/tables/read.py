"""The one reader for tables that users bring: it finds the header and types the cells."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

from pipeline.errors import UserError
from pipeline.reporting import Report
from pipeline.tables.records import Records, UnclosedQuote, at_line, readings

HEADER_WITHIN = 50
ROWS_A_REPORT = 1000
FLAGS = {
    **dict.fromkeys(("1", "true", "t", "yes", "y", "wahr", "vrai"), True),
    **dict.fromkeys(("0", "false", "f", "no", "n", "falsch", "faux"), False),
}
FORMULA_GUARD = re.compile(r"'+[=+\-@\t\r]")
MAYBE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


class MissingColumn(UserError):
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
            text = self.cells[self.table.columns[column]].replace("\0", "").strip()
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
        if (flag := FLAGS.get(self.text(column).lower())) is not None:
            return flag
        with suppress(UserError):
            if (number := self.number(column)) in (0, 1):
                return bool(number)
        raise self._unreadable(column, "write 1 or 0, yes or no, or true or false")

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

    def rank(self) -> float:
        """The optional rank, which ties may make fractional. Rows without one come last."""
        if not self.get("rank"):
            return math.inf
        self._refuse_thousands("rank")
        return self.number("rank")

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
    lines: int  # roughly, for showing progress

    def __iter__(self) -> Iterator[Row]:
        width = len(self.header)
        for line, cells in self.records:
            if len(cells) > width and "".join(cells[width:]).strip():
                raise self.error(
                    line, f"it has more cells than the header; quote text with “{self.delimiter}”"
                )
            # Files joined end to end repeat their header.
            if "".join(cells).replace("\0", "").strip() and cells != self.header:
                yield Row(self, line, cells)

    def reporting(self, report: Report) -> Iterator[Row]:
        """The rows, with a call of `report(line, lines)` now and then."""
        for count, row in enumerate(self):
            if count % ROWS_A_REPORT == 0:
                report(row.line, self.lines)
            yield row

    def error(self, line: int, cause: str) -> UserError:
        return UserError(at_line(self.name, line, cause))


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
    best, best_fit, best_line = None, (0, 0, 0), 0
    for delimiter, records, lines in readings(file, name):
        for line, cells in _opening(records):
            columns = _match(cells, headings)
            found = sum(column in columns for column in required)
            if (fit := (found, len(columns), len(cells))) > best_fit and columns:
                best, best_fit = Table(name, delimiter, cells, columns, records, lines), fit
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
