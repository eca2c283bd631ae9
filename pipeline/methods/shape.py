"""`shape`: Berg and Berg's baseline, which clusters random photos by their whole pictures."""

import json

import numpy as np

from pipeline.cache import Measure, measuring
from pipeline.jobs.stages import Claim, Stage, outputs
from pipeline.methods import appearance
from pipeline.methods.base import Method, Selection, selecting
from pipeline.models import Layout, Run


class Parameters(appearance.AppearanceParameters):
    field_order = ["keep"]

    keep = appearance.count_field("Photos drawn by chance.", 1000)


def draw(claim: Claim[Run]) -> bytes:
    run = claim.job
    pool = np.array(run.pool().values_list("image", flat=True))
    chosen = np.random.default_rng(run.seed).permutation(pool)[: run.parameters["keep"]]
    return json.dumps(chosen.tolist()).encode()


DRAW = Stage("Draw", draw)


def drawn(run: Run) -> list[int]:
    return json.loads(next(outputs(run, DRAW)))


def whole_pictures(run: Run) -> Measure:
    return appearance.descriptor_measure(run, "the whole picture", lambda image_id: (0, 0, 1, 1))


SIMILARITY = appearance.similarity_stage(whole_pictures, lambda run: (drawn(run), []))


def select(run: Run) -> Selection:
    images = drawn(run)
    photo_of = dict(run.pool().filter(image__in=images).values_list("image", "id"))
    usable = np.flatnonzero([image in photo_of for image in images])
    photos = np.array([photo_of[images[index]] for index in usable])
    similarity = appearance.similarity_matrix(run, SIMILARITY, len(images))[np.ix_(usable, usable)]
    groups, used = appearance.cluster_photos(run, photos, similarity)
    return Selection(
        ranking=photos,
        groups=groups,
        fates=dict.fromkeys(photos.tolist(), Layout.Fate.KEPT),
        details={"keep": len(photos), **used},
    )


METHOD = Method(
    name="shape",
    summary="Clusters random photos by the whole picture’s shape: the paper’s baseline. Quick.",
    stages=[
        DRAW,
        measuring("Appearance", whole_pictures, drawn, per_chunk=250),
        SIMILARITY,
        selecting("Clusters", select),
    ],
    parameters=Parameters,
    colour=1,
    default=True,
    ranks=False,
    warm_up=appearance.warm_up,
    template="pipeline/methods/numbers.html",
)
