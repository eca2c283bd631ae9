"""The results page, downloads, and importing votes."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from evaluation.exports.catalog import export
from evaluation.kinds import kind_of
from evaluation.kinds.rating import page
from evaluation.kinds.rating.vote_pages import import_votes
from evaluation.models import Study
from evaluation.results import Results
from pipeline.errors import UserError
from pipeline.views.access import admin_only
from pipeline.views.downloads import download
from pipeline.views.errors import errors_shown_on

CATEGORIES_A_PAGE = 24


class VotesForm(forms.Form):
    name = forms.CharField(label="Name of the study", max_length=200)
    file = forms.FileField(label="Table of votes", help_text="CSV, TSV or Excel (.xlsx).")


def results_for(request: HttpRequest, pk: int) -> Results:
    return Results(get_object_or_404(Study, pk=pk), everyone=request.GET.get("everyone") == "1")


def results_page(request: HttpRequest, pk: int) -> HttpResponse:
    results = results_for(request, pk)
    if (own := kind_of(results.study).results_url) != "evaluation:results":
        return redirect(own, pk)
    voted = Paginator(list(results.clicks.by_category), CATEGORIES_A_PAGE)
    categories = voted.get_page(request.GET.get("page"))
    context = {
        "study": results.study,
        "results": results,
        "page": categories,
        "categories": page.details(results, list(categories)),
        **page.overview(results),
    }
    return render(request, "evaluation/kinds/rating/results.html", context)


def export_file(request: HttpRequest, pk: int, name: str, format: str) -> HttpResponseBase:
    results = results_for(request, pk)
    try:
        file = export(results, name, format)
    except UserError as error:
        raise Http404(error) from error
    try:
        pieces = file.begin()
    except UserError as error:
        messages.error(request, str(error))
        return redirect(kind_of(results.study).results_url, pk)
    prefix = results.study.name[:80] + "-everyone" * results.everyone
    return download(f"{prefix}-{file.filename}", pieces, file.content_type)


@admin_only
def import_page(request: HttpRequest) -> HttpResponse:
    form = VotesForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_shown_on(form):
            study = import_votes(**form.cleaned_data, author=request.user.get_username())
            return redirect("evaluation:results", study.pk)
    status = 400 if form.errors else 200
    return render(request, "evaluation/staff/import_votes.html", {"form": form}, status=status)


urlpatterns = [
    path("studies/import/", import_page, name="import-votes"),
    path("studies/<int:pk>/results/", results_page, name="results"),
    path("studies/<int:pk>/export/<slug:name>.<slug:format>", export_file, name="export"),
]
