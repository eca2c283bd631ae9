"""Uploading the picks of a method that ran elsewhere."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from pipeline.imports.picks import DEFAULT_PICKS, MOST_PICKS, summary, upload_file
from pipeline.views.access import admin_only
from pipeline.views.errors import errors_shown_on


class PicksForm(forms.Form):
    file = forms.FileField(label="Table or zip")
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
    form, runs = PicksForm(request.POST or None, request.FILES or None), []
    if form.is_valid():
        file, picks = form.cleaned_data["file"], form.cleaned_data["picks"] or DEFAULT_PICKS
        with errors_shown_on(form):
            runs = upload_file(file, file.name, picks)
    context = {"form": form, "runs": runs[:60], "summary": summary(runs)}
    return render(
        request, "pipeline/imports/picks.html", context, status=400 if form.errors else 200
    )


urlpatterns = [path("runs/upload/", upload_picks, name="upload-picks")]
