"""Staff pages for boxes: a study's progress, and reviewing a photo."""

from operator import itemgetter
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from evaluation.kinds.boxes import consensus, tables
from evaluation.kinds.boxes.consensus import State
from evaluation.kinds.boxes.rectangles import read_rectangle
from evaluation.kinds.boxes.results import BoxResults
from evaluation.models import BoxConsensus, Item, Study
from evaluation.views.staff.actions import action, author, reads_answers

PHOTOS_A_PAGE = 60


def items_in(study: Study, state: str) -> QuerySet[Item]:
    unanswered = Q(consensus=None) if state == State.OPEN else Q()
    items = Item.objects.filter(category__study=study, withdrawn=False).exclude(image=None)
    return items.filter(Q(consensus__state=state) | unanswered)


def results_context(request: HttpRequest, results: BoxResults) -> dict[str, Any]:
    study = results.study
    counts = {state: items_in(study, state).count() for state in State.values}
    if (tab := request.GET.get("show", "")) not in counts:
        tab = next(filter(counts.get, counts), State.OPEN.value)
    items = items_in(study, tab).select_related("image", "consensus")
    return {
        "counts": counts,
        "tabs": [(state, label, counts[state]) for state, label in State.choices],
        "total": sum(counts.values()),
        "settled": counts[State.BOXED] + counts[State.EMPTY],
        "raters": sorted(tables.accuracy_rows(results), key=itemgetter(2)),
        "tab": tab,
        "page": Paginator(items, PHOTOS_A_PAGE).get_page(request.GET.get("page")),
    }


def find_item(study: int, item: int) -> Item:
    items = Item.objects.filter(category__study=study, category__study__kind="boxes")
    return get_object_or_404(items.exclude(image=None), pk=item)


@reads_answers
def review(request: HttpRequest, pk: int, item: int) -> HttpResponse:
    photo = find_item(pk, item)
    agreed = BoxConsensus.objects.filter(item=photo).first()
    context = {
        "study": photo.category.study,
        "item": photo,
        "consensus": agreed,
        "box": agreed.box if agreed else [],
        "none": agreed and agreed.state == State.EMPTY,
        "drawn": consensus.drawings(photo.category.study, consensus.answers_on(photo))[photo.pk],
    }
    return render(request, "evaluation/kinds/boxes/review.html", context)


@action
def decide(request: HttpRequest, study: Study, item: int) -> HttpResponse:
    """Set a photo's box, and go on to the next that is disputed."""
    photo, undo = find_item(study.pk, item), "undo" in request.POST
    consensus.rule(photo, None if undo else read_rectangle(request.POST), author(request))
    messages.success(request, f"{photo} is {'back with the raters' if undo else 'decided'}.")
    if following := photo if undo else items_in(study, State.DISPUTED).first():
        return redirect("evaluation:review-box", study.pk, following.pk)
    return redirect("evaluation:results", study.pk)


urlpatterns = [
    path("boxes/<int:item>/", review, name="review-box"),
    path("boxes/<int:item>/decide/", decide, name="decide-box"),
]
