"""Fitting a version of the composition model to a table of boxes, as the shipped one was."""

from pathlib import Path
from typing import Any

import numpy as np

from pipeline.errors import UserError
from pipeline.imports.images import digest
from pipeline.methods.full.ranking import CUE_SIDE
from pipeline.models import CompositionVersion
from pipeline.models.composition import photo_name
from pipeline.training.box_tables import BoxOnFile, decode_photo, read_box_table
from pipeline.training.composition import FEWEST_FITTED, FEWEST_TESTED, MOST_FITTED
from pipeline.vision.composition.box_scores import compare
from pipeline.vision.composition.cues import squeeze
from pipeline.vision.composition.fitting import Example, fit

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
    boxes = list(read_box_table(table))
    if len(boxes) > MOST_ROWS:
        raise UserError(f"{table.name} has more than {MOST_ROWS:,} rows; use a part of it.")
    examples: dict[str, Example] = {}
    for box in boxes:
        photo = _without_boxes(box)
        known = examples.get(photo.name, photo)
        if box.is_sky:
            earlier, joined = known.sky, known._replace(sky=box.corners)
        else:
            earlier, joined = known.box, known._replace(box=box.corners)
        if earlier not in (None, box.corners):
            raise box.listed.error("an earlier row gives this photo another box; keep one of them")
        examples[photo.name] = joined
    return list(examples.values())


def _without_boxes(box: BoxOnFile) -> Example:
    data = box.file.read_bytes()
    picture = decode_photo(box.listed, data, CUE_SIDE).picture
    return Example(photo_name(digest(data)), squeeze(np.asarray(picture)), None)
