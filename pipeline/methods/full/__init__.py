"""`full`: Berg and Berg's method of composition, then distinctiveness, then clusters."""

from functools import cache
from itertools import chain

import numpy as np
from django import forms

from pipeline.cache import Measure, measuring
from pipeline.methods import appearance
from pipeline.methods.appearance import count_field
from pipeline.methods.base import Method, selecting
from pipeline.methods.full.ranking import (
    KEEP_BEST,
    composing,
    composition_measure,
    kept_images,
    prepare,
    to_compose,
)
from pipeline.methods.full.selection import SIMILARITY, object_regions, select
from pipeline.models import CompositionVersion
from pipeline.models.composition import SHIPPED

NARROWEST_RANGE = 0.1  # Any range of areas this wide holds some layout of the grid.


class Parameters(appearance.AppearanceParameters):
    field_order = [
        "smallest_box",
        "largest_box",
        "horizon",
        "keep",
        "others",
        "others_ranked",
        "neighbours",
        "foreign_share",
        "most_survivors",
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


def default_composition() -> Measure:
    """What a run would measure if it were launched now, with no parameter changed."""
    defaults = {name: field.initial for name, field in Parameters.base_fields.items()}
    return composing(CompositionVersion.current().digest, defaults)


@cache
def warm_up_composition() -> None:
    CompositionVersion(arrays=SHIPPED.read_bytes()).model.compose(np.zeros((1, 1, 3), np.uint8))


def warm_up() -> None:
    appearance.warm_up()
    warm_up_composition()


METHOD = Method(
    name="full",
    summary="Berg and Berg’s method: keeps photos with one large, clear object, drops those that "
    "look like other categories, and clusters the rest. Quick.",
    stages=[
        measuring("Composition", composition_measure, to_compose, per_chunk=1000),
        KEEP_BEST,
        measuring(
            "Appearance", object_regions, lambda run: chain(*kept_images(run)), per_chunk=250
        ),
        SIMILARITY,
        selecting("Filter and clusters", select),
    ],
    parameters=Parameters,
    drops="These ranked high, but are not distinctive of the category.",
    colour=0,
    default=True,
    prepare=prepare,
    warm_up=warm_up,
    template="pipeline/methods/numbers.html",
)
