"""A rater's own link, which leads to wherever they had got to."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils import timezone

from evaluation.crowd import assignments, practice, states
from evaluation.crowd.prolific import arrivals
from evaluation.crowd.states import State
from evaluation.models import Exit, Rater
from evaluation.views.rater.leaving import before_consent, receipt, send_back, turn_away
from evaluation.views.rater.rendering import find_rater, instructions_page, notice, rater_view


@rater_view
def home(request: HttpRequest, token: str) -> HttpResponse:
    """Posting to it claims a page."""
    rater = find_rater(token)
    if rater.is_admin:
        return redirect("evaluation:label", rater.study_id)
    if not rater.consented:
        if page := before_consent(request, rater.study, rater.recruited):
            return page
        rater.consented = timezone.now()
        rater.save(update_fields=["consented"])
        return redirect(rater)
    return go_on(rater) if request.method == "POST" else whereabouts(rater)


def go_on(rater: Rater) -> HttpResponse:
    study = rater.study
    if study.paused or not (study.is_running and rater.may_work):
        return redirect(rater)
    if practice.needs_practice(rater):
        return redirect("evaluation:practice", rater.token)
    page = assignments.resume(rater)
    if not page and not rater.finished and arrivals.has_room(study):
        page = assignments.resume(rater)
    return redirect(page or rater)


def whereabouts(rater: Rater) -> HttpResponse:
    study, platform = rater.study, rater.recruited
    state, last = assignments.settle(rater)
    if state == State.FINISHED:
        return receipt(rater, last)
    if state in (State.RETURNED, State.REJECTED, State.TIMED_OUT):
        return notice(state, rater=rater)
    if rater.excluded:
        why = "unpractised" if rater.practice_passed is False else "unsuited"
        return send_back(study, platform, Exit.UNSUITED, why, rater)
    if last and not last.submitted and assignments.may_show(last):
        return redirect(last)
    if study.closed:
        return send_back(study, platform, Exit.NO_ROOM, "closed", rater)
    if study.paused:
        return notice("paused")
    if not last and (page := turn_away(study, platform, is_expected=True)):
        return page
    return instructions_page(study, rater.get_absolute_url(), answered=states.pages_answered(last))


urlpatterns = [path("r/<slug:token>/", home, name="rater")]
