"""Staff pages about a study's raters. Only admins see their ids and personal links."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from evaluation.crowd import quality, reviewing
from evaluation.crowd.erasure import erase_rater
from evaluation.crowd.states import last_page, state_of, with_states
from evaluation.models import Study
from evaluation.studies import progress
from evaluation.views.staff.actions import action, author


def raters(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    found = study.raters.exclude(consented=None, recruited="invitation").order_by("pk")
    if wanted := request.GET.get("q", "").strip().replace("\0", ""):
        by_id = Q(participant__icontains=wanted) if request.user.is_superuser else Q()
        found = study.raters.filter(Q(pseudonym__icontains=wanted) | by_id).order_by("pk")
    if "flagged" in request.GET:
        found = found.filter(pk__in=list(progress.flags(study)))
    page = Paginator(found, 100).get_page(request.GET.get("page"))
    conduct = quality.conduct(study, list(page))
    context = {
        "study": study,
        "page": page,
        "rows": [
            (one, state, conduct[one.pk], conduct[one.pk].flags(one))
            for one, state in with_states(study, page)
        ],
    }
    return render(request, "evaluation/staff/raters.html", context)


def rater(request: HttpRequest, pk: int, rater: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    one = get_object_or_404(study.raters, pk=rater)
    conduct = quality.conduct(study, [one])[one.pk]
    pages = one.assignments.select_related("task__category").order_by("number")
    context = {
        "study": study,
        "rater": one,
        "state": state_of(one, last_page(one)),
        "conduct": conduct,
        "flags": conduct.flags(one),
        "page": Paginator(pages, 100).get_page(request.GET.get("page")),
    }
    return render(request, "evaluation/staff/rater.html", context)


@action
def review(request: HttpRequest, study: Study, rater: int) -> None:
    one = get_object_or_404(study.raters, pk=rater)
    reason = request.POST.get("reason", "").replace("\0", "")
    reviewing.review(one, "restore" not in request.POST, reason, author(request))


@action
def erase(request: HttpRequest, study: Study, rater: int) -> HttpResponse:
    erase_rater(get_object_or_404(study.raters, pk=rater), author(request))
    messages.success(request, "That rater's id and answers are erased.")
    return redirect("evaluation:raters", study.pk)


urlpatterns = [
    path("studies/<int:pk>/raters/", raters, name="raters"),
    path("studies/<int:pk>/raters/<int:rater>/", rater, name="rater-record"),
    path("studies/<int:pk>/raters/<int:rater>/review/", review, name="review-rater"),
    path("studies/<int:pk>/raters/<int:rater>/erase/", erase, name="erase-rater"),
]
