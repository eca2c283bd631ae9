"""The three things that a kind of study can offer for download.

A cost is a rough number of seconds. It decides whether a job writes a file, and paces its bar.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from evaluation.models import Study
from evaluation.results.loading import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ROW_COST, SHEET_ROW_COST, PHOTO_COST = 4e-6, 2e-5, 0.01

R = TypeVar("R", bound=Results)


@dataclass(frozen=True)
class Table(Generic[R]):
    """Rows of str, int, float or None. They go out as CSV, as JSON and in the workbook."""

    name: str
    summary: str
    columns: dict[str, str]  # each name and its meaning, for the column dictionary
    rows: Callable[[R], Iterable[Sequence[Any]]]
    in_workbook: bool = True

    formats = ("csv", "json")


@dataclass(frozen=True)
class Chart(Generic[R]):
    """A drawing on an empty Matplotlib figure, which also sets the figure's size."""

    name: str
    summary: str
    draw: Callable[[R, "Figure"], None]

    formats = ("svg", "pdf", "png")


def never(results: Results) -> bool:
    return False


@dataclass(frozen=True)
class File(Generic[R]):
    """Anything else, written piece by piece."""

    name: str
    format: str  # its extension
    summary: str
    write: Callable[[R], Iterable[str | bytes]]
    zipped: Callable[[R], bool] = lambda results: True  # it belongs in the zip of everything
    cost: Callable[[R], float] = lambda results: 0
    offered: Callable[[Study], bool] = lambda study: True
    can_split: bool = False  # it heeds `Results.split`

    @property
    def formats(self) -> tuple[str, ...]:
        return (self.format,)


Output = Table[Any] | Chart[Any] | File[Any]
