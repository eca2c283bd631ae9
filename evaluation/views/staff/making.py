"""Staff pages that make a study: a new one, an import of votes, or a rehearsal."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.html import escape

from evaluation.kinds import KINDS, Kind
from evaluation.models import Rehearsal, Study, VoteImport
from evaluation.models.studies import DEFAULT_KIND
from evaluation.studies.create import create_study
from evaluation.studies.forms import SettingsForm
from evaluation.studies.import_votes import LONGEST_NAME, launch_vote_import
from evaluation.studies.settings import blank_study
from evaluation.studies.simulate import launch_rehearsal
from evaluation.views.staff.actions import action, author
from pipeline.errors import UserError
from pipeline.views.access import admin_only
from pipeline.views.errors import errors_shown_on, upload_errors_shown_on
from pipeline.views.kept_files import KeptFileField, with_kept_files

ESSENTIALS = ("name", "quota", "pages_per_rater", "recruiting", "language")


class VotesForm(forms.Form):
    name = forms.CharField(label="Name of the study", max_length=LONGEST_NAME)
    file = KeptFileField(label="Table of votes", help_text="CSV, TSV or Excel (.xlsx).")


def asked_kind(request: HttpRequest) -> Kind:
    if not (kind := KINDS.get(request.GET.get("kind", DEFAULT_KIND))):
        raise Http404
    return kind


def essentials_form(data: Any, kind: Kind) -> SettingsForm:
    form = SettingsForm(data, instance=blank_study(kind), kind=kind, only=ESSENTIALS)
    if "minutes" in kind.form.base_fields:
        form.fields["pages_per_rater"].help_text = "Leave it empty for as many as fill a sitting."
    return form


def new_forms(request: HttpRequest) -> tuple[Kind, SettingsForm, forms.Form]:
    kind = asked_kind(request)
    data = request.POST if request.method == "POST" else None
    settings = essentials_form(data, kind)
    initial = {"run": request.GET["run"]} if "run" in request.GET else {}
    initial["on_page"] = "yes"  # where a form may suggest more than a command should assume
    return kind, settings, kind.form(data, request.FILES if data else None, initial=initial)


@admin_only
def new(request: HttpRequest) -> HttpResponse:
    of_picks = "run" in request.GET or request.GET.get("from") == "picks"
    if (kind := asked_kind(request)).files_form and not of_picks:
        return kind.upload_page(request)
    kind, form, material = new_forms(request)
    if all([form.is_valid(), material.is_valid()]):
        with errors_shown_on(material):
            choices = kind.choices(material.cleaned_data)
            return redirect(create_study(kind, choices, form.settings, author(request)))
    context = {"kind": kind, "settings": form, "material": material}
    return render(request, "evaluation/staff/new.html", context)


@admin_only
def estimate(request: HttpRequest) -> HttpResponse:
    kind, form, material = new_forms(request)
    if not material.is_valid() or form.errors.keys() - {"name"}:
        return HttpResponse("")
    try:
        sentence = kind.estimate(form.instance, kind.choices(material.cleaned_data))
    except UserError as error:
        sentence = str(error)
    return HttpResponse(escape(sentence))


@admin_only
def import_page(request: HttpRequest) -> HttpResponse:
    initial = {"name": request.GET.get("name", "")}
    form = VotesForm(request.POST or None, with_kept_files(request), initial=initial)
    if form.is_valid():
        name, file = form.cleaned_data["name"], form.cleaned_data["file"]
        with upload_errors_shown_on(form):
            return redirect(launch_vote_import(name, file, file.name, author(request)))
    status = 400 if form.errors else 200
    return render(request, "evaluation/staff/import_votes.html", {"form": form}, status=status)


@action
def rehearse(request: HttpRequest, study: Study) -> HttpResponse:
    return redirect(launch_rehearsal(study))


def job_page(
    request: HttpRequest, pk: int, model: type[VoteImport] | type[Rehearsal], template: str
) -> HttpResponse:
    """Follow a job until it has made its study, then go to that study's results."""
    job: Any = get_object_or_404(model.objects.all(), pk=pk)
    if job.study_id:
        return redirect("evaluation:results", job.study_id)
    return render(request, template, {"job": job})


VOTE_IMPORT = {"model": VoteImport, "template": "evaluation/staff/vote_import.html"}
REHEARSAL = {"model": Rehearsal, "template": "evaluation/staff/rehearsal.html"}

urlpatterns = [
    path("studies/new/", new, name="new"),
    path("studies/new/estimate/", estimate, name="estimate"),
    path("studies/import/", import_page, name="import-votes"),
    path("studies/import/<int:pk>/", job_page, VOTE_IMPORT, name="vote-import"),
    path("studies/<int:pk>/rehearse/", rehearse, name="rehearse"),
    path("studies/rehearsals/<int:pk>/", job_page, REHEARSAL, name="rehearsal"),
]
