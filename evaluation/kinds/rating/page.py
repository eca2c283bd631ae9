"""What the results page shows, as plain values for its template."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.core.paginator import Paginator

from evaluation.kinds.grid.findings import Findings, without_method
from evaluation.kinds.grid.results import GridResults
from evaluation.kinds.grid.tables import agreement_in, overlap_in
from evaluation.models import Arm, Item

CATEGORIES_A_PAGE = 24
PHOTOS_A_PAGE = 1500


@dataclass(frozen=True)
class RatedPhoto:
    item: Item
    clicks: int
    votes: int
    arms: list[Arm]


def context(results: GridResults, number: str | None) -> dict[str, Any]:
    page = Paginator(list(results.clicks.by_category), CATEGORIES_A_PAGE).get_page(number)
    findings = Findings(results)
    return {
        "page": page,
        "categories": details(findings, list(page)),
        "verdict": findings.verdict,
        "coverage": findings.coverage,
        "votes": len(results.clicks.clicked),
        "without_method": without_method(results),
        "raters": len(results.votes.raters),
        "photos": np.count_nonzero(results.clicks.shown),
        "has_positions": results.votes.position.any(),
        "overlap": overlap_in(results),
        "overall_categories": int(findings.rates.overall.any(axis=1).sum()),
        **figures(findings, None),
    }


def figures(findings: Findings, category: int | None) -> dict[str, Any]:
    return {
        "scores": findings.scores(category),
        "comparisons": findings.comparisons(category),
        "agreement": agreement_in(findings.results, category),
    }


def details(findings: Findings, categories: list[int]) -> list[dict[str, Any]]:
    """The findings of each of some categories, with its photos, most clicked first."""
    results, most = findings.results, PHOTOS_A_PAGE // max(len(categories), 1)
    return [
        {
            "category": results.categories[category],
            **figures(findings, category),
            **rated_photos(results, category, most),
        }
        for category in categories
    ]


def rated_photos(results: GridResults, category: int, most: int) -> dict[str, Any]:
    chosen, shown = results.clicks.chosen, results.clicks.shown
    voted = np.flatnonzero((results.category == category) & (shown > 0))
    best = voted[np.lexsort((-shown[voted], -chosen[voted] / shown[voted]))][:most].tolist()
    items = Item.objects.select_related("image").in_bulk([results.items[at].pk for at in best])
    photos = [
        RatedPhoto(
            items[results.items[at].pk],
            int(chosen[at]),
            int(shown[at]),
            [arm for arm, picked in zip(results.arms, results.picked[at], strict=True) if picked],
        )
        for at in best
    ]
    return {"photos": photos, "more": len(voted) - len(best)}
