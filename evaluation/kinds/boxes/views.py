"""Staff pages for boxes: a study's progress, reviewing a photo, and importing."""

from operator import itemgetter

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from evaluation.kinds.boxes import consensus, tables
from evaluation.kinds.boxes.consensus import State
from evaluation.kinds.cleanup.views import PHOTOS_A_PAGE
from evaluation.models import Item, Outline, Study
from evaluation.views.staff.actions import action, author
from evaluation.views.staff.results import results_for


def items_in(study: Study, state: str) -> QuerySet[Item]:
    unanswered = Q(outline=None) if state == State.OPEN else Q()
    items = Item.objects.filter(category__study=study, withdrawn=False).exclude(image=None)
    return items.filter(Q(outline__state=state) | unanswered)


def progress(request: HttpRequest, pk: int) -> HttpResponse:
    results = results_for(request, pk)
    if (study := results.study).kind != "boxes":
        raise Http404
    counts = {state: items_in(study, state).count() for state in State.values}
    if (shelf := request.GET.get("show", "")) not in counts:
        shelf = next(filter(counts.get, counts), State.OPEN.value)
    items = items_in(study, shelf).select_related("image", "outline")
    context = {
        "study": study,
        "results": results,
        "counts": counts,
        "shelves": [(state, label, counts[state]) for state, label in State.choices],
        "total": sum(counts.values()),
        "settled": counts[State.BOXED] + counts[State.EMPTY],
        "raters": sorted(tables.accuracy_rows(results), key=itemgetter(2)),
        "shelf": shelf,
        "page": Paginator(items, PHOTOS_A_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "evaluation/kinds/boxes/results.html", context)


def find_item(study: int, item: int) -> Item:
    items = Item.objects.filter(category__study=study, category__study__kind="boxes")
    return get_object_or_404(items.exclude(image=None), pk=item)


def review(request: HttpRequest, pk: int, item: int) -> HttpResponse:
    photo = find_item(pk, item)
    outline = Outline.objects.filter(item=photo).first()
    context = {
        "study": photo.category.study,
        "item": photo,
        "outline": outline,
        "box": outline.box if outline else [],
        "none": outline and outline.state == State.EMPTY,
        "drawn": consensus.drawings(consensus.answers_on(photo))[photo.pk],
    }
    return render(request, "evaluation/kinds/boxes/review.html", context)


@action
def decide(request: HttpRequest, study: Study, item: int) -> HttpResponse:
    """Set a photo's box, and go on to the next that is disputed."""
    photo, undo = find_item(study.pk, item), "undo" in request.POST
    consensus.rule(photo, None if undo else consensus.read_box(request.POST), author(request))
    messages.success(request, f"{photo} is {'back with the raters' if undo else 'decided'}.")
    if following := photo if undo else items_in(study, State.DISPUTED).first():
        return redirect("evaluation:review-box", study.pk, following.pk)
    return redirect("evaluation:boxes", study.pk)


urlpatterns = [
    path("studies/<int:pk>/boxes/", progress, name="boxes"),
    path("studies/<int:pk>/boxes/<int:item>/", review, name="review-box"),
    path("studies/<int:pk>/boxes/<int:item>/decide/", decide, name="decide-box"),
]
