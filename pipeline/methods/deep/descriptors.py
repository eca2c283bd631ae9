"""Each photo's descriptors in the cache: from the glance, and from the close look."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image as Picture

from pipeline.cache import Measure, cached, measuring
from pipeline.errors import UserError
from pipeline.jobs.stages import J, Stage
from pipeline.methods import weights
from pipeline.methods.deep.model import load_network, model_of
from pipeline.models import Run
from pipeline.vision.deep.arrays import Rows
from pipeline.vision.networks.sources import DINOV2_SMALL

if TYPE_CHECKING:
    from pipeline.vision.deep.descriptors import Encoder, Resolution
    from pipeline.vision.deep.picking import Load

DELETED = "Photos were deleted during the run; launch a new one."


def glancing(version: Callable[[J], str], images: Callable[[J], Iterable[int]]) -> Stage[J]:
    return measuring("Glance", lambda job: glance_of(version(job)), images, per_chunk=200)


def glance_of(version: str) -> Measure:
    return descriptor_measure(version, model_of(version).glance_encoder)


def close_look(run: Run) -> Measure:
    return descriptor_measure(run.version, model_of(run.version).close_encoder)


def descriptor_measure(version: str, encoder: "Encoder") -> Measure:
    from pipeline.vision.networks.dinov2 import PATCH

    side = encoder.resolution.side
    # A worker on another machine than the first stage's may still have to download.
    network = cache(lambda: load_network(version, weights.fetch(DINOV2_SMALL)))

    def compute(picture: Picture, image_id: int) -> bytes:
        return encoder.encode(network().features(picture, side)).tobytes()

    return Measure(cache_key(version, encoder.resolution), compute, at_least=side * PATCH)


def cache_key(version: str, resolution: "Resolution") -> str:
    return f"deep {version} {resolution.side} {resolution.regions}"


def descriptor_loader(run: Run, encoder: "Encoder", images: NDArray[np.int64]) -> "Load":
    """A function that reads what `encoder` made of some rows of these image ids."""
    record = encoder.resolution.record(width=len(model_of(run.version).signature))
    return record_loader(cache_key(run.version, encoder.resolution), record, images)


def record_loader(key: str, record: np.dtype[np.void], images: NDArray[np.int64]) -> "Load":
    def load(rows: Rows) -> NDArray[np.void]:
        values = [value for _, value in cached(key, images[rows])]
        if len(values) < len(rows):
            raise UserError(DELETED)
        return np.frombuffer(b"".join(values), record)

    return load
