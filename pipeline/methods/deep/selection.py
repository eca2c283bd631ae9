"""The last stage of `deep`: revise the shortlist's scores, pick, and cluster round the picks."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import UserError
from pipeline.methods.base import Group, Selection
from pipeline.methods.deep.descriptors import descriptor_loader
from pipeline.methods.deep.model import model_of
from pipeline.methods.deep.shortlist import NO_PHOTOS, shortlist_of
from pipeline.models import Layout, Run
from pipeline.vision.deep.arrays import Rows

if TYPE_CHECKING:
    from pipeline.vision.deep.picking import Load, ScoredPool

SMALL_POOL = 20


def select(run: Run) -> Selection:
    from pipeline.vision.deep import picking

    shortlist = shortlist_of(run)
    photo_of = dict(run.pool().values_list("image", "id"))
    # Photos may have been deleted or set aside since the shortlist was made.
    left = np.array([image in photo_of for image in shortlist.images.tolist()])
    images, pool, rows = shortlist.among(left)
    if not len(rows):
        raise UserError(NO_PHOTOS)

    model = model_of(run.version)
    load = descriptor_loader(run, model.glance_encoder, images)
    load_close = descriptor_loader(run, model.close_encoder, images)
    pool = picking.rescore(pool, rows, load_close, model.close_scorer)
    picks = pick(run, pool, load, rows)
    photos = np.array([photo_of[image] for image in images.tolist()])
    order = np.argsort(-pool.scores, kind="stable")
    return selection_of(pool, load, photos, order, rows, picks, list(explain(pool, picks)))


def pick(run: Run, pool: "ScoredPool", load: "Load", rows: Rows) -> Rows:
    from pipeline.vision.deep.picking import embeddings, pick_varied

    given = run.parameters
    return pick_varied(pool, rows, embeddings(load, rows), given["picks"], given["variety"])


def selection_of(
    pool: "ScoredPool",
    load: "Load",
    photos: NDArray[np.int64],
    order: Rows,
    kept: Rows,
    picks: Rows,
    notes: list[str],
) -> Selection:
    """`photos` has the id of each row of the pool, and `order` ranks the rows."""
    from pipeline.vision.deep.picking import assign_clusters

    clusters = assign_clusters(pool, load, picks) if len(picks) else []
    return Selection(
        ranking=photos[order],
        groups=[
            Group(photos[pick], {photos[row]: value for row, value in members.items()})
            for pick, members in zip(picks, clusters, strict=True)
        ],
        scores=pool.scores[order],
        boxes=pool.photos["box"][order],
        fates=dict.fromkeys(photos[kept].tolist(), Layout.Fate.KEPT),
        notes=notes,
        details={"senses": describe_senses(pool, picks)},
    )


def describe_senses(pool: "ScoredPool", picks: Rows) -> list[dict[str, object]]:
    senses, clear = pool.photos["sense"], pool.clear
    return [
        {
            "photos": int((clear & (senses == sense)).sum()),
            "ranks": (1 + np.flatnonzero(senses[picks] == sense)).tolist(),
        }
        for sense in range(len(pool.senses))
    ]


def explain(pool: "ScoredPool", picks: Rows) -> Iterator[str]:
    if len(pool.photos) < SMALL_POOL:
        yield "The pool is too small to show clearly what it is about; add photos for better picks."
    elif doubtful := int((pool.photos["relevance"][picks] <= 0).sum()):
        yield f"Few photos clearly share a subject, so the last picks may be off topic: {doubtful}."
