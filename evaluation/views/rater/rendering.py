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
from evaluation.models import Assignment, Rater, Study
from pipeline.errors import UserError
from pipeline.models import Image
from pipeline.storage.photos import display_copy
from pipeline.views.access import public

View = Callable[..., HttpResponse]

KEPT_FOR_A_DAY = {"Cache-Control": "private, max-age=86400"}

NOTICES = {
    "draft": ("This study has not started yet", "Please open your link again later."),
    "paused": (
        "This study is paused",
        "Everything you have sent is saved. Please open your link again later to carry on.",
    ),
    "closed": ("This study has ended", "Thank you for your interest. It needs no more answers."),
    "full": (
        "This study is full",
        "Thank you for coming. Every place is taken, though one may come free if you try later.",
    ),
    "declined": ("You have not joined", "Thank you for considering it. Nothing has been recorded."),
    "unsuited": ("Thank you for your time", "This study has no pages for you."),
    "unpractised": (
        "Thank you for your time",
        "The study is only for those who get its practice right, so it ends here for you.",
    ),
    "again": ("You have been in this study before", "Each person can take part only once."),
    "returned": ("You have left this study", "Your answers will not be used."),
    "rejected": ("Your part in this study has ended", "Prolific's message to you says why."),
    "timed-out": (
        "Your time on Prolific has run out",
        "What you sent is saved. To be paid for it, please write to the researcher on Prolific.",
    ),
    "previewed": (
        "This is Prolific's preview",
        "The link works, and nothing is recorded. If you are a participant, please open the study "
        "again from Prolific.",
    ),
    "crowded": ("Too many people are joining at once", "Please try again in a few minutes."),
    "unavailable": (
        "This study is not available",
        "Everything you have sent is saved. Please tell the researcher, and try again later.",
    ),
    "unknown": ("This link does not work", "Please check that you have copied all of it."),
}


def rater_view(view: View) -> View:
    """A page for whoever has its unguessable address, so it needs no cookie or CSRF token."""

    @wraps(view)
    def polite(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            return view(request, **arguments)
        except (Http404, Rater.DoesNotExist):  # a rater can be erased in mid-request
            return notice("unknown", status=404)
        except KindMissing:
            return notice("unavailable", status=503)

    return public(csrf_exempt(polite))


def show(template: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    # Without no-store, Back would offer a finished page's form in place of its receipt.
    html = render_to_string(template, context)
    return HttpResponse(html, status=status, headers={"Cache-Control": "no-store"})


def step(name: str, status: int = 200, **context: Any) -> HttpResponse:
    return show(f"evaluation/rater/{name}.html", context, status)


def notice(name: str, status: int = 200, **more: Any) -> HttpResponse:
    heading, text = NOTICES[name]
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
    context = {"study": study, "page": page, "lesson": lesson, **more}
    context |= kind.practice_context(lesson, kept)
    return form_page(kind.practice_template, context, error)


def task_page(
    assignment: Assignment, page: str, posted: QueryDict, error: UserError | None, **more: Any
) -> HttpResponse:
    """A task's page, at the address `page`; again with what was `posted` if that was refused."""
    study = assignment.rater.study
    kind, home = kind_of(study), page.removesuffix(f"{assignment.number}/")
    context = {
        "study": study,
        "assignment": assignment,
        "category": assignment.task.category,
        "page": page,
        "home": home,
        "back": corrections.may_go_back(assignment) and f"{home}{assignment.number - 1}/?correct",
        "count": len(assignment.order),
        "words": quality.CHECK_WORDS,
        "reply": posted.get("reply", ""),
        **more,
        **kind.context(assignment, posted),
    }
    return form_page(kind.template, context, error)


def form_page(template: str, context: dict[str, Any], error: UserError | None) -> HttpResponse:
    if isinstance(error, NeedsConfirming):
        return show(error.template, context)
    return show(template, {**context, "error": error}, 400 if error else 200)


def read_answer(assignment: Assignment, posted: QueryDict) -> list[Any]:
    is_asked = assignment.asked and not assignment.submitted
    if is_asked and posted.get("reply") not in quality.CHECK_WORDS:
        raise UserError("Please also answer the question below the photos.")
    return unseen.read_page(assignment, posted)


def item_photo(order: list[int], position: int, size: str) -> HttpResponse:
    if not 1 <= position <= len(order):
        raise Http404
    return photo_of(size, items=order[position - 1])


def photo_of(size: str, **lookup: Any) -> HttpResponse:
    """A re-encoded copy, with no header that tells one photo from another."""
    try:
        sha256 = Image.objects.values_list("sha256", flat=True).get(**lookup)
        jpeg = display_copy(sha256, size)
    except (Image.DoesNotExist, FileNotFoundError, UserError):
        raise Http404 from None
    return HttpResponse(jpeg, "image/jpeg", headers=KEPT_FOR_A_DAY)


def find_rater(token: str) -> Rater:
    return get_object_or_404(Rater.objects.select_related("study"), token=token)
