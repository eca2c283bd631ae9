"""The work of `deep`'s stages: load, call vision, store."""

from collections.abc import Iterator
from functools import cache, lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from PIL.Image import Image as Picture

from pipeline.cache import Measure, cached
from pipeline.errors import UserError
from pipeline.jobs.stages import Claim, outputs
from pipeline.methods.base import Group, Selection
from pipeline.methods.deep import SHORTLIST, model_file, model_version
from pipeline.models import Layout, Run
from pipeline.vision.deep import picking
from pipeline.vision.deep.descriptors import CLOSE, GLANCE, Detail, Eye, Looks
from pipeline.vision.deep.model import Model, load_model
from pipeline.vision.deep.picking import Load, Rows, Survey
from pipeline.vision.deep.senses import Sense
from pipeline.vision.networks.dinov2 import PATCH, Network
from pipeline.vision.networks.weights import ADVICE, fetch_weights, find_weights

SMALL_POOL = 20


@lru_cache(maxsize=1)
def model_of(version: str) -> Model:
    if version != model_version():
        raise UserError(
            "This worker's model for deep is not the one that the run began with; "
            "give every machine the same ICONIC_DEEP_MODEL, and launch a new run."
        )
    return load_model(model_file())


@lru_cache(maxsize=1)
def network_for(version: str, file: Path) -> Network:
    signature, network = model_of(version).signature, Network(file)
    if signature.shape != network.signature.shape or not np.allclose(
        signature, network.signature, rtol=0.01, atol=0.01
    ):
        raise UserError(f"{file} is not the network that deep's model was fitted on; {ADVICE}.")
    return network


def warm_up() -> None:
    if file := find_weights(settings.DEEP_WEIGHTS):
        network_for(model_version(), file)


def get_weights(claim: Claim[Run]) -> None:
    network_for(claim.job.version, fetch_weights(settings.DEEP_WEIGHTS, claim.report))


def key(run: Run, detail: Detail) -> str:
    return f"deep {run.version} {detail.side} {detail.regions}"


def looking(run: Run, eye: Eye) -> Measure:
    # A worker on another machine than the first stage's may still have to download.
    network = cache(lambda: network_for(run.version, fetch_weights(settings.DEEP_WEIGHTS)))

    def compute(picture: Picture, image_id: int) -> bytes:
        return eye.look(network().features(picture, eye.detail.side)).tobytes()

    return Measure(key(run, eye.detail), compute, at_least=eye.detail.side * PATCH)


def glancing(run: Run) -> Measure:
    return looking(run, model_of(run.version).glance.eye)


def looking_closely(run: Run) -> Measure:
    return looking(run, model_of(run.version).close.eye)


def loader(run: Run, detail: Detail, images: Rows) -> Load:
    record = model_of(run.version).record(detail)

    def load(rows: Rows) -> Looks:
        values = [value for _, value in cached(key(run, detail), images[rows])]
        if len(values) < len(rows):
            raise UserError("Photos were deleted during the run; launch a new one.")
        return np.frombuffer(b"".join(values), record)

    return load


def pool_images(run: Run) -> list[int]:
    return list(run.pool().order_by("position", "id").values_list("image", flat=True))


def make_shortlist(claim: Claim[Run]) -> bytes:
    run: Run = claim.job
    images = np.array(pool_images(run), int)
    require_photos(images)
    load, given = loader(run, GLANCE, images), run.parameters
    survey = picking.survey_pool(load, len(images), model_of(run.version).glance.mixer, run.seed)
    count = given["shortlist"] or picking.shortlist_size(len(images), given["picks"])
    rows = picking.shortlist(survey, load, max(count, given["picks"]))
    senses: dict[str, Any] = dict(zip(Sense._fields, zip(*survey.senses, strict=True), strict=True))
    np.savez(output := BytesIO(), images=images, rows=rows, verdicts=survey.verdicts, **senses)
    return output.getvalue()


def recall(run: Run) -> tuple[Rows, Survey, Rows]:
    """The pool's image ids, its survey and its shortlisted rows, as `make_shortlist` left them."""
    [output] = outputs(run, SHORTLIST)
    with np.load(BytesIO(output)) as saved:
        senses = list(map(Sense, *(saved[field] for field in Sense._fields)))
        return saved["images"], Survey(senses, saved["verdicts"]), saved["rows"]


def shortlisted(run: Run) -> list[int]:
    images, _, rows = recall(run)
    return images[rows].tolist()


def select(run: Run) -> Selection:
    images, survey, rows = recall(run)
    photo_of = dict(run.pool().values_list("image", "id"))
    # Photos may have been deleted or set aside since the shortlist was made.
    left = np.array([image in photo_of for image in images.tolist()])
    rows = (np.cumsum(left) - 1)[rows[left[rows]]]
    images, survey = images[left], survey._replace(verdicts=survey.verdicts[left])
    require_photos(rows)

    load, given, model = loader(run, GLANCE, images), run.parameters, model_of(run.version)
    survey = picking.look_closer(survey, rows, loader(run, CLOSE, images), model.close.mixer)
    vectors = picking.summaries(load, rows)
    picks = picking.spread(survey, rows, vectors, given["picks"], given["variety"])
    photos = np.array([photo_of[image] for image in images.tolist()])
    order = np.argsort(-survey.scores, kind="stable")
    return Selection(
        ranking=photos[order],
        groups=[
            Group(photos[pick], {photos[row]: value for row, value in members.items()})
            for pick, members in zip(picks, picking.gather(survey, load, picks), strict=True)
        ],
        scores=survey.scores[order],
        boxes=survey.verdicts["box"][order],
        fates=dict.fromkeys(photos[rows].tolist(), Layout.Fate.KEPT),
        notes=list(explain(survey, picks)),
        details={"senses": describe_senses(survey, picks)},
    )


def require_photos(rows: Rows) -> None:
    if not len(rows):
        raise UserError("None of the pool's photos can be read any more; add some and run again.")


def describe_senses(survey: Survey, picks: Rows) -> list[dict[str, object]]:
    senses, clear = survey.verdicts["sense"], survey.clear
    return [
        {
            "photos": int((clear & (senses == sense)).sum()),
            "ranks": (1 + np.flatnonzero(senses[picks] == sense)).tolist(),
        }
        for sense in range(len(survey.senses))
    ]


def explain(survey: Survey, picks: Rows) -> Iterator[str]:
    if len(survey.verdicts) < SMALL_POOL:
        yield "The pool is too small to show clearly what it is about; add photos for better picks."
    elif doubtful := int((survey.verdicts["relevance"][picks] <= 0).sum()):
        yield f"Few photos clearly share a subject, so the last picks may be off topic: {doubtful}."
