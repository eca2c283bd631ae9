"""The second half of `full`: compare the kept photos' objects, filter them, and cluster."""

from collections.abc import Iterator
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from pipeline.cache import Measure, cached, missing
from pipeline.methods import appearance
from pipeline.methods.base import Selection
from pipeline.methods.full.ranking import (
    COMPOSITION,
    composition_measure,
    kept_images,
    ranked_pool,
)
from pipeline.models import Layout, Run
from pipeline.vision import default_sizes
from pipeline.vision.distinctiveness import FilterResult, apply_filter, foreign_shares


def object_regions(run: Run) -> Measure:
    key = composition_measure(run).key
    composed = cache(lambda: dict(cached(key, chain(*kept_images(run)))))

    def box_of(image_id: int) -> list[float]:
        return np.frombuffer(composed()[image_id], COMPOSITION)["box"][0].tolist()

    return appearance.descriptor_measure(run, key, box_of)


SIMILARITY = appearance.similarity_stage(object_regions, kept_images)


def select(run: Run) -> Selection:
    ranking = ranked_pool(run)
    photo_of = dict(zip(ranking.images.tolist(), ranking.photos.tolist(), strict=True))
    own, foreign = kept_images(run)
    lost = set(missing(object_regions(run).key, own + foreign))
    rows = np.flatnonzero([image in photo_of and image not in lost for image in own])
    columns = len(own) + np.flatnonzero([image not in lost for image in foreign])
    matrix = appearance.similarity_matrix(run, SIMILARITY, len(own), len(foreign))[rows]
    kept = np.array([photo_of[own[row]] for row in rows], int)

    filtered, filtering = distinguish(run, matrix[:, rows], matrix[:, columns], len(photo_of))
    similarity = matrix[filtered.survives][:, rows[filtered.survives]]
    groups, clustering = appearance.cluster_photos(run, kept[filtered.survives], similarity)
    return Selection(
        ranking=ranking.photos,
        groups=groups,
        scores=ranking.scores,
        boxes=ranking.boxes,
        fates=dict.fromkeys(kept.tolist(), Layout.Fate.DROPPED)
        | dict.fromkeys(kept[filtered.survives].tolist(), Layout.Fate.KEPT)
        | dict.fromkeys(kept[filtered.restored].tolist(), Layout.Fate.RESTORED),
        notes=list(explain(run, len(columns), int(filtered.restored.sum()))),
        details={"keep": len(kept), **filtering, **clustering},
    )


def distinguish(
    run: Run, own: NDArray[np.float32], foreign: NDArray[np.float32], pool: int
) -> tuple[FilterResult, dict[str, int]]:
    """Apply the neighbour filter, if there is anything foreign, and give the numbers it used."""
    if not foreign.size:
        return FilterResult(np.ones(len(own), bool), np.zeros(len(own), bool)), {}
    given = run.parameters
    neighbours = given["neighbours"] or default_sizes.neighbours(len(own))
    fewest = 2 * given["fewest_picks"]
    most = given["most_survivors"] or max(fewest, default_sizes.most_survivors(pool))
    filtered = apply_filter(
        foreign_shares(own, foreign, neighbours), given["foreign_share"], fewest, most
    )
    return filtered, {"others": foreign.shape[1], "neighbours": neighbours, "most_survivors": most}


def explain(run: Run, foreign: int, restored: int) -> Iterator[str]:
    if not foreign:
        if run.inputs["others"]:
            why = "has photos that this one lacks"
        else:
            why = "was there to compare with"
        yield (
            f"The distinctiveness filter did not run, because no other category {why}; "
            "add one and run again for better picks."
        )
    if restored:
        yield f"Few photos passed the filter, so it restored the most distinctive: {restored}."
