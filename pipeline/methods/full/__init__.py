"""`full`: Berg and Berg's method of composition, then distinctiveness, then clusters."""

from collections.abc import Iterator
from functools import cache
from itertools import chain

import numpy as np
from django import forms
from numpy.typing import NDArray

from pipeline.cache import Measure, cached, measuring, missing
from pipeline.methods import appearance
from pipeline.methods.appearance import count_field
from pipeline.methods.base import Method, Selection, selecting
from pipeline.methods.full.ranking import (
    COMPOSED,
    KEEP_BEST,
    composing,
    prepare,
    ranked_pool,
    sides,
    to_compose,
)
from pipeline.models import CompositionVersion, Layout, Run
from pipeline.models.composition import SHIPPED
from pipeline.vision import default_sizes
from pipeline.vision.distinctiveness import Verdicts, foreign_shares, sift

NARROWEST_RANGE = 0.1  # Any range of areas this wide holds some layout of the grid.


class Parameters(appearance.AppearanceParameters):
    field_order = [
        *("smallest_box", "largest_box", "horizon", "keep", "others", "others_ranked"),
        *("neighbours", "foreign_share", "most_survivors"),
    ]

    smallest_box = forms.FloatField(
        initial=0.25, min_value=0, max_value=1, help_text="As a share of the picture."
    )
    largest_box = forms.FloatField(
        initial=0.85, min_value=0, max_value=1, help_text="As a share of the picture."
    )
    horizon = forms.FloatField(
        initial=0.25,
        min_value=0,
        max_value=1,
        help_text="How much a strong horizon lowers a score.",
    )
    keep = count_field("Best-composed photos. Blank for 1,000, or half of a smaller pool.")
    others = count_field("Other categories’ photos in the filter. Blank for as many as are kept.")
    others_ranked = forms.IntegerField(
        initial=10_000, min_value=1, help_text="The most photos ranked to find those."
    )
    neighbours = count_field("Blank for 20, or a third of the kept photos if that is fewer.")
    foreign_share = forms.FloatField(
        initial=0.5,
        min_value=0,
        max_value=1,
        help_text="Drops a photo with more than this share of neighbours from other categories.",
    )
    most_survivors = count_field("Of the filter. Blank for a tenth of the pool, and 20 at least.")

    def clean(self) -> None:
        given = self.cleaned_data
        if (
            not self.errors
            and round(given["largest_box"] - given["smallest_box"], 9) < NARROWEST_RANGE
        ):
            raise forms.ValidationError(
                f"The largest box must exceed the smallest by {NARROWEST_RANGE} or more."
            )


def object_regions(run: Run) -> Measure:
    key = composing(run).key
    composed = cache(lambda: dict(cached(key, chain(*sides(run)))))

    def box_of(image_id: int) -> list[float]:
        return np.frombuffer(composed()[image_id], COMPOSED)["box"][0].tolist()

    return appearance.describing(run, key, box_of)


SIMILARITY = appearance.comparing(object_regions, sides)


def select(run: Run) -> Selection:
    ranking = ranked_pool(run)
    photo_of = dict(zip(ranking.images.tolist(), ranking.photos.tolist(), strict=True))
    own, foreign = sides(run)
    lost = set(missing(object_regions(run).key, own + foreign))
    rows = np.flatnonzero([image in photo_of and image not in lost for image in own])
    columns = len(own) + np.flatnonzero([image not in lost for image in foreign])
    matrix = appearance.compared(run, SIMILARITY, len(own), len(foreign))[rows]
    kept = np.array([photo_of[own[row]] for row in rows], int)

    verdicts, filtering = distinguish(run, matrix[:, rows], matrix[:, columns], len(photo_of))
    similarity = matrix[verdicts.survives][:, rows[verdicts.survives]]
    groups, clustering = appearance.cluster_photos(run, kept[verdicts.survives], similarity)
    return Selection(
        ranking=ranking.photos,
        groups=groups,
        scores=ranking.scores,
        boxes=ranking.boxes,
        fates=dict.fromkeys(kept.tolist(), Layout.Fate.DROPPED)
        | dict.fromkeys(kept[verdicts.survives].tolist(), Layout.Fate.KEPT)
        | dict.fromkeys(kept[verdicts.restored].tolist(), Layout.Fate.RESTORED),
        notes=list(explain(run, len(columns), int(verdicts.restored.sum()))),
        details={"keep": len(kept), **filtering, **clustering},
    )


def distinguish(
    run: Run, own: NDArray[np.float32], foreign: NDArray[np.float32], pool: int
) -> tuple[Verdicts, dict[str, int]]:
    """Apply the neighbour filter, if there is anything foreign, and give the numbers it used."""
    if not foreign.size:
        return Verdicts(np.ones(len(own), bool), np.zeros(len(own), bool)), {}
    given = run.parameters
    neighbours = given["neighbours"] or default_sizes.neighbours(len(own))
    fewest = 2 * given["fewest_picks"]
    most = given["most_survivors"] or max(fewest, default_sizes.most_survivors(pool))
    verdicts = sift(foreign_shares(own, foreign, neighbours), given["foreign_share"], fewest, most)
    return verdicts, {"others": foreign.shape[1], "neighbours": neighbours, "most_survivors": most}


def explain(run: Run, foreign: int, restored: int) -> Iterator[str]:
    if not foreign:
        why = (
            "has photos that this one lacks"
            if run.inputs["others"]
            else "was there to compare with"
        )
        yield (
            f"The distinctiveness filter did not run, because no other category {why}; "
            "add one and run again for better picks."
        )
    if restored:
        yield f"Few photos passed the filter, so it restored the most distinctive: {restored}."


def warm_up() -> None:
    appearance.warm_up()
    CompositionVersion(arrays=SHIPPED.read_bytes()).model.compose(np.zeros((1, 1, 3), np.uint8))


METHOD = Method(
    name="full",
    summary="Berg and Berg’s method: keeps photos with one large, clear object, drops those that "
    "look like other categories, and clusters the rest. Quick.",
    stages=[
        measuring("Composition", composing, to_compose, per_chunk=1000),
        KEEP_BEST,
        measuring("Appearance", object_regions, lambda run: chain(*sides(run)), per_chunk=250),
        SIMILARITY,
        selecting("Filter and clusters", select),
    ],
    parameters=Parameters,
    default=True,
    prepare=prepare,
    warm_up=warm_up,
    template="pipeline/methods/numbers.html",
)
