"""The paper's browser: a `typical` run's aspects, each with its most typical photos."""

from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpRequest
from numpy.typing import NDArray

from pipeline.cache import cached
from pipeline.methods.typical.colours import COLOUR_COUNTS
from pipeline.models import Photo, Run
from pipeline.vision.typical.records import SIDE, unpack_region

PER_PAGE = 20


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
    masks = {}
    if regions:
        values = cached(COLOUR_COUNTS.key, [photo.image_id for photo in photos])
        masks = {image: mask_path(unpack_region(value)) for image, value in values}
    return [
        {"photo": photo, "rank": rank, "mask_path": masks.get(photo.image_id)}
        for rank, photo in enumerate(photos, first)
    ]


def mask_path(region: NDArray[np.bool_]) -> str:
    """An SVG path over everything but the region, as a rectangle for each run of pixels."""
    rows, edges = np.nonzero(np.diff(~region, prepend=False, append=False))
    runs = zip(rows[::2], edges[::2], edges[1::2], strict=True)
    return "".join(f"M{left} {y}H{right}v1H{left}z" for y, left, right in runs)
