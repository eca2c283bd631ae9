"""The practice page, and the pictures of a study's own examples."""

from functools import partial

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import path

from evaluation.crowd import practice
from evaluation.kinds import find_kind
from evaluation.views.rater.photos import photo_of
from evaluation.views.rater.rendering import (
    find_rater,
    practice_page,
    rater_view,
    step,
)
from pipeline.errors import UserError


@rater_view
def practise(request: HttpRequest, token: str) -> HttpResponse:
    rater = find_rater(token)
    study = rater.study
    find_kind(study.kind)
    if not (rater.consented and practice.has_practice(study)) or rater.excluded:
        return redirect(rater)
    lesson = practice.lesson(study, rater.get_absolute_url(), for_practice=True)
    form = partial(
        practice_page, study, request.path, lesson=lesson, attempt=rater.practice_attempts + 1
    )
    if request.method == "POST":
        if practice.is_due(rater, attempt := request.POST.get("attempt", "")):
            try:
                right = practice.is_right(study, lesson, request.POST)
            except UserError as error:
                return form(request.POST, error)
            practice.record_attempt(rater, attempt, right)
        return redirect(request.path)
    if practice.needs_practice(rater):
        return form(QueryDict(), None)
    onward = rater.get_absolute_url()
    return step("practised", lesson=lesson, passed=rater.practice_passed, onward=onward)


@rater_view
def example(request: HttpRequest, token: str, pk: int, size: str = "small") -> HttpResponse:
    return photo_of(request, size, examples=pk, examples__study=find_rater(token).study)


urlpatterns = [
    path("r/<slug:token>/practice/", practise, name="practice"),
    path("r/<slug:token>/example/<int:pk>.jpg", example, name="rater-example"),
    path("r/<slug:token>/example/<int:pk>-large.jpg", example, {"size": "large"}),
]
