"""What the results page shows, as plain values for its template."""

from typing import Any

from django.core.paginator import Paginator

from evaluation.kinds.grid.results import GridResults
from evaluation.kinds.grid.tables import agreement_in
from evaluation.kinds.ranking.precision import Precision
from pipeline.names import sort_key

CATEGORIES_A_PAGE = 24


def context(results: GridResults, number: str | None) -> dict[str, Any]:
    precision = Precision(results)
    by_group = sorted(
        precision.categories, key=lambda scope: (not scope.group, sort_key(scope.group))
    )
    page = Paginator(by_group, CATEGORIES_A_PAGE).get_page(number)
    return {
        "precision": precision,
        "verdict": precision.overall.verdict,
        "votes": len(results.clicks.clicked),
        "agreement": agreement_in(results),
        "summaries": [(scope, precision.table(scope)) for scope in precision.summaries],
        "differences": [
            (scope, precision.compare(scope, precision.main)) for scope in precision.summaries
        ],
        "page": page,
        "categories": [(scope, precision.table(scope)) for scope in page],
    }
