"""Fitting `deep`'s model to tables of labelled boxes, as the shipped one was."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np
from PIL.Image import Image as Picture
from tqdm import tqdm

from pipeline.errors import UserError
from pipeline.names import name_key
from pipeline.training.box_tables import Tell, read_box_table, untold
from pipeline.vision.decode import decode
from pipeline.vision.deep.arrays import Array
from pipeline.vision.deep.descriptors import CLOSE, GLANCE
from pipeline.vision.deep.targets import Objects
from pipeline.vision.networks.dinov2 import PATCH, Network

MOST_PHOTOS, MOST_BOXES = 10_000, 200_000


class LabelledBox(NamedTuple):
    corners: list[float]
    label: str
    truncated: bool | None


def read_photos(
    tables: Sequence[Path], tell: Tell = untold, encoding: str = ""
) -> dict[Path, Objects]:
    """Each photo's objects. A table names files from its own folder."""
    found: dict[Path, list[LabelledBox]] = defaultdict(list)
    boxes = (
        box for table in tables for box in read_box_table(table, ["truncated"], tell, encoding)
    )
    for count, box in enumerate((box for box in boxes if not box.is_sky), 1):
        labelled = LabelledBox(box.corners, name_key(box.listed.label), box.listed.truncated)
        if labelled not in found[box.file]:
            found[box.file].append(labelled)
        if len(found) > MOST_PHOTOS or count > MOST_BOXES:
            raise UserError(
                f"Fitting takes up to {MOST_PHOTOS:,} photos and {MOST_BOXES:,} boxes; use a part."
            )
    return {file: as_objects(own) for file, own in found.items()}


def as_objects(boxes: list[LabelledBox]) -> Objects:
    return Objects(
        np.array([box.corners for box in boxes]),
        np.array([box.label for box in boxes]),
        np.array([np.nan if box.truncated is None else float(box.truncated) for box in boxes]),
    )


def measure(network: Network, files: Sequence[Path]) -> list[Array]:
    """The photos' features at a glance and up close, kept on disk: they take 240 kB each."""
    measured: list[Array] = []
    for name, detail in (("Glance", GLANCE), ("Close look", CLOSE)):
        shape = (len(files), 1 + detail.side**2, len(network.signature))
        with TemporaryFile() as scratch:
            features = np.memmap(scratch, np.float16, "w+", shape=shape)
        for index, file in enumerate(tqdm(files, name, leave=False, disable=None)):
            features[index] = network.features(picture_of(file, detail.side * PATCH), detail.side)
        measured.append(np.asarray(features))
    return measured


def picture_of(file: Path, at_least: int) -> Picture:
    try:
        return decode(file.read_bytes(), at_least)
    except UserError as error:
        raise UserError(f"{file} cannot be used. {error}") from error
