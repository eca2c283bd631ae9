"""A clean-up's staff page: how far it has got, and overruling a label."""

from collections import Counter
from collections.abc import Callable
from operator import attrgetter, itemgetter

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from evaluation.kinds.cleanup import decisions
from evaluation.kinds.cleanup.decisions import Verdict
from evaluation.kinds.grid import labels
from evaluation.models import Item, Study
from evaluation.views.staff.actions import action, author
from evaluation.views.staff.results import results_for
from pipeline.errors import UserError

PHOTOS_A_PAGE = 60
RULINGS = {"accept": True, "reject": False, "undo": None}
SHELVES: dict[str, Callable[[Verdict], bool]] = {
    "accepted": lambda one: one.status == "accepted",
    "rejected": lambda one: one.status == "rejected",
    "open": lambda one: one.status == "open",
    "doubtful": lambda one: one.is_doubtful,
    "overruled": lambda one: one.decided_by == "admin",
}


def progress(request: HttpRequest, pk: int) -> HttpResponse:
    results = results_for(request, pk)
    if results.study.kind != "cleanup":
        raise Http404
    agreed = labels.consensus_of(results)
    found = decisions.verdicts(results, agreed)
    counts = {name: sum(map(holds, found)) for name, holds in SHELVES.items()}
    if (shelf := request.GET.get("show", "")) not in SHELVES:
        shelf = next(filter(counts.get, SHELVES), "open")
    category = request.GET.get("category", "")
    shown = [one for one in filter(SHELVES[shelf], found) if category in ("", one.category)]
    paginator = Paginator(sorted(shown, key=attrgetter("confidence")), PHOTOS_A_PAGE)
    page = paginator.get_page(request.GET.get("page"))
    items = Item.objects.select_related("image", "label").in_bulk([one.item for one in page])
    tally = Counter((one.category, one.status) for one in found)
    context = {
        "study": results.study,
        "results": results,
        "counts": counts,
        "total": len(found),
        "settled": len(found) - counts["open"],
        "votes": len(results.clicks.image),
        "most_votes": len(found) * results.study.quota,
        "categories": [
            (each.name, [tally[each.name, status] for status in ("accepted", "rejected", "open")])
            for each in results.categories
        ],
        "raters": sorted(labels.accuracy_rows(results, agreed), key=itemgetter(2)),
        "shelf": shelf,
        "category": category,
        "page": page,
        "photos": [(items[one.item], one) for one in page],
    }
    return render(request, "evaluation/kinds/cleanup/results.html", context)


@action
def overrule(request: HttpRequest, study: Study, item: int) -> None:
    photo = get_object_or_404(Item, pk=item, label__study=study)
    if (ruling := request.POST.get("ruling", "")) not in RULINGS:
        raise UserError("Choose whether to accept the photo, reject it or leave it to the raters.")
    decisions.overrule(photo, RULINGS[ruling], author(request))


urlpatterns = [
    path("studies/<int:pk>/labels/", progress, name="labels"),
    path("studies/<int:pk>/labels/<int:item>/", overrule, name="overrule"),
]
