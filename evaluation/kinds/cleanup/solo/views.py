"""The ways into labelling alone, and out of it. The pages of photos are those of any rater."""

from itertools import islice

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache

from evaluation.crowd import assignments, corrections, offers, states
from evaluation.kinds.cleanup.guesses import guesses_of
from evaluation.kinds.cleanup.last_look import Accepted
from evaluation.kinds.cleanup.pool.preparing import download_needed
from evaluation.kinds.cleanup.pool.results import PoolResults, judged
from evaluation.kinds.cleanup.pool.standing import preparation
from evaluation.kinds.cleanup.solo import start
from evaluation.kinds.cleanup.solo.forms import StartForm
from evaluation.kinds.cleanup.solo.progress import progress_of
from evaluation.models import Study
from evaluation.models.pools import takes_pools
from evaluation.studies import lifecycle
from evaluation.views.staff.actions import action, author
from pipeline.errors import UserError
from pipeline.models import Category
from pipeline.views.access import admin_only

TEMPLATES = "evaluation/kinds/cleanup/solo"
MOST_LINKED = 20  # of the pages that were sent untouched


@admin_only
def begin(request: HttpRequest, pk: int) -> HttpResponse:
    """A post starts at once, unless a download has to be agreed or the form is wrong."""
    category = get_object_or_404(Category, pk=pk)
    latest = start.latest_labelling(category, author(request))
    initial = {**latest.options, "after": latest.pk} if latest else {}
    form = StartForm(request.POST if request.method == "POST" else None, initial=initial)
    download = ""
    try:
        download = download_needed([category])
        if form.is_valid() and (not download or "download" in request.POST):
            choices = form.choices(category, download=request.POST.get("download") == "yes")
            study = start.start_labelling(choices, author(request), form.cleaned_data["after"])
            return redirect("evaluation:label", study.pk)
    except UserError as error:
        messages.error(request, str(error))
    if form.is_bound:
        form = StartForm.again(request.POST, after=latest.pk if latest else None)
    context = {"category": category, "form": form, "latest": latest, "download": download}
    return render(request, f"{TEMPLATES}/start.html", context)


@action
def join(request: HttpRequest, study: Study) -> HttpResponse:
    start.join_as_admin(study, author(request))
    if "reopen" in request.POST:
        lifecycle.open_study(study, author(request))
    return redirect("evaluation:label", study.pk)


@admin_only
@never_cache
def label(request: HttpRequest, pk: int) -> HttpResponse:
    """Lead to wherever the admin has got to. `now` does not wait for the model."""
    study = get_object_or_404(Study, pk=pk)
    if not (rater := start.labeller_in(study, author(request))):
        return redirect(study)
    if study.status == Study.Status.OPEN and rater.may_work and not progress_of(study).is_met:
        job = preparation(study)
        if job and "now" not in request.GET and not rater.assignments.exists():
            return render(request, f"{TEMPLATES}/preparing.html", {"study": study, "job": job})
        if page := assignments.resume(rater):
            return redirect(page)
    return redirect("evaluation:labelled", pk)


@admin_only
@never_cache
def labelled(request: HttpRequest, pk: int) -> HttpResponse:
    """What there is to download, whether the admin has stopped or come to the end."""
    study = get_object_or_404(Study, pk=pk)
    rater = start.labeller_in(study, author(request))
    if not (rater and takes_pools(study)):
        return redirect("evaluation:results", pk)
    last, progress = states.last_page(rater), progress_of(study)
    sent = rater.assignments.filter(number=states.pages_answered(last)).first()
    in_hand = bool(last and not last.submitted)
    results = PoolResults(study)
    accepted = Accepted(results, judged(results, guesses := guesses_of(results)).values(), guesses)
    untouched = {page for one in progress.standings for page in one.scrutiny.untouched_pages}
    own = (page for page in rater.assignments.order_by("number") if page.pk in untouched)
    context = {
        "study": study,
        "results": results,
        "lacks_boxes": not accepted.has_boxes(),
        "untouched": list(islice(filter(corrections.may_correct, own), MOST_LINKED)),
        "rater": rater,
        "progress": progress,
        "has_more": not progress.is_met and (in_hand or offers.has_work(study, rater)),
        "in_hand": in_hand,
        "correctable": sent if sent and corrections.may_correct(sent) else None,
    }
    return render(request, f"{TEMPLATES}/labelled.html", context)


@admin_only
@never_cache
def live_progress(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    context = {"study": study, "progress": progress_of(study)}
    return render(request, f"{TEMPLATES}/progress.html", context)


urlpatterns = [
    path("categories/<int:pk>/label/", begin, name="start-labelling"),
    path("studies/<int:pk>/label/", label, name="label"),
    path("studies/<int:pk>/label/join/", join, name="join-labelling"),
    path("studies/<int:pk>/label/progress/", live_progress, name="labelling-progress"),
    path("studies/<int:pk>/labelled/", labelled, name="labelled"),
]
