"""Fitting a version of the composition model to a table of boxes, as the shipped one was."""

from pathlib import Path
from typing import Any

import numpy as np

from pipeline.errors import UserError
from pipeline.imports.images import digest
from pipeline.models import CompositionVersion
from pipeline.models.composition import photo_name
from pipeline.training.box_tables import BoxOnFile, Tell, decode_photo, read_box_table, untold
from pipeline.training.composition import FEWEST_FITTED, FEWEST_TESTED, MOST_FITTED
from pipeline.vision.composition.box_scores import compare
from pipeline.vision.composition.cues import squeeze
from pipeline.vision.composition.fitting import Example, fit
from pipeline.vision.fingerprint import DECODED_SIDE
from pipeline.vision.overlap import area

MOST_ROWS = 4 * MOST_FITTED


def refit(
    table: Path, first: int | None, bins: int, bars: int, tell: Tell = untold, encoding: str = ""
) -> tuple[CompositionVersion, dict[str, Any] | None]:
    """Fit on a table's first photos, or all, and compare with the version in use on the rest."""
    baseline = CompositionVersion.current()
    examples = read_examples(table, tell, encoding)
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


def read_examples(table: Path, tell: Tell = untold, encoding: str = "") -> list[Example]:
    """Read a table's photos in order, each with its largest object and its largest sky."""
    boxes = read_box_table(table, tell=tell, encoding=encoding)
    if len(boxes) > MOST_ROWS:
        raise UserError(f"{table.name} has more than {MOST_ROWS:,} rows; use a part of it.")
    photos: dict[Path, Example] = {}
    largest: dict[tuple[str, bool], list[float]] = {}
    for box in boxes:
        if box.file not in photos:
            photos[box.file] = _without_boxes(box)
        key = photos[box.file].name, box.is_sky
        largest[key] = max(largest.get(key, box.corners), box.corners, key=area)
    if smaller := len(boxes) - len(largest):
        tell(f"{table.name}: Left out {smaller:,} beside a larger box on the same photo.")
    return [
        photo._replace(box=largest.get((name, False)), sky=largest.get((name, True)))
        for name, photo in {photo.name: photo for photo in photos.values()}.items()
    ]


def _without_boxes(box: BoxOnFile) -> Example:
    data = box.file.read_bytes()
    picture = decode_photo(box.listed, data, DECODED_SIDE).picture
    return Example(photo_name(digest(data)), squeeze(np.asarray(picture)), None)
