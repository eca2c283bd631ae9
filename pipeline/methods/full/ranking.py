"""The first half of `full`: rank photos by composition, and keep the best, own and foreign."""

import json
from collections.abc import Iterable
from functools import cache
from itertools import chain
from math import ceil
from typing import NamedTuple

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from numpy.typing import NDArray
from PIL.Image import Image as Picture

from pipeline.cache import Measure, cached
from pipeline.jobs.stages import Claim, Stage, outputs
from pipeline.models import Category, CompositionVersion, Measurement, Run
from pipeline.vision import default_sizes

CUE_SIDE = 60  # pixels of a decoded photo's shorter side
COMPOSITION = np.dtype([("score", "<f4"), ("box", "<f4", 4)])


class Ranking(NamedTuple):
    """A pool's photo ids, image ids, scores and boxes, best first."""

    photos: NDArray[np.int64]
    images: NDArray[np.int64]
    scores: NDArray[np.float32]
    boxes: NDArray[np.float32]


def prepare(run: Run) -> None:
    """Fix the model and the other categories, so that nothing done after launch changes picks."""
    version = CompositionVersion.current()
    others = Category.objects.filter(is_sample=run.category.is_sample, pool_size__gt=0)
    run.version = version.label
    run.inputs = {
        "model": version.digest,
        "others": list(others.exclude(pk=run.category.pk).values("pk", "name")),
        "pool": run.category.pool_size,
    }


def composition_measure(run: Run) -> Measure:
    digest = run.inputs["model"]
    numbers = [run.parameters[name] for name in ("smallest_box", "largest_box", "horizon")]
    version = cache(lambda: CompositionVersion.objects.get(digest=digest))

    def compute(picture: Picture, image_id: int) -> bytes:
        return np.array(version().model.compose(np.asarray(picture), *numbers), "<f4").tobytes()

    return Measure(f"composition 1, {digest} {numbers}", compute, CUE_SIDE)


def to_compose(run: Run) -> Iterable[int]:
    # The cache would skip measured photos too, but one query is five times quicker.
    unmeasured = run.pool().exclude(Exists(composition_of_photo(run)))
    return chain(unmeasured.values_list("image", flat=True), foreign_sample(run))


def composition_of_photo(run: Run) -> QuerySet[Measurement]:
    return Measurement.objects.filter(key=composition_measure(run).key, image=OuterRef("image"))


def foreign_sample(run: Run) -> list[int]:
    """Draw evenly from the other categories, leaving out images that this one has too.

    The draw ignores the run's seed, so that a run with another seed has nothing new to rank.
    """
    others = [other["pk"] for other in run.inputs["others"]]
    if not others:
        return []
    wanted = max(2 * run.inputs["pool"], run.parameters["others"] or 0)
    each = ceil(min(wanted, run.parameters["others_ranked"]) / len(others))
    own = launched_images(run, run.category)
    sample = []
    for category in Category.objects.filter(pk__in=others).order_by("pk"):
        images = np.random.default_rng(0).permutation(launched_images(run, category))
        sample += images[~np.isin(images, own)][:each].tolist()
    return list(dict.fromkeys(sample))


def launched_images(run: Run, category: Category) -> NDArray[np.int64]:
    """Unlike `run.pool`, this keeps images that are set aside, which would reshuffle a draw."""
    pool = category.pool().filter(id__lte=run.last_photo_id)
    return np.fromiter(pool.values_list("image", flat=True), np.int64)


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
