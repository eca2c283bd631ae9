"""The last stage of `typical`: fit the aspects, rank by one, and describe all for the page."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.cache import cached
from pipeline.methods.base import Group, Selection
from pipeline.methods.typical.colours import COLOUR_COUNTS
from pipeline.models import Run
from pipeline.vision.typical.colours import swatch
from pipeline.vision.typical.fitting import (
    FilteredAspects,
    Settings,
    entropy_ranks,
    fit_aspects,
    passes_filter,
)
from pipeline.vision.typical.records import unpack_records

DEPTH = 100  # photos of each aspect that the page can show
SMALLEST_SWATCH = 0.01


def settings_of(parameters: dict[str, Any]) -> Settings:
    return Settings(
        aspects=parameters["aspects"],
        alpha=parameters["alpha"],
        beta=parameters["beta"],
        starts=parameters["starts"],
        presence=parameters["counting"] == "presence",
        contrast=parameters["weighting"] == "contrast",
    )


def load(run: Run) -> tuple[NDArray[np.intp], NDArray[np.void]]:
    """The ids and records of the pool's measured photos."""
    photo_of = dict(run.pool().values_list("image", "id"))
    images, records = unpack_records(cached(COLOUR_COUNTS.key, photo_of))
    return np.array([photo_of[image] for image in images]), records


def select(run: Run) -> Selection:
    photos, records = load(run)
    settings = settings_of(run.parameters)
    fitted = fit_aspects(records["inside"], records["border"], settings, run.seed)

    aspect = min(run.parameters["rank_by"], fitted.kept) - 1
    order, has_object = fitted.order(aspect), records["inside"].sum(axis=1) > 0
    picks = order[has_object[order]][: run.parameters["picks"]]
    typicality = fitted.model.typicality[order, aspect]
    return Selection(
        ranking=photos[order],
        groups=[Group(photo) for photo in photos[picks].tolist()],
        scores=typicality / typicality[0],
        boxes=np.where(has_object[:, None], records["box"], np.nan)[order],
        notes=list(explain(run, len(fitted.model.palettes), aspect, int((~has_object).sum()))),
        details={"aspects": describe_aspects(fitted, settings, photos), "ranked_by": aspect + 1},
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


def describe_aspects(
    fitted: FilteredAspects, settings: Settings, photos: NDArray
) -> list[dict[str, Any]]:
    model = fitted.model
    return [
        {
            "weight": float(model.weights[aspect]),
            "entropy": abs(float(model.entropies[aspect])),
            "kept": aspect < fitted.kept,
            "reason": reason(fitted, aspect, settings),
            "palette": [
                (swatch(colour), round(100 * float(palette[colour]), 1))
                for colour in np.argsort(-palette).tolist()
                if palette[colour] >= min(SMALLEST_SWATCH, palette.max())
            ],
            "photos": photos[fitted.order(aspect)[:DEPTH]].tolist(),
        }
        for aspect, palette in enumerate(model.palettes)
    ]


def reason(fitted: FilteredAspects, aspect: int, settings: Settings) -> str:
    """Why the entropy filter kept or dropped an aspect."""
    ranks = entropy_ranks(fitted.model)
    place = f"By entropy it is number {ranks[aspect]} of {len(ranks)}, lowest first"
    low, high = settings.alpha * len(ranks), settings.beta * len(ranks)
    if passes_filter(ranks, settings.alpha, settings.beta)[aspect]:
        kept = ranks[: fitted.kept]
        return f"{place}, and the filter keeps numbers {kept.min()} to {kept.max()}."
    if aspect < fitted.kept:
        return f"{place}. The filter would drop every aspect, so the nearest one stays."
    if ranks[aspect] <= low:
        return f"{place}: too few colours, as the filter drops numbers up to {low:g} (alpha)."
    return f"{place}: too mixed, as the filter drops numbers from {high:g} (beta)."
