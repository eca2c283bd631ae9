"""A study as a rater sees it. Its forms are sent by GET, and nothing is recorded."""

import random
from functools import partial
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse

from evaluation.crowd import checks, practice, quality, unseen
from evaluation.crowd.exits import WayBack
from evaluation.kinds import KINDS, kind_of
from evaluation.languages import speak
from evaluation.languages.speaking import visiting
from evaluation.models import Assignment, Item, Rater, Study, StudyCategory, Task
from evaluation.views.rater import rendering
from evaluation.views.rater.photos import item_photo, photo_of
from pipeline.errors import UserError

MOST_SEARCHED = 500


def begin(pk: int) -> tuple[Study, str, dict[str, Any]]:
    """The study, its preview's address, and what marks a page as a preview."""
    study = get_object_or_404(Study, pk=pk, imported=False, kind__in=KINDS)
    speak(study)
    return study, reverse("evaluation:preview", args=[pk]), {"preview": study.get_absolute_url()}


@visiting()
def consent(request: HttpRequest, pk: int) -> HttpResponse:
    study, home, marks = begin(pk)
    return rendering.consent_page(study, onward=f"{home}instructions/", **marks)


@visiting()
def instructions(request: HttpRequest, pk: int) -> HttpResponse:
    study, home, marks = begin(pk)
    onward = home + ("practice/" if practice.has_practice(study) else "1/")
    return rendering.instructions_page(study, home, onward=onward, **marks)


@visiting()
def practise(request: HttpRequest, pk: int) -> HttpResponse:
    study, home, marks = begin(pk)
    if not practice.has_practice(study):
        return redirect(f"{home}1/")
    lesson = practice.lesson(study, home, for_practice=True)
    attempt = 2 if request.GET.get("attempt") == "2" else 1
    form = partial(rendering.practice_page, study, request.path, lesson=lesson)
    if "attempt" not in request.GET:
        return form(QueryDict(), None, attempt=attempt, **marks)
    try:
        passed = practice.is_right(study, lesson, request.GET)
    except UserError as error:
        return form(request.GET, error, attempt=attempt, **marks)
    if not passed and attempt < practice.ATTEMPTS:
        return form(QueryDict(), None, attempt=attempt + 1, **marks)
    return rendering.step("practised", lesson=lesson, passed=passed, onward=f"{home}1/", **marks)


@visiting()
def page(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    study, home, marks = begin(pk)
    assignment = pretend(study, number)
    if "sent" not in request.GET:
        return rendering.task_page(assignment, request.path, QueryDict(), None, **marks)
    assignment.unserved = unserved(assignment) if "unseen" in request.GET else None
    try:
        rendering.read_answer(assignment, request.GET)
    except UserError as error:
        return rendering.task_page(assignment, request.path, request.GET, error, **marks)
    if number != assignment.total:
        return redirect(f"{home}{number + 1}/")
    if not request.user.is_superuser:  # with the code, anybody could claim a rater's pay
        marks["way_back"] = WayBack("••••••••")
    return rendering.step("receipt", study=study, rater=assignment.rater, answered=number, **marks)


def pretend(study: Study, number: int) -> Assignment:
    """An unsaved assignment, in an order that the requests for its photos can repeat."""
    kind = kind_of(study)
    pages: Any = study.tasks.exclude(quota=0).order_by("pk")
    if kind.on_demand:
        pages = previewed_categories(study)
    total = min(pages.count(), study.pages_per_rater or pages.count())
    if not 1 <= number <= total:
        raise Http404
    task = pages[number - 1]
    if kind.on_demand:
        items = task.items.filter(withdrawn=False, role="").values_list("pk", flat=True)
        task = Task(study=study, category=task, items=list(items[: kind.page_size]))
    if number in checks.due(study):
        task = study.tasks.filter(is_check=True).order_by("pk").first() or task
    return Assignment(
        study=study,
        rater=Rater(study=study, pseudonym="rater-preview", token="preview"),
        task=task,
        is_check=task.is_check,
        number=number,
        total=total,
        order=random.Random(number).sample(task.items, len(task.items)),
        asked=quality.check_word(study, number),
    )


def previewed_categories(study: Study) -> QuerySet[StudyCategory]:
    """Those that can fill a page, if it must be full. A few will do to show what it is like."""
    kind = kind_of(study)
    if not kind.needs_every_photo:
        return study.categories.all()
    first = study.categories.filter(pk__in=study.categories.values("pk")[:MOST_SEARCHED])
    judged = Count("items", filter=Q(items__withdrawn=False, items__role=""))
    return first.alias(judged=judged).filter(judged__gte=kind.page_size).order_by("pk")


def unserved(assignment: Assignment) -> list[int]:
    """What a real page would have recorded as its photos were asked for."""
    items = Item.objects.filter(pk__in=assignment.order).exclude(image=None)
    files = items.values_list("pk", "image__sha256")
    sendable = {item for item, sha256 in files if unseen.can_send(sha256)}
    return [at for at, item in enumerate(assignment.order, 1) if item not in sendable]


def photo(request: HttpRequest, pk: int, number: int, position: int, size: str) -> HttpResponse:
    response = item_photo(request, pretend(begin(pk)[0], number).order, position, size)
    response["Cache-Control"] = "no-store"  # withdrawing a photo moves the others
    return response


def example(request: HttpRequest, pk: int, example: int, size: str = "small") -> HttpResponse:
    return photo_of(request, size, examples=example, examples__study=pk)


urlpatterns = [
    path("studies/<int:pk>/preview/", consent, name="preview"),
    path("studies/<int:pk>/preview/instructions/", instructions),
    path("studies/<int:pk>/preview/practice/", practise),
    path("studies/<int:pk>/preview/example/<int:example>.jpg", example),
    path("studies/<int:pk>/preview/example/<int:example>-large.jpg", example, {"size": "large"}),
    path("studies/<int:pk>/preview/<int:number>/", page),
    path("studies/<int:pk>/preview/<int:number>/<int:position>.jpg", photo, {"size": "small"}),
    path(
        "studies/<int:pk>/preview/<int:number>/<int:position>-large.jpg", photo, {"size": "large"}
    ),
]
