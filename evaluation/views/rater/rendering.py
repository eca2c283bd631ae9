"""Rendering for rater pages, shared with the staff's preview of them."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.views.decorators.csrf import csrf_exempt

from evaluation.crowd import corrections, practice, quality, unseen
from evaluation.kinds import KindMissing, Lesson, NeedsConfirming, kind_of
from evaluation.languages import say, speak, spoken
from evaluation.languages.offered import preferred
from evaluation.languages.speaking import visiting
from evaluation.languages.words import words_in
from evaluation.models import Assignment, Rater, Study
from pipeline.errors import UserError
from pipeline.views.access import public
from pipeline.views.visitors import shareable

View = Callable[..., HttpResponse]


def rater_view(view: View) -> View:
    """A page for whoever has its unguessable address, so it needs no cookie or CSRF token.

    It calls `speak` once it has found its study.
    """

    @wraps(view)
    def polite(request: HttpRequest, **arguments: Any) -> HttpResponse:
        with visiting() as visit:
            vars(request)["visit"] = visit  # for the site's error pages
            try:
                return view(request, **arguments)
            except (Http404, Rater.DoesNotExist):  # a rater can be erased in mid-request
                return notice("unknown", status=404) if visit.words else unknown_link(request)
            except KindMissing:
                return notice("unavailable", status=503)

    return shareable(public(csrf_exempt(polite)))


def unknown_link(request: HttpRequest) -> HttpResponse:
    """It belongs to no study, so the browser's language is all that there is to go by."""
    with visiting(words_in(preferred(request.headers.get("Accept-Language", "")).code)):
        return notice("unknown", status=404)


def show(template: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    # Without no-store, Back would offer a finished page's form in place of its receipt.
    html = render_to_string(template, context)
    return HttpResponse(html, status=status, headers={"Cache-Control": "no-store"})


def step(name: str, status: int = 200, **context: Any) -> HttpResponse:
    return show(f"evaluation/rater/{name}.html", context, status)


def notice(name: str, status: int = 200, **more: Any) -> HttpResponse:
    name = name.replace("-", "_")
    heading, text = say(f"{name}_heading"), say(f"{name}_notice")
    return step("notice", status, heading=heading, text=text, **more)


def consent_page(study: Study, refused: bool = False, **more: Any) -> HttpResponse:
    return step("consent", 400 if refused else 200, study=study, refused=refused, **more)


def instructions_page(study: Study, home: str, **more: Any) -> HttpResponse:
    kind, lesson = kind_of(study), practice.lesson(study, home, for_practice=False)
    context = {"study": study, "lesson": lesson, **more, **kind.instructions_context(study)}
    return show(kind.instructions_template, context)


def practice_page(
    study: Study, page: str, posted: QueryDict, error: UserError | None, lesson: Lesson, **more: Any
) -> HttpResponse:
    """The practice, at the address `page`; again with what was `posted` if that was refused."""
    kind = kind_of(study)
    kept = QueryDict() if isinstance(error, practice.PicturesChanged) else posted
    context = {"study": study, "page": page, "lesson": lesson, "subject": lesson.category, **more}
    context |= kind.practice_context(lesson, kept)
    return form_page(kind.practice_template, context, error)


def task_page(
    assignment: Assignment, page: str, posted: QueryDict, error: UserError | None, **more: Any
) -> HttpResponse:
    """A task's page, at the address `page`; again with what was `posted` if that was refused."""
    study, category, words = assignment.rater.study, assignment.task.category, spoken()
    kind, home = kind_of(study), page.removesuffix(f"{assignment.number}/")
    context = {
        "study": study,
        "assignment": assignment,
        "category": category,
        "subject": words.category(category),
        "description": words.description(category),
        "page": page,
        "home": home,
        "back": corrections.may_go_back(assignment) and f"{home}{assignment.number - 1}/?correct",
        "count": len(assignment.order),
        "reply": posted.get("reply", ""),
        **more,
        **kind.context(assignment, posted),
    }
    if assignment.asked:
        offered = {word: words.check_word(word) for word in quality.CHECK_WORDS}
        context |= {"words": offered, "asked": offered[assignment.asked]}
    return form_page(kind.template, context, error)


def form_page(template: str, context: dict[str, Any], error: UserError | None) -> HttpResponse:
    if isinstance(error, NeedsConfirming):
        return show(error.template, context)
    return show(template, {**context, "error": error}, 400 if error else 200)


def read_answer(assignment: Assignment, posted: QueryDict) -> list[Any]:
    is_asked = assignment.asked and not assignment.submitted
    if is_asked and posted.get("reply") not in quality.CHECK_WORDS:
        raise UserError(say("answer_check"))
    return unseen.read_page(assignment, posted)


def find_rater(token: str) -> Rater:
    rater = get_object_or_404(Rater.objects.select_related("study"), token=token)
    speak(rater.study)
    return rater
