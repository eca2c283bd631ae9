"""`typical`: Tezuka and Maeda's aspect model of the colours in each photo's object region."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

import numpy as np
from django import forms
from numpy.typing import NDArray
from PIL.Image import Image as Picture

from pipeline.cache import Measure, cached, measuring
from pipeline.methods.base import Group, Method, Selection, selecting
from pipeline.methods.typical.page import KEY, browser, describe_aspects
from pipeline.models import Run
from pipeline.vision.typical.fitting import Settings, passes_filter, rank
from pipeline.vision.typical.records import SIDE, unpack_records

REGION = "pipeline.vision.typical.region"  # It needs OpenCV, so only workers load it.


class Parameters(forms.Form):
    picks = forms.IntegerField(initial=10, min_value=1, max_value=100)
    aspects = forms.IntegerField(
        initial=Settings.aspects, min_value=1, max_value=50, help_text="Colour schemes to look for."
    )
    alpha = forms.FloatField(
        initial=Settings.alpha,
        min_value=0,
        max_value=1,
        help_text="Drops this share of aspects, lowest entropy first.",
    )
    beta = forms.FloatField(
        initial=Settings.beta,
        min_value=0,
        max_value=1,
        help_text="Drops aspects from this share upwards; 1 drops none.",
    )
    rank_by = forms.IntegerField(
        initial=1, min_value=1, help_text="1 for the top aspect, 2 for the second, and so on."
    )
    starts = forms.IntegerField(
        initial=Settings.starts, min_value=1, max_value=100, help_text="Seeded starts of EM."
    )
    counting = forms.ChoiceField(
        initial="pixels", choices=[("pixels", "Pixels of each colour"), ("presence", "Presence")]
    )
    weighting = forms.ChoiceField(
        initial="contrast",
        choices=[("contrast", "Favour object colours"), ("none", "None, as in the paper")],
    )

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        ranks = np.arange(1, given["aspects"] + 1)
        kept = passes_filter(ranks, given["alpha"], given["beta"]).sum()
        if kept < given["rank_by"]:
            raise forms.ValidationError(
                f"The filter keeps {kept} of {len(ranks)} aspects, too few to rank by aspect "
                f"{given['rank_by']}; lower alpha, raise beta or ask for more aspects."
            )


def settings_of(parameters: dict[str, Any]) -> Settings:
    return Settings(
        **{name: parameters[name] for name in ("aspects", "alpha", "beta", "starts")},
        presence=parameters["counting"] == "presence",
        contrast=parameters["weighting"] == "contrast",
    )


def count_colours(picture: Picture, image_id: int) -> bytes:
    return import_module(REGION).measure(picture)


def load(run: Run) -> tuple[NDArray[np.intp], NDArray[np.void]]:
    """The ids and records of the pool's measured photos."""
    photo_of = dict(run.pool().values_list("image", "id"))
    images, records = unpack_records(cached(KEY, photo_of))
    return np.array([photo_of[image] for image in images]), records


def select(run: Run) -> Selection:
    photos, records = load(run)
    settings = settings_of(run.parameters)
    ranking = rank(records["inside"], records["border"], settings, run.seed)

    aspect = min(run.parameters["rank_by"], ranking.kept) - 1
    order, has_object = ranking.order(aspect), records["inside"].sum(axis=1) > 0
    picks = order[has_object[order]][: run.parameters["picks"]]
    typicality = ranking.model.typicality[order, aspect]
    return Selection(
        ranking=photos[order],
        groups=[Group(photo) for photo in photos[picks].tolist()],
        scores=typicality / typicality[0],
        boxes=np.where(has_object[:, None], records["box"], np.nan)[order],
        notes=list(explain(run, len(ranking.model.palettes), aspect, int((~has_object).sum()))),
        details={"aspects": describe_aspects(ranking, settings, photos), "ranked_by": aspect + 1},
    )


def explain(run: Run, aspects: int, aspect: int, blank: int) -> Iterator[str]:
    if aspects < run.parameters["aspects"]:
        yield (
            f"The pool has too few photos or colours for {run.parameters['aspects']} aspects, "
            f"so the model has {aspects}."
        )
    if aspect + 1 < run.parameters["rank_by"]:
        yield f"The ranking is by aspect {aspect + 1}, the last that the filter kept."
    if blank:
        yield f"Photos in which nothing differs from the border rank last: {blank:,} here."


METHOD = Method(
    name="typical",
    summary="Ranks photos by the colours that the pool's objects share. For things known by "
    "their colour, such as flowers. Quick.",
    stages=[
        measuring(
            "Colours",
            lambda run: Measure(KEY, count_colours, at_least=SIDE),
            lambda run: run.pool().values_list("image", flat=True),
        ),
        selecting("Aspects", select),
    ],
    parameters=Parameters,
    warm_up=lambda: import_module(REGION),
    template="pipeline/methods/typical.html",
    context=browser,
)
