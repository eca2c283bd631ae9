"""Fitting `deep`'s model to tables of labelled boxes, as the shipped one was."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
from PIL.Image import Image as Picture
from tqdm import tqdm

from pipeline.errors import UserError
from pipeline.sources.files.manifests import ALIASES
from pipeline.tables.read import read_table
from pipeline.training.composition_table import EDGES, file_of, read_box
from pipeline.vision.decode import decode
from pipeline.vision.deep.arrays import Array
from pipeline.vision.deep.descriptors import CLOSE, GLANCE
from pipeline.vision.deep.targets import Objects
from pipeline.vision.networks.dinov2 import PATCH, Network

MOST_PHOTOS, MOST_BOXES = 10_000, 200_000
HEADINGS = {**ALIASES, "label": ("category", "class"), "truncated": ("cut",)}


def read_photos(tables: Sequence[Path]) -> dict[Path, Objects]:
    """Each photo's objects. A table names files from its own folder."""
    found: dict[Path, list[tuple[list[float], str, float]]] = defaultdict(list)
    rows = (
        (row, table.parent)
        for table in tables
        for row in read_table(table, ["file", *EDGES], ["label", "truncated"], HEADINGS)
    )
    for count, (row, folder) in enumerate(rows, 1):
        cut = float(row.flag("truncated")) if row.get("truncated") else np.nan
        objects, one = (
            found[file_of(row, folder)],
            (read_box(row), row.get("label").casefold(), cut),
        )
        if one not in objects:
            objects.append(one)
        if len(found) > MOST_PHOTOS or count > MOST_BOXES:
            raise UserError(
                f"Fitting takes up to {MOST_PHOTOS:,} photos and {MOST_BOXES:,} boxes; use a part."
            )
    return {
        file: Objects(*map(np.array, zip(*boxes, strict=True))) for file, boxes in found.items()
    }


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
