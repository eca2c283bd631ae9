"""An ImageFolder's table of labels and credit, in a form that Hugging Face loads unchanged.

It reads `metadata.csv` with pandas' defaults, which take "NA" for a gap and "007" for 7, quoted or
not. JSON Lines has no such trouble, but it refuses a split that has both files.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from pipeline.storage.bulk import batched
from pipeline.tables.write import verbatim_csv

Rows = list[list[Any]]

CSV, JSON_LINES = "train/metadata.csv", "train/metadata.jsonl"
ROWS_TYPED_TOGETHER = 10_000
# The default `na_values` of `pandas.read_csv`.
GAPS = {
    *("#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN"),
    *("<NA>", "N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"),
}


def metadata_files(columns: Sequence[str], rows: Rows) -> dict[str, Iterator[bytes]]:
    """By path in the zip. Each row starts with its photo's path inside `train/`."""
    rows = filled_first([[None if cell == "" else cell for cell in row] for row in rows])
    if survives_csv(rows):
        return {CSV: map(str.encode, verbatim_csv(columns, rows))}
    lines = (f"{json.dumps(dict(zip(columns, row, strict=True)))}\n" for row in rows)
    from_top = ([f"train/{path}", *cells] for path, *cells in rows)
    return {
        JSON_LINES: map(str.encode, lines),
        "metadata.csv": map(str.encode, verbatim_csv(columns, from_top)),
    }


def filled_first(rows: Rows) -> Rows:
    """Put first a row with a value in each column that has any: the first rows set its type."""
    first = {
        next((at for at, cell in enumerate(column) if cell is not None), 0)
        for column in zip(*rows, strict=True)
    }
    return [rows[at] for at in sorted(range(len(rows)), key=lambda at: at not in first)]


def survives_csv(rows: Rows) -> bool:
    """Whether pandas would read every text as that text."""
    for batch in batched(rows, ROWS_TYPED_TOGETHER):
        for column in zip(*batch, strict=True):
            texts = {cell for cell in column if isinstance(cell, str)}
            if texts and (texts & GAPS or all(map(is_number_or_flag, texts))):
                return False
    return True


def is_number_or_flag(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return text.lower() in ("true", "false")
    return True
