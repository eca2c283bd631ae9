"""Tables for data frames: unlike CSV, these keep their types and show whether they are whole."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pipeline.storage.bulk import batched

CONTENT_TYPE = "application/jsonl"


def column_lines(
    columns: Sequence[str], rows: Iterable[Sequence[Any]], notices: Iterable[str] = ()
) -> Iterator[str]:
    """Yield lines of JSON: the headings, a list of columns for each batch of rows, and the count.

    `notices` is read last, so that making the rows may add to it.
    """
    yield line({"columns": list(columns)})
    count = 0
    for batch in batched(rows, 5000):
        count += len(batch)
        yield line(list(zip(*batch, strict=True)))
    yield line({"rows": count, "notices": list(notices)})


def line(value: Any) -> str:
    return json.dumps(value, separators=(",", ":")) + "\n"
