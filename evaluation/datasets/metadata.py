"""A dataset's table of labels and credit, in forms that Hugging Face loads unchanged.

It reads `metadata.csv` with pandas' defaults, which take "NA" for a gap and "007" for 7, quoted or
not. JSON Lines has no such trouble, but it refuses a split that has both files. In either it
guesses each split's types, and fails if they differ. Only Parquet states its types and classes.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from io import BytesIO
from typing import Any

from evaluation.datasets.samples import CREDIT, Sample
from pipeline.storage.bulk import batched
from pipeline.tables.boxes import EDGES
from pipeline.tables.write import verbatim_csv

Rows = Iterable[list[Any]]

# Each with its type in Arrow. A label is a class's name in text, and its number in Parquet.
COLUMNS = {
    "file_name": "string",
    "label": "int64",
    **dict.fromkeys(("width", "height"), "int64"),
    "confidence": "float64",
    "decided_by": "string",
    **dict.fromkeys(EDGES, "float64"),
    **dict.fromkeys(("box_subject", "box_origin", *CREDIT), "string"),
    **dict.fromkeys(("votes", "simulated"), "int64"),
}
CSV, JSON_LINES = "train/metadata.csv", "train/metadata.jsonl"
ROWS_TYPED_TOGETHER = 10_000
# The default `na_values` of `pandas.read_csv`.
GAPS = {
    *("#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN"),
    *("<NA>", "N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"),
}


def metadata_row(path: str, sample: Sample, simulated: bool) -> list[Any]:
    photo = sample.photo
    cells = {
        "file_name": path,
        "label": photo.category,
        "width": photo.width,
        "height": photo.height,
        "confidence": sample.confidence,
        "decided_by": sample.decided_by,
        **{name: getattr(photo, name) or None for name in CREDIT},
        "votes": sample.votes,
        "simulated": int(simulated),
    }
    if sample.box:
        cells |= zip(EDGES, map(float, sample.box), strict=True)
        cells |= {"box_subject": sample.subject, "box_origin": sample.origin}
    return [cells.get(column) for column in COLUMNS]


def csv_file(columns: Iterable[str], rows: Rows) -> Iterator[bytes]:
    return map(str.encode, verbatim_csv(list(columns), rows))


def metadata_files(columns: Iterable[str], table: Callable[[], Rows]) -> dict[str, Iterator[bytes]]:
    """An unsplit ImageFolder's, by path in the zip. Each row starts with a path inside `train/`."""
    if survives_csv(filled_first(table)):
        return {CSV: csv_file(columns, filled_first(table))}
    records = (dict(zip(columns, row, strict=True)) for row in filled_first(table))
    from_top = ([f"train/{path}", *cells] for path, *cells in filled_first(table))
    return {
        JSON_LINES: (f"{json.dumps(record)}\n".encode() for record in records),
        "metadata.csv": csv_file(columns, from_top),
    }


def filled_first(table: Callable[[], Rows]) -> Iterator[list[Any]]:
    """Put first a row with a value in each column that has any: the first rows set its type."""
    filled: set[int] = set()
    first = set()
    for at, row in enumerate(table()):
        if new := {column for column, cell in enumerate(row) if cell is not None} - filled:
            filled |= new
            first.add(at)
            yield row
    yield from (row for at, row in enumerate(table()) if at not in first)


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


def parquet_file(rows: Rows, classes: Sequence[str]) -> Iterator[bytes]:
    from arro3.core import Array, DataType, Field, RecordBatch, Schema, Table
    from arro3.io import write_parquet

    types = {name: getattr(DataType, kind)() for name, kind in COLUMNS.items()}
    features: dict[str, Any] = {
        name: {"dtype": kind, "_type": "Value"} for name, kind in COLUMNS.items()
    }
    features["label"] = {"names": list(classes), "_type": "ClassLabel"}
    schema = Schema(
        [Field(name, kind) for name, kind in types.items()],
        metadata={"huggingface": json.dumps({"info": {"features": features}})},
    )
    numbers, batches = {name: number for number, name in enumerate(classes)}, []
    for batch in batched(rows, ROWS_TYPED_TOGETHER):
        columns: dict[str, Any] = dict(zip(COLUMNS, zip(*batch, strict=True), strict=True))
        columns["label"] = [numbers[name] for name in columns["label"]]
        arrays = [Array(list(columns[name]), kind) for name, kind in types.items()]
        batches.append(RecordBatch.from_arrays(arrays, schema=schema))
    write_parquet(Table.from_batches(batches), file := BytesIO(), compression="snappy")
    yield file.getvalue()
