"""A study's link: who a visitor is, and their consent."""

from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.crypto import constant_time_compare

from evaluation.crowd import joins, recruiting, slots
from evaluation.crowd.prolific import arrivals
from evaluation.crowd.recruiting import Visitor
from evaluation.languages import say, speak
from evaluation.models import Exit, Listing, Rater, Recruiting, Study
from evaluation.views.rater.leaving import before_consent, send_back
from evaluation.views.rater.rendering import notice, rater_view, step
from pipeline.views.limits import allow
from pipeline.views.visitors import visitor_address

COOKIE = "rater"
COOKIE_SECONDS = 90 * 24 * 3600
CHECKS, CHECK_SECONDS = 600, 600  # of arrivals from Prolific, for one address


@rater_view
def join(request: HttpRequest, code: str) -> HttpResponse:
    """Only consenting makes a rater, so a link preview leaves no trace."""
    study = get_object_or_404(Study, code=code)
    speak(study)
    token = request.COOKIES.get(COOKIE)
    own = study.raters.filter(token=token).first() if token else None
    try:
        return receive(request, study, own)
    except arrivals.Preview:
        return notice("previewed", staff_preview=reverse("evaluation:preview", args=[study.pk]))
    except recruiting.BadLink as error:
        return step("notice", heading=say("bad_link_heading"), text=error, own=own)


def receive(request: HttpRequest, study: Study, own: Rater | None) -> HttpResponse:
    """`own` is the rater that this browser has been before."""
    visitor = recruiting.identify(request.GET)
    known = recruiting.returning(study, visitor.platform, visitor.participant)
    if own and (not visitor.participant or (known == own and own.submission == visitor.submission)):
        return let_in(request, own)
    if arrivals.looks_like_preview(request.GET):
        raise arrivals.Preview
    is_prolifics = visitor.platform == Recruiting.PROLIFIC
    listing = Listing.objects.filter(study=study).first() if is_prolifics else None
    if listing and not constant_time_compare(request.GET.get("pass", ""), pass_for(study, visitor)):
        return issue_pass(request, listing, visitor)
    if known and listing and known.submission not in ("", visitor.submission):
        return send_back(study, visitor.platform, Exit.NO_ROOM, "again")
    if known:
        return let_in(request, known)
    if listing:
        page = before_consent(request, study, visitor.platform, is_expected=True)
        return page or let_in(request, recruiting.enrol(study, *visitor))
    recruiting.require_route(study, visitor)
    if own and recruiting.adopt(own, visitor):
        return let_in(request, own)
    if own:
        raise recruiting.BadLink(say("joined_already"))
    return receive_stranger(request, study, visitor)


def receive_stranger(request: HttpRequest, study: Study, visitor: Visitor) -> HttpResponse:
    """Nobody vouches for them, so their browser works on a puzzle while they read."""
    group = joins.group_of(study, visitor_address(request))
    is_asked = group is not None and "consent" not in request.POST
    puzzle = joins.puzzle_for(study, group) if is_asked else None
    if page := before_consent(request, study, visitor.platform, puzzle=puzzle):
        return page
    with slots.locked(study):
        if joins.admit(study, group, request.POST.get("proof", "")):
            return let_in(request, recruiting.enrol(study, *visitor))
    if puzzle := joins.puzzle_for(study, group):
        return step("moment", 429, puzzle=puzzle)
    return notice("crowded", status=429)


def pass_for(study: Study, visitor: Visitor) -> str:
    return signing.Signer(salt="pass").signature(repr((study.code, *visitor[1:])))


def issue_pass(request: HttpRequest, listing: Listing, visitor: Visitor) -> HttpResponse:
    """Prolific's signature lasts two minutes, less than reading a consent may take. Ours stays."""
    if not allow(request, "verify", times=CHECKS, seconds=CHECK_SECONDS):
        return notice("crowded", status=429)
    arrivals.verify(listing, request.GET)
    query = request.GET.copy()
    query.pop("prolific_token", None)
    query["pass"] = pass_for(listing.study, visitor)
    return redirect(f"{request.path}?{query.urlencode()}")


def let_in(request: HttpRequest, rater: Rater) -> HttpResponse:
    response = redirect(rater)
    response.set_cookie(
        COOKIE,
        rater.token,
        COOKIE_SECONDS,
        path=request.path,
        secure=request.is_secure(),
        httponly=True,
        samesite="Lax",
    )
    return response


urlpatterns = [path("join/<slug:code>/", join, name="join")]
