"""Pages that end a visit: the receipt, and sending back those who do not take part."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.encoding import iri_to_uri

from evaluation.crowd import assignments, states
from evaluation.crowd.exits import way_back
from evaluation.crowd.prolific import arrivals
from evaluation.models import Assignment, Exit, Rater, Recruiting, Study
from evaluation.models.raters import PLATFORMS
from evaluation.views.rater.rendering import consent_page, notice, step

RETURN_SECONDS = 5  # for reading the code before the platform's page replaces it


def before_consent(
    request: HttpRequest, study: Study, platform: str, is_expected: bool = False, **more: Any
) -> HttpResponse | None:
    """The page for a newcomer, or None if they have just agreed to take part."""
    if "decline" in request.GET:
        return send_back(study, platform, Exit.DECLINED, "declined")
    if page := turn_away(study, platform, is_expected):
        return page
    if request.method != "POST" or "consent" not in request.POST:
        decline = f"?{request.GET.urlencode()}&decline" if platform in PLATFORMS else ""
        return consent_page(study, refused=request.method == "POST", decline=decline, **more)
    return None


def turn_away(study: Study, platform: str, is_expected: bool) -> HttpResponse | None:
    """Somebody who `is_expected` has a place or a link already, so only a full stop holds them."""
    if study.paused or (study.status == Study.Status.PAUSED and not is_expected):
        return notice("paused")
    if not study.is_running:
        return send_back(study, platform, Exit.NO_ROOM, study.status)
    return None if arrivals.has_room(study) else send_back(study, platform, Exit.NO_ROOM, "full")


def send_back(
    study: Study, platform: str, why: Exit, name: str, rater: Rater | None = None
) -> HttpResponse:
    """A notice that also tells a platform's participant how to give their place back."""
    label = Recruiting(platform).label if platform in PLATFORMS else ""
    back = way_back(study, platform, why)
    return notice(name, platform=label, way_back=back, rater=rater, may_wait=name == "full")


def receipt(rater: Rater, last: Assignment | None) -> HttpResponse:
    """Only ever read from the database, so the code cannot appear before the answers are in."""
    answered = states.pages_answered(last)
    back = way_back(rater.study, rater.recruited, Exit.FINISHED)
    in_hand = last and not last.submitted and assignments.may_show(last)
    response = step(
        "receipt",
        study=rater.study,
        rater=rater,
        answered=answered,
        way_back=back,
        leaving_in=back.is_automatic and RETURN_SECONDS,
        more=in_hand or assignments.has_more(rater, answered + 1),
    )
    if back.is_automatic:
        response["Refresh"] = f"{RETURN_SECONDS}; url={iri_to_uri(back.address)}"
    return response
