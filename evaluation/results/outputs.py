"""The three things that a kind of study can offer for download."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from evaluation.results.loading import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Table:
    """Rows of str, int, float or None. They go out as CSV, as JSON and in the workbook."""

    name: str
    summary: str
    columns: dict[str, str]  # each name and its meaning, for the column dictionary
    rows: Callable[[Results], Iterable[Sequence[Any]]]
    in_workbook: bool = True

    formats = ("csv", "json")


@dataclass(frozen=True)
class Chart:
    """A drawing on an empty Matplotlib figure, which also sets the figure's size."""

    name: str
    summary: str
    draw: Callable[[Results, "Figure"], None]

    formats = ("svg", "pdf", "png")


@dataclass(frozen=True)
class File:
    """Anything else, written piece by piece."""

    name: str
    format: str  # its extension
    summary: str
    write: Callable[[Results], Iterable[str | bytes]]
    zipped: bool = True  # it belongs in the zip of everything

    @property
    def formats(self) -> tuple[str, ...]:
        return (self.format,)


Output = Table | Chart | File
