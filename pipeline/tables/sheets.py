"""What the readers of text and of workbooks give: sheets of numbered lists of cells."""

from collections.abc import Iterator
from typing import NamedTuple, Self

from pipeline.errors import UserError

MAX_BYTES = 500_000_000

Records = Iterator[tuple[int, list[str]]]


class Sheet(NamedTuple):
    """A sheet of a workbook, or text as it splits at one delimiter."""

    records: Records
    lines: int  # roughly, for showing progress; 0 if a workbook does not say
    title: str = ""
    delimiter: str = ""
    hidden: bool = False


class NoValue(str):
    """A cell whose value the workbook does not have. It is empty, and knows why."""

    reference: str  # such as D2
    cause: str

    def __new__(cls, reference: str, cause: str) -> Self:
        value = super().__new__(cls)
        value.reference, value.cause = reference, cause
        return value


class NotATable(UserError):
    """The file is not the table that was looked for, so among other files it is a stray one."""


class UnclosedQuote(UserError):
    pass


def at_line(name: str, line: int, cause: str) -> str:
    return f"Line {line} of {name}: {cause.rstrip('.')}."
