"""A clean-up's staff page: how far it has got, and overruling a label."""

from collections import Counter
from collections.abc import Callable
from operator import attrgetter, itemgetter
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.middleware import HtmxDetails

from evaluation.kinds.cleanup import decisions, last_look
from evaluation.kinds.cleanup.decisions import Decision
from evaluation.kinds.cleanup.guesses import guesses_of
from evaluation.kinds.grid import labels
from evaluation.kinds.grid.results import GridResults
from evaluation.models import Item, Study
from evaluation.views.staff.actions import action, author
from pipeline.errors import UserError

PHOTOS_A_PAGE = 60
RULINGS = {"accept": True, "reject": False, "undo": None}
TABS: dict[str, Callable[[Decision], bool]] = {
    "accepted": lambda one: one.status == "accepted",
    "rejected": lambda one: one.status == "rejected",
    "open": lambda one: one.is_waiting,
    "doubtful": lambda one: one.is_doubtful,
    "overruled": lambda one: one.decided_by == "admin",
}


def results_context(request: HttpRequest, results: GridResults) -> dict[str, Any]:
    agreed = labels.consensus_of(results)
    found = decisions.decisions(results, agreed)
    counts = {name: sum(map(holds, found)) for name, holds in TABS.items()}
    if (tab := request.GET.get("show", "")) not in TABS:
        tab = next(filter(counts.get, TABS), "open")
    category = request.GET.get("category", "")
    shown = [one for one in filter(TABS[tab], found) if category in ("", one.category)]
    paginator = Paginator(sorted(shown, key=attrgetter("confidence")), PHOTOS_A_PAGE)
    page = paginator.get_page(request.GET.get("page"))
    items = Item.objects.select_related("image", "label").in_bulk([one.item for one in page])
    tally = Counter((one.category, one.status) for one in found)
    return {
        **last_look.context(request, last_look.Accepted(results, found, guesses_of(results))),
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
        "tab": tab,
        "category": category,
        "page": page,
        "photos": [(items[one.item], one) for one in page],
    }


@action
def overrule(request: HttpRequest, study: Study, item: int) -> HttpResponse | None:
    photo = get_object_or_404(Item, pk=item, category__study=study, category__study__kind="cleanup")
    if (ruling := request.POST.get("ruling", "")) not in RULINGS:
        raise UserError("Choose whether to accept the photo, reject it or leave it to the raters.")
    decisions.overrule(photo, RULINGS[ruling], author(request))
    # The page swaps this part of itself, where a reload would lose the keyboard's place.
    htmx = HtmxDetails(request)
    back = htmx.current_url_abs_path if htmx.target == "labels" else None
    return redirect(back) if back and url_has_allowed_host_and_scheme(back, None) else None


urlpatterns = [path("labels/<int:item>/", overrule, name="overrule")]
