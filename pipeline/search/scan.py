"""Scoring every photo of some pools by a cached vector.

There is no index to keep up to date: one query streams the vectors, and only their scores stay.
"""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from django.db import connection, transaction
from django.db.models import BinaryField, Func
from numpy.typing import NDArray

from pipeline.models import Category, Measurement, Photo
from pipeline.search.pools import count_without, images_in, photos_of
from pipeline.storage.bulk import batched
from pipeline.vision.deep.arrays import Array

VECTORS_AT_ONCE = 500  # few enough to stay in the processor's cache


class Match(NamedTuple):
    photo: Photo
    score: float


@dataclass(frozen=True)
class Scan:
    category: Category | None
    images: NDArray[np.int64]  # ids, best first
    scores: Array
    left_out: int  # images that have no vector yet
    preferred: Category | None = None  # for images that are in several pools

    def where(self, chosen: NDArray[np.bool_]) -> "Scan":
        return replace(self, images=self.images[chosen], scores=self.scores[chosen])

    def best(self, count: int) -> list[Match]:
        scores = dict(zip(self.images[:count].tolist(), self.scores[:count].tolist(), strict=True))
        photos = photos_of(list(scores), self.category)
        if self.preferred:
            photos |= photos_of(list(scores), self.preferred)
        return [Match(photo, scores[image]) for image, photo in photos.items()]


def scan(
    category: Category | None, key: str, width: int, score: Callable[[NDArray[np.int8]], Array]
) -> Scan:
    """`score` is given (N, width) signed bytes, from the start of the values under `key`."""
    start = Func("value", 1, width, function="SUBSTR", output_field=BinaryField())
    rows = Measurement.objects.filter(key=key, image__in=images_in(category))
    left_out = count_without(key, category)
    images, scores = [np.empty(0, np.int64)], [np.empty(0, np.float32)]
    # Outside a transaction, PostgreSQL would first copy the whole answer to a file.
    with transaction.atomic() if connection.vendor == "postgresql" else nullcontext():
        for batch in batched(rows.values_list("image", start).iterator(), VECTORS_AT_ONCE):
            ids, vectors = zip(*batch, strict=True)
            images.append(np.array(ids))
            scores.append(score(np.frombuffer(b"".join(vectors), np.int8).reshape(-1, width)))
    every_image, every_score = np.concatenate(images), np.concatenate(scores)
    order = np.lexsort((every_image, -every_score))
    return Scan(category, every_image[order], every_score[order], left_out)
