"""The results page of a ranking study."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from evaluation.kinds.grid.tables import agreement_in
from evaluation.kinds.ranking.precision import Precision
from evaluation.views.staff.results import CATEGORIES_A_PAGE, results_for


def ranking_results(request: HttpRequest, pk: int) -> HttpResponse:
    results = results_for(request, pk)
    if results.study.kind != "ranking":
        return redirect("evaluation:results", pk)
    precision = Precision(results)
    by_group = sorted(precision.categories, key=lambda scope: (not scope.group, scope.group))
    page = Paginator(by_group, CATEGORIES_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "study": results.study,
        "results": results,
        "precision": precision,
        "votes": len(results.clicks.clicked),
        "agreement": agreement_in(results),
        "summaries": [(scope, precision.table(scope)) for scope in precision.summaries],
        "differences": [
            (scope, precision.compare(scope, precision.main)) for scope in precision.summaries
        ],
        "page": page,
        "categories": [(scope, precision.table(scope)) for scope in page],
    }
    return render(request, "evaluation/kinds/ranking/results.html", context)


urlpatterns = [path("studies/<int:pk>/precision/", ranking_results, name="ranking-results")]
