"""Staff pages for listing and running studies."""

from datetime import timedelta

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone

from evaluation.crowd import recruiting
from evaluation.crowd.prolific.standing import Standing
from evaluation.models import Listing, MaterialUpload, Rehearsal, Study, VoteImport
from evaluation.models.studies import COUNTING
from evaluation.studies import lifecycle, progress, simulate
from evaluation.views.staff import reach
from evaluation.views.staff.actions import action, author
from pipeline.errors import UserError
from pipeline.models import Job
from pipeline.views.numbers import number


def jobs_to_mention() -> list[Job]:
    """Those that are making a study, and the last import if it failed: nothing else leads there."""
    last = VoteImport.objects.order_by("pk").last()
    lately = timezone.now() - timedelta(hours=1)
    failed = VoteImport.objects.filter(status=Job.Status.FAILED, finished__gt=lately)
    today = MaterialUpload.objects.filter(created__gt=timezone.now() - timedelta(days=1))
    return [
        *(failed.filter(pk=last.pk) if last else []),
        *VoteImport.objects.filter(status__in=Job.ACTIVE),
        *(upload for upload in today.order_by("-pk")[:1] if not upload.study_id),
        *Rehearsal.objects.filter(status__in=Job.ACTIVE).select_related("original"),
    ]


def studies(request: HttpRequest) -> HttpResponse:
    counted = Q(**{f"assignments__{lookup}": value for lookup, value in COUNTING.items()})
    rows = Study.objects.annotate(
        answered=Count("assignments", filter=counted),
        people=Count("assignments__rater", filter=counted, distinct=True),
    )
    context = {"studies": rows.order_by("-pk"), "jobs": jobs_to_mention()}
    return render(request, "evaluation/staff/list.html", context)


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    if study.imported:
        return redirect("evaluation:results", pk)
    context = {
        "study": study,
        "now": progress.progress_of(study),
        "prolific_link": recruiting.prolific_link(study),
        "standing": (listing := Listing.published(study)) and Standing(listing),
        **reach.link_context(study),
        "can_simulate": simulate.can_simulate(study),
        "events": study.events.order_by("-pk")[:200],
    }
    return render(request, "evaluation/staff/overview.html", context)


def live(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    context = {"study": study, "now": progress.progress_of(study)}
    return render(request, "evaluation/staff/live.html", context)


@action
def change_status(request: HttpRequest, study: Study) -> None:
    if not (change := lifecycle.CHANGES.get(request.POST.get("change", ""))):
        raise UserError("Choose whether to open, pause or close the study.")
    change(study, author(request))


@action
def raise_quota(request: HttpRequest, study: Study) -> None:
    quota = request.POST.get("quota", "").strip()
    lifecycle.raise_quota(study, number(quota), author(request))


@action
def delete(request: HttpRequest, study: Study) -> HttpResponse:
    lifecycle.delete_study(study)
    return redirect("evaluation:studies")


urlpatterns = [
    path("studies/", studies, name="studies"),
    path("studies/<int:pk>/", overview, name="study"),
    path("studies/<int:pk>/live/", live, name="live"),
    path("studies/<int:pk>/status/", change_status, name="status"),
    path("studies/<int:pk>/quota/", raise_quota, name="quota"),
    path("studies/<int:pk>/delete/", delete, name="delete"),
    *reach.urlpatterns,
]
