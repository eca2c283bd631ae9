"""The first half of `full`: rank photos by composition, and keep the best, own and foreign."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from numpy.typing import NDArray
from PIL.Image import Image as Picture

from pipeline.cache import Measure, cached
from pipeline.jobs.stages import Claim, Stage, outputs
from pipeline.methods.full.others import foreign_sample, others_of
from pipeline.models import CompositionVersion, Measurement, Run
from pipeline.vision import default_sizes
from pipeline.vision.fingerprint import DECODED_SIDE

COMPOSITION = np.dtype([("score", "<f4"), ("box", "<f4", 4)])


class Ranking(NamedTuple):
    """A pool's photo ids, image ids, scores and boxes, best first."""

    photos: NDArray[np.int64]
    images: NDArray[np.int64]
    scores: NDArray[np.float32]
    boxes: NDArray[np.float32]


def prepare(runs: Sequence[Run]) -> None:
    """Fix the model and the other categories, so that nothing done after launch changes picks."""
    version = CompositionVersion.current()
    for run, others in zip(runs, others_of([run.category for run in runs]), strict=True):
        run.version = version.label
        run.inputs = {"model": version.digest, "others": others, "pool": run.category.pool_size}


@lru_cache(maxsize=1)
def version_of(digest: str) -> CompositionVersion:
    return CompositionVersion.objects.get(digest=digest)


def composition_measure(run: Run) -> Measure:
    return composing(run.inputs["model"], run.parameters)


def composing(digest: str, parameters: Mapping[str, Any]) -> Measure:
    numbers = [parameters[name] for name in ("smallest_box", "largest_box", "horizon")]

    def compute(picture: Picture, image_id: int) -> bytes:
        return np.array(
            version_of(digest).model.compose(np.asarray(picture), *numbers), "<f4"
        ).tobytes()

    return Measure(f"composition 1, {digest} {numbers}", compute, DECODED_SIDE)


def to_compose(run: Run) -> Iterable[int]:
    # The cache would skip measured photos too, but one query is five times quicker.
    unmeasured = run.pool().exclude(Exists(composition_of_photo(run)))
    return chain(unmeasured.values_list("image", flat=True), foreign_sample(run))


def composition_of_photo(run: Run) -> QuerySet[Measurement]:
    return Measurement.objects.filter(key=composition_measure(run).key, image=OuterRef("image"))


def ranked_pool(run: Run) -> Ranking:
    pool = run.pool().annotate(value=Subquery(composition_of_photo(run).values("value")))
    photos, images, values = [], [], []
    for photo, image, value in pool.values_list("id", "image", "value"):
        if value:
            photos.append(photo)
            images.append(image)
            values.append(value)
    composed = np.frombuffer(b"".join(values), COMPOSITION)
    order = np.argsort(-composed["score"], kind="stable")
    return Ranking(
        photos=np.array(photos, int)[order],
        images=np.array(images, int)[order],
        scores=composed["score"][order],
        boxes=composed["box"][order],
    )


def ranked_foreign(run: Run) -> list[int]:
    """The other categories' sampled images, best first."""
    found = dict(cached(composition_measure(run).key, foreign_sample(run)))
    scores = np.frombuffer(b"".join(found.values()), COMPOSITION)["score"]
    return np.array(list(found), int)[np.argsort(-scores, kind="stable")].tolist()


def keep_best(claim: Claim[Run]) -> bytes:
    """Keep the pool's best, and as many that would be kept from the other categories."""
    run = claim.job
    own, foreign = ranked_pool(run).images, ranked_foreign(run)
    kept = own[: run.parameters["keep"] or default_sizes.keep(len(own), filtered=bool(foreign))]
    wanted = run.parameters["others"] or len(kept)
    best = foreign[: max(wanted, len(foreign) * len(kept) // max(len(own), 1))]
    chosen = np.random.default_rng(run.seed).permutation(best)[:wanted]
    return json.dumps([kept.tolist(), chosen.tolist()]).encode()


KEEP_BEST = Stage("Ranking", keep_best)


def kept_images(run: Run) -> tuple[list[int], list[int]]:
    """The ids of the images kept from the run's own category, and from the others."""
    own, foreign = json.loads(next(outputs(run, KEEP_BEST)))
    return own, foreign
