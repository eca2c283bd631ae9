"""A rater's pages, and their answers to them."""

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import path

from evaluation.crowd import assignments, corrections, leases, queries
from evaluation.languages import speak
from evaluation.models import Assignment
from evaluation.views.rater.rendering import rater_view, read_answer, step, task_page
from pipeline.errors import UserError


@rater_view
def page(request: HttpRequest, token: str, number: int) -> HttpResponse:
    if not (assignment := queries.find_page(token, number)):
        raise Http404
    rater = assignment.rater
    speak(assignment.study)
    if request.method == "POST":
        is_correction = assignment.submitted and "correct" in request.POST
        return (correction if is_correction else answer)(request, assignment)
    if assignment.submitted:
        may_correct = corrections.may_correct(assignment)
        if may_correct and "correct" in request.GET:
            return task_page(assignment, request.path, request.POST, None)
        onward = rater.get_absolute_url()
        return step("saved", assignment=assignment, onward=onward, may_correct=may_correct)
    if not assignments.may_show(assignment):
        return HttpResponseRedirect(rater.get_absolute_url())
    if not assignment.claimed:
        leases.start(assignment)
    return task_page(assignment, request.path, request.POST, None)


def answer(request: HttpRequest, assignment: Assignment) -> HttpResponse:
    """Keep work that is in hand, even if the study has been paused or closed meanwhile."""
    if assignment.submitted:
        return HttpResponseRedirect(request.path)
    try:
        given = read_answer(assignment, request.POST)
    except UserError as error:
        return task_page(assignment, request.path, request.POST, error)
    following = assignments.submit(assignment, given, request.POST.get("reply", ""))
    return HttpResponseRedirect((following or assignment.rater).get_absolute_url())


def correction(request: HttpRequest, assignment: Assignment) -> HttpResponse:
    try:
        corrections.correct(assignment, read_answer(assignment, request.POST))
    except UserError as error:
        return task_page(assignment, request.path, request.POST, error)
    return HttpResponseRedirect(assignment.rater.get_absolute_url())


urlpatterns = [
    path("r/<slug:token>/<int:number>/", page, name="page"),
]
