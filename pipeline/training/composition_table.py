"""Fitting a version of the composition model to a table of boxes, as the shipped one was."""

from pathlib import Path
from typing import Any

import numpy as np

from pipeline.errors import UserError
from pipeline.imports.images import digest
from pipeline.methods.full.ranking import CUE_SIDE
from pipeline.models import Box, CompositionVersion
from pipeline.models.composition import photo_name
from pipeline.sources.entries import NOWHERE
from pipeline.sources.files.manifests import ALIASES
from pipeline.sources.files.paths import disk_finder
from pipeline.sources.files.places import disk_path
from pipeline.tables.read import Row, read_table
from pipeline.training.composition import FEWEST_FITTED, FEWEST_TESTED, MOST_FITTED
from pipeline.vision.composition.box_scores import compare
from pipeline.vision.composition.cues import squeeze
from pipeline.vision.composition.fitting import Example, fit
from pipeline.vision.decode import decode

EDGES = ("x0", "y0", "x1", "y1")
MOST_ROWS = 4 * MOST_FITTED


def refit(
    table: Path, first: int | None, bins: int, bars: int
) -> tuple[CompositionVersion, dict[str, Any] | None]:
    """Fit on a table's first photos, or all, and compare with the version in use on the rest."""
    baseline = CompositionVersion.current()
    examples = read_examples(table)
    training = examples[:first]
    objects = sum(bool(example.box) for example in training)
    if not FEWEST_FITTED <= objects <= MOST_FITTED:
        raise UserError(
            f"Fitting takes {FEWEST_FITTED} to {MOST_FITTED:,} photos with a box round the object, "
            f"not {objects:,}; change the table or --first."
        )
    model = fit(training, bins, bars)
    version = CompositionVersion.of(model.to_bytes(), CompositionVersion.Origin.TABLE)
    rest = examples[len(training) :]
    testing = [one for one in rest if one.box and one.name not in baseline.fitted_on]
    enough = len(testing) >= FEWEST_TESTED
    return version, compare(model, baseline.model, training, testing) if enough else None


def read_examples(table: Path) -> list[Example]:
    """Read a table's photos in order, joining each one's object and sky."""
    rows = list(read_table(table, ["file", *EDGES], ["subject"], ALIASES))
    if len(rows) > MOST_ROWS:
        raise UserError(f"{table.name} has more than {MOST_ROWS:,} rows; use a part of it.")
    examples: dict[str, Example] = {}
    for row, field, box in [(row, _field(row), read_box(row)) for row in rows]:
        photo = _photo(row, table.parent)
        known = examples.get(photo.name, photo)
        if getattr(known, field) not in (None, box):
            raise row.error("an earlier row gives this photo another box; keep one of them")
        joined = known._replace(sky=box) if field == "sky" else known._replace(box=box)
        examples[photo.name] = joined
    return list(examples.values())


def _field(row: Row) -> str:
    subject = row.get("subject").lower() or Box.Subject.OBJECT
    if subject not in Box.Subject.values:
        raise row.error(f"subject is “{subject[:40]}”; write object or sky")
    return "sky" if subject == Box.Subject.SKY else "box"


def read_box(row: Row) -> list[float]:
    x0, y0, x1, y1 = box = [row.number(edge) for edge in EDGES]
    if not (0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1):
        raise row.error("that is no box; give fractions from 0 to 1, with x0 < x1 and y0 < y1")
    return box


def file_of(row: Row, folder: Path) -> Path:
    name = row.text("file")
    place = disk_finder(folder)(name)
    if not place or place.kind == NOWHERE:
        raise row.error(f"there is no file “{name}”; give its path from the table's folder")
    return disk_path(place.name).resolve()


def _photo(row: Row, folder: Path) -> Example:
    data = file_of(row, folder).read_bytes()
    try:
        picture = decode(data, CUE_SIDE)
    except UserError as error:
        raise row.error(f"“{row.text('file')}” cannot be used. {error}") from error
    return Example(photo_name(digest(data)), squeeze(np.asarray(picture)), None)
