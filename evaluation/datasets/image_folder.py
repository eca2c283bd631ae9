"""A dataset with a folder for each class, which Hugging Face `datasets` loads."""

from collections.abc import Iterator
from typing import Any

from evaluation.datasets.card import card_files
from evaluation.datasets.dataset import Dataset, Files
from evaluation.datasets.files import file_name, folder_names
from evaluation.datasets.metadata import (
    COLUMNS,
    JSON_LINES,
    Rows,
    csv_file,
    metadata_files,
    metadata_row,
    parquet_file,
)
from evaluation.datasets.samples import Sample


def image_folder(dataset: Dataset) -> Files:
    folders = folder_names(category.name for category in dataset.results.categories)
    classes, sides = sorted({one.photo.category for one in dataset.samples}), dataset.sides

    def path(sample: Sample) -> str:
        return f"{folders[sample.photo.category]}/{file_name(sample.photo)}"

    def rows(side: str, start: str = "") -> Rows:
        simulated = dataset.results.study.simulated
        return (metadata_row(start + path(one), one, simulated) for one in sides[side])

    tables: dict[str, Iterator[bytes]]
    if dataset.split:
        every = ([*row, side] for side in sides for row in rows(side, f"{side}/"))
        tables = {"metadata.csv": csv_file([*COLUMNS, "split"], every)}
        tables |= {f"{side}/metadata.parquet": parquet_file(rows(side), classes) for side in sides}
    else:
        tables = metadata_files(COLUMNS, lambda: rows("train"))

    settings = loader_settings(list(sides), classes)
    facts: dict[str, Any] = {"has_json_lines": JSON_LINES in tables}
    yield from card_files(dataset, "imagefolder", sides, front_matter=settings, **facts)
    yield from tables.items()
    for side, samples in sides.items():
        yield from ((f"{side}/{path(one)}", dataset.photo_file(one)) for one in samples)


def loader_settings(sides: list[str], classes: list[str]) -> dict[str, Any]:
    """What `load_dataset(folder)` and the Hub read at the top of the card."""
    types: dict[str, Any] = {"image": "image"} | COLUMNS
    types["label"] = {"class_label": {"names": classes}}
    del types["file_name"]
    config = {
        "config_name": "default",
        "data_files": [{"split": side, "path": f"{side}/**"} for side in sides],
        "features": [{"name": name, "dtype": kind} for name, kind in types.items()],
    }
    return {"configs": [config]}
