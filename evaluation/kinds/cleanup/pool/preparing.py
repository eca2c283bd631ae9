"""The job that copies a study's pools, and describes their photos by the networks at hand."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from django.db.models import F

from evaluation.kinds.cleanup.pool import copying, learning
from evaluation.kinds.cleanup.pool.features import Material, make_features
from evaluation.models import Pool, Preparing, Study
from pipeline.cache import measuring
from pipeline.jobs import queue
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.methods import weights
from pipeline.methods.deep import model as deep
from pipeline.methods.deep.descriptors import glance_of, glancing
from pipeline.methods.named import looks
from pipeline.methods.readiness import sizes
from pipeline.models import Category
from pipeline.search.pools import count_without
from pipeline.vision.networks.sources import DINOV2_SMALL, SIGLIP

ROUNDS = 3


def download_needed(categories: Iterable[Category]) -> str:
    """The size and source of what a model would need for these pools, if it needs anything."""
    if weights.find(DINOV2_SMALL):
        return ""
    key = glance_of(deep.model_version()).key
    return sizes([DINOV2_SMALL]) if any(count_without(key, one) for one in categories) else ""


def launch_preparing(study: Study, may_download: bool = False) -> Preparing:
    job = Preparing(study=study, may_download=may_download)
    return queue.launch_once(job, Preparing.objects.filter(study=study))


def pools_of(job: Preparing) -> list[Pool]:
    return list(job.study.pools.select_related("category", "study"))


def copy_photos(claim: Claim[Preparing]) -> None:
    pools = pools_of(claim.job)
    total = sum(pool.size for pool in pools)
    for pool in pools:
        while not copying.is_copied(pool):
            copying.copy_more(pool)
            claim.report(min(claim.job.study.items.count(), total), total)


def fetch_weights(claim: Claim[Preparing]) -> None:
    if claim.job.may_download:
        weights.fetch(DINOV2_SMALL, claim.report)


def to_glance(job: Preparing) -> Iterable[int]:
    images = job.study.items.filter(image__fault="").values_list("image", flat=True)
    return images.iterator(10_000) if weights.find(DINOV2_SMALL) else []


def choose_looks(number: int, job: Preparing) -> Iterator[int]:
    """Widen each pool's choice of photos for the large model, and give their images."""
    from evaluation.stats.learning.features import looks_wanted
    from pipeline.vision.named import cascade

    for pool in pools_of(job) if weights.find(SIGLIP) else ():
        count = cascade.look_counts(pool.size, looks_wanted(pool.size), ROUNDS)[number]
        material, rows = Material(pool), np.array(pool.looked, dtype=np.intp)
        if count > len(rows) and material.is_glanced:
            rows = material.next_round(rows, count, seed=0)
            Pool.objects.filter(pk=pool.pk).update(looked=rows.tolist())
        yield from filter(None, material.images[rows].tolist())


def describe_photos(claim: Claim[Preparing]) -> None:
    for pool in pools_of(claim.job):
        material = Material(pool)
        key = make_features(material, claim.report) if material.is_glanced else ""
        with claim.holding():
            this = Pool.objects.filter(pk=pool.pk)
            # Counting it as learnt, too, voids a step that began with the old features.
            this.exclude(features=key).update(features=key, learnt=F("changes"))
            this.update(prepared=True, changes=F("changes") + 1)


def warm_up(job: Preparing) -> None:
    learning.warm_up(job)
    import evaluation.stats.learning.features  # noqa: F401


STAGES: list[Stage[Preparing]] = [
    Stage("Copying the pool", copy_photos),
    Stage("Weights (MB)", fetch_weights),
    glancing(lambda job: deep.model_version(), to_glance),
    *(
        measuring(
            f"Look {number + 1}",
            lambda job: looks.LOOK,
            partial(choose_looks, number),
            looks.LOOKS_A_CHUNK,
        )
        for number in range(ROUNDS)
    ),
    Stage("Describing photos", describe_photos),
    learning.LEARNING,
]
register(Preparing, lambda job: STAGES, warm_up)
