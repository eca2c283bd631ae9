"""A study's results page, which its kind fills, and its downloads."""

from contextlib import suppress
from datetime import timedelta

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.cache import never_cache

from evaluation.exports import downloads
from evaluation.exports.catalog import export
from evaluation.kinds import kind_of
from evaluation.models import Download, Study
from evaluation.results import Results
from evaluation.results.loading import UnreadableAnswer
from evaluation.results.split import read_split
from evaluation.views.staff.actions import reads_answers
from pipeline.errors import UserError
from pipeline.jobs import scratch
from pipeline.views.access import any_staff
from pipeline.views.downloads import attachment, download

JUST_NOW = timedelta(seconds=3)


def results_for(request: HttpRequest, pk: int) -> Results:
    study = get_object_or_404(Study, pk=pk)
    return kind_of(study).results(study, everyone=request.GET.get("everyone") == "1")


@reads_answers
def results_page(request: HttpRequest, pk: int) -> HttpResponse:
    results = results_for(request, pk)
    results.load_answers()
    kind = kind_of(results.study)
    context = {"study": results.study, "results": results, **kind.results_context(request, results)}
    return render(request, kind.results_template, context)


def live_verdict(request: HttpRequest, pk: int) -> HttpResponse:
    """For the overview, which fetches it apart, since it reads every vote."""
    results = results_for(request, pk)
    with suppress(UnreadableAnswer):  # the results page names it
        if results.answers().exists() and (verdict := kind_of(results.study).verdict(results)):
            context = {"study": results.study, "results": results, "verdict": verdict}
            return render(request, "evaluation/results/verdict.html", context)
    return HttpResponse()


@any_staff
def export_file(request: HttpRequest, pk: int, name: str, format: str) -> HttpResponseBase:
    """Send a file as it is written or, when posted to, have a job write it."""
    asked = request.POST or request.GET
    try:
        split = read_split(asked.get("split", ""), asked.get("seed", ""))
    except UserError as error:
        messages.error(request, str(error))
        return redirect("evaluation:results", pk)
    try:
        results = results_for(request, pk)
        results.is_narrow = "narrow" in asked
        file = export(results, name, format, split)
    except UserError as error:
        raise Http404(error) from error
    if request.method == "POST":
        return redirect(downloads.launch_download(file))
    try:
        return download(file.saved_as, file.begin(), file.content_type)
    except UserError as error:
        messages.error(request, str(error))
        return redirect("evaluation:results", pk)


@never_cache
def download_page(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Download, pk=pk)
    is_kept = downloads.is_kept(job)
    # The file starts by itself for whoever watched it end, but not again after Back.
    is_fresh = is_kept and job.finished and timezone.now() - job.finished < JUST_NOW
    context = {"job": job, "is_kept": is_kept, "is_fresh": is_fresh}
    return render(request, "evaluation/staff/download.html", context)


def download_file(request: HttpRequest, pk: int) -> HttpResponseBase:
    job = get_object_or_404(Download, pk=pk)
    if not downloads.is_kept(job):
        return redirect(job)
    return kept_file(job)


def kept_file(job: Download) -> FileResponse:
    wanted = downloads.export_of(job)
    file = scratch.open_file(job.token, downloads.FILE)
    response = FileResponse(file, content_type=wanted.content_type)
    response["Content-Disposition"] = attachment(wanted.saved_as)
    return response


urlpatterns = [
    path("studies/<int:pk>/results/", results_page, name="results"),
    path("studies/<int:pk>/verdict/", live_verdict, name="verdict"),
    path("studies/<int:pk>/export/<slug:name>.<slug:format>", export_file, name="export"),
    path("studies/downloads/<int:pk>/", download_page, name="download"),
    path("studies/downloads/<int:pk>/file/", download_file, name="download-file"),
]
