"""Uploading the picks of a method that ran elsewhere."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from pipeline.imports.picks import DEFAULT_PICKS, MOST_PICKS
from pipeline.imports.picks_job import launch_picks_upload
from pipeline.models import Job, PicksUpload
from pipeline.views.access import admin_only
from pipeline.views.errors import upload_errors_shown_on
from pipeline.views.kept_files import KeptFileField, with_kept_files

RUNS_SHOWN = 60


class PicksForm(forms.Form):
    file = KeptFileField(label="Table or zip")
    picks = forms.IntegerField(
        label="Most picks in a category",
        help_text="The top of each list counts as its picks. Ranking studies use the whole list.",
        initial=DEFAULT_PICKS,
        required=False,
        min_value=1,
        max_value=MOST_PICKS,
    )


@admin_only
def upload_picks(request: HttpRequest) -> HttpResponse:
    form = PicksForm(request.POST or None, with_kept_files(request))
    if form.is_valid():
        file, picks = form.cleaned_data["file"], form.cleaned_data["picks"] or DEFAULT_PICKS
        with upload_errors_shown_on(form):
            return redirect(launch_picks_upload(file, file.name, picks))
    context = {"form": form, "recent": PicksUpload.objects.order_by("-pk")[:10]}
    status = 400 if form.errors else 200
    return render(request, "pipeline/imports/picks.html", context, status=status)


def picks_upload(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(PicksUpload, pk=pk)
    runs = job.runs.filter(status=Job.Status.DONE).select_related("category").order_by("pk")
    context = {"job": job, "runs": runs[:RUNS_SHOWN]}
    return render(request, "pipeline/imports/picks_upload.html", context)


urlpatterns = [
    path("runs/upload/", upload_picks, name="upload-picks"),
    path("runs/upload/<int:pk>/", picks_upload, name="picks-upload"),
]
