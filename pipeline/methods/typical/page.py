"""The paper's browser: what a `typical` run records of its aspects, and how its page reads that."""

from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpRequest
from numpy.typing import NDArray

from pipeline.cache import cached
from pipeline.models import Photo, Run
from pipeline.vision.typical.colours import swatch
from pipeline.vision.typical.fitting import Ranking, Settings, entropy_ranks, passes_filter
from pipeline.vision.typical.records import SIDE, unpack_region

KEY = "typical colours 2"
DEPTH = 100  # photos of each aspect that the page can show
PER_PAGE = 20
SMALLEST_SWATCH = 0.01


def describe_aspects(ranking: Ranking, settings: Settings, photos: NDArray) -> list[dict[str, Any]]:
    model = ranking.model
    return [
        {
            "weight": float(model.weights[aspect]),
            "entropy": abs(float(model.entropies[aspect])),
            "kept": aspect < ranking.kept,
            "reason": reason(ranking, aspect, settings),
            "palette": [
                (swatch(colour), round(100 * float(palette[colour]), 1))
                for colour in np.argsort(-palette).tolist()
                if palette[colour] >= min(SMALLEST_SWATCH, palette.max())
            ],
            "photos": photos[ranking.order(aspect)[:DEPTH]].tolist(),
        }
        for aspect, palette in enumerate(model.palettes)
    ]


def reason(ranking: Ranking, aspect: int, settings: Settings) -> str:
    """Why the entropy filter kept or dropped an aspect."""
    ranks = entropy_ranks(ranking.model)
    place = f"By entropy it is number {ranks[aspect]} of {len(ranks)}, lowest first"
    low, high = settings.alpha * len(ranks), settings.beta * len(ranks)
    if passes_filter(ranks, settings.alpha, settings.beta)[aspect]:
        kept = ranks[: ranking.kept]
        return f"{place}, and the filter keeps numbers {kept.min()} to {kept.max()}."
    if aspect < ranking.kept:
        return f"{place}. The filter would drop every aspect, so the nearest one stays."
    if ranks[aspect] <= low:
        return f"{place}: too few colours, as the filter drops numbers up to {low:g} (alpha)."
    return f"{place}: too mixed, as the filter drops numbers from {high:g} (beta)."


def browser(request: HttpRequest, run: Run) -> dict[str, Any]:
    aspects = run.details["aspects"]
    tab = Paginator(aspects, 1).get_page(request.GET.get("aspect", run.details["ranked_by"]))
    page = Paginator(tab[0]["photos"], PER_PAGE).get_page(request.GET.get("page"))
    photos = run.pool().select_related("image")
    found = run.category.photos.select_related("image").in_bulk(page.object_list)
    columns = {
        "The source's order": list(photos[page.start_index() - 1 : page.end_index()]),
        "Typicality order": [found[pk] for pk in page.object_list if pk in found],
    }
    regions = "regions" in request.GET
    return {
        "aspects": aspects,
        "aspect": tab[0],
        "number": tab.number,
        "aspect_page": page,
        "regions": regions,
        "side": SIDE,
        "columns": {
            title: tiles(shown, page.start_index(), regions) for title, shown in columns.items()
        },
    }


def tiles(photos: list[Photo], first: int, regions: bool) -> list[dict[str, Any]]:
    values = dict(cached(KEY, [photo.image_id for photo in photos])) if regions else {}
    veils = {image: veil(unpack_region(value)) for image, value in values.items()}
    return [
        {"photo": photo, "rank": rank, "veil": veils.get(photo.image_id)}
        for rank, photo in enumerate(photos, first)
    ]


def veil(region: NDArray[np.bool_]) -> str:
    """An SVG path over everything but the region, as a rectangle for each run of pixels."""
    rows, edges = np.nonzero(np.diff(~region, prepend=False, append=False))
    runs = zip(rows[::2], edges[::2], edges[1::2], strict=True)
    return "".join(f"M{left} {y}H{right}v1H{left}z" for y, left, right in runs)
