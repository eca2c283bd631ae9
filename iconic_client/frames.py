"""Data frames from the site's tables, and back."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import NoneType
from typing import TYPE_CHECKING, Any, TypeGuard

if TYPE_CHECKING:
    import pandas as pd

FORMULA = re.compile(r"'*[=+\-@\t\r]")  # the site takes one apostrophe off such text


def is_frame(value: object) -> TypeGuard["pd.DataFrame"]:
    """Whoever has a data frame has imported pandas, so this need not."""
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def frame_of(records: Iterable[Mapping[str, Any]], columns: Sequence[str] = ()) -> "pd.DataFrame":
    """`columns` chooses among the records' keys, and heads a frame that has no rows."""
    import pandas as pd

    rows = list(records)
    names = columns or (list(rows[0]) if rows else [])
    return pd.DataFrame({name: series_of([row[name] for row in rows]) for name in names})


def read_lines(lines: Iterator[bytes]) -> "pd.DataFrame":
    """Read a table in the API's `jsonl` format. Raises ValueError unless it is whole."""
    heading, end = json.loads(next(lines, b"")), {}
    import pandas as pd  # while the site writes the rows

    columns: dict[str, list[Any]] = {name: [] for name in heading["columns"]}
    texts: dict[Any, Any] = {}  # so that a name in a million rows is kept once
    for line in lines:
        if isinstance(batch := json.loads(line), dict):
            end = batch
            continue
        for column, values in zip(columns.values(), batch, strict=True):
            is_text = isinstance(values[0], str)
            column += map(texts.setdefault, values, values) if is_text else values
    if any(len(column) != end.get("rows") for column in columns.values()):
        raise ValueError("Rows are missing.")
    typed = {name: series_of(columns.pop(name)) for name in heading["columns"]}
    frame = pd.DataFrame(typed, copy=False)
    frame.attrs["notices"] = end["notices"]
    return frame


def series_of(values: list[Any]) -> "pd.Series":
    """Text stays text, blanks are missing, and whole numbers stay whole beside missing ones."""
    import numpy as np
    import pandas as pd

    types = set(map(type, values))
    if str in types and "" in values:
        return series_of([None if value == "" else value for value in values])
    if types == {int}:
        return pd.Series(np.array(values))  # much quicker than pandas' own inference
    if types == {int, NoneType}:
        return pd.Series(values, dtype="Int64")
    if types == {bool, NoneType}:
        return pd.Series(values, dtype="boolean")
    if types == {NoneType}:
        return pd.Series(np.full(len(values), np.nan))
    return pd.Series(values)


def csv_of(frame: "pd.DataFrame") -> bytes:
    """As the site reads it. A named index is a column, and 7.0 beside missing values is 7."""
    if named := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(named)
    frame = frame.convert_dtypes()
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        if any(map(is_escaped, frame[name].drop_duplicates())):
            frame[name] = [f"'{cell}" if is_escaped(cell) else cell for cell in frame[name]]
    return frame.to_csv(index=False, lineterminator="\r\n").encode()


def is_escaped(cell: Any) -> bool:
    return isinstance(cell, str) and cell.startswith("'") and bool(FORMULA.match(cell))
