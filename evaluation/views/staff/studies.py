"""Staff pages for listing, making and running studies."""

import shlex
from typing import Any

from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.html import escape

from evaluation.crowd import recruiting
from evaluation.kinds import KINDS, kind_of
from evaluation.kinds.base import Kind
from evaluation.models import Study
from evaluation.studies import create, lifecycle, progress, simulate
from evaluation.studies.forms import SettingsForm, defaults
from evaluation.views.staff.actions import action, author
from pipeline.errors import UserError
from pipeline.links import is_local_only
from pipeline.views.access import admin_only
from pipeline.views.errors import errors_shown_on

ESSENTIALS = ("name", "quota", "pages_per_rater", "recruiting")
MOST_REHEARSED = 2_000  # pages that a browser can wait for


def studies(request: HttpRequest) -> HttpResponse:
    counted = Q(assignments__submitted__isnull=False, assignments__rater__excluded=False)
    rows = Study.objects.annotate(
        answered=Count("assignments", filter=counted),
        people=Count("assignments__rater", filter=counted, distinct=True),
    )
    return render(request, "evaluation/staff/list.html", {"studies": rows.order_by("-pk")})


def new_forms(request: HttpRequest) -> tuple[Kind, SettingsForm, Any]:
    if not (kind := KINDS.get(request.GET.get("kind", "rating"))):
        raise Http404
    data = request.POST if request.method == "POST" else None
    settings = SettingsForm(data, instance=Study(**defaults(kind)), kind=kind, only=ESSENTIALS)
    initial = {"run": request.GET["run"]} if "run" in request.GET else {}
    return kind, settings, kind.form(data, request.FILES if data else None, initial=initial)


@admin_only
def new(request: HttpRequest) -> HttpResponse:
    kind, settings, material = new_forms(request)
    if all([settings.is_valid(), material.is_valid()]):
        with errors_shown_on(material):
            study = create.create_study(
                kind=kind.name,
                choices=material.cleaned_data,
                author=author(request),
                **settings.cleaned_data,
            )
            return redirect(study)
    context = {"kind": kind, "kinds": KINDS.values(), "settings": settings, "material": material}
    return render(request, "evaluation/staff/new.html", context)


@admin_only
def estimate(request: HttpRequest) -> HttpResponse:
    kind, settings, material = new_forms(request)
    if not material.is_valid() or settings.errors.keys() - {"name"}:
        return HttpResponse("")
    return HttpResponse(escape(kind.estimate(settings.instance, material.cleaned_data)))


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    if study.imported:
        return redirect(kind_of(study).results_url, pk)
    context = {
        "study": study,
        "now": progress.snapshot(study),
        "prolific_link": study.link + recruiting.PROLIFIC_QUERY,
        "local_only": is_local_only(),
        "can_simulate": simulate.can_simulate(study),
        "events": study.events.order_by("-pk")[:200],
    }
    return render(request, "evaluation/staff/overview.html", context)


def live(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    context = {"study": study, "now": progress.snapshot(study)}
    return render(request, "evaluation/staff/live.html", context)


@action
def change_status(request: HttpRequest, study: Study) -> None:
    if not (change := lifecycle.CHANGES.get(request.POST.get("change", ""))):
        raise UserError("Choose whether to open, pause or close the study.")
    change(study, author(request))


@action
def raise_quota(request: HttpRequest, study: Study) -> None:
    quota = request.POST.get("quota", "").strip()
    lifecycle.raise_quota(study, int(quota[:9]) if quota.isdecimal() else 0, author(request))


@action
def rehearse(request: HttpRequest, study: Study) -> HttpResponse:
    if simulate.most_pages(study) > MOST_REHEARSED:
        command = f"iconic study simulate {shlex.quote(study.name)}"
        raise UserError(f"This rehearsal is too long for a browser; on the server, run: {command}")
    return redirect(kind_of(study).results_url, simulate.simulate(study).pk)


@action
def delete(request: HttpRequest, study: Study) -> HttpResponse:
    lifecycle.delete_study(study)
    return redirect("evaluation:studies")


urlpatterns = [
    path("studies/", studies, name="studies"),
    path("studies/new/", new, name="new"),
    path("studies/new/estimate/", estimate, name="estimate"),
    path("studies/<int:pk>/", overview, name="study"),
    path("studies/<int:pk>/live/", live, name="live"),
    path("studies/<int:pk>/status/", change_status, name="status"),
    path("studies/<int:pk>/quota/", raise_quota, name="quota"),
    path("studies/<int:pk>/rehearse/", rehearse, name="rehearse"),
    path("studies/<int:pk>/delete/", delete, name="delete"),
]
