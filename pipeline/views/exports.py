from django.contrib import messages
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, re_path

from pipeline import exports
from pipeline.errors import UserError
from pipeline.models import Category, Run
from pipeline.storage.archives import safe_name
from pipeline.views.downloads import download, download_csv
from pipeline.views.numbers import number


def asked_categories(request: HttpRequest) -> list[Category]:
    categories = Category.objects.all()
    if category := request.GET.get("category"):
        categories = categories.filter(pk=number(category))
    return list(categories)


def export(request: HttpRequest, table: str) -> HttpResponseBase:
    return download_csv(
        f"{table}.csv", exports.Export(table, asked_categories(request)).table().csv()
    )


def ranking(request: HttpRequest, pk: int) -> HttpResponseBase:
    run = get_object_or_404(Run.objects.done(), pk=pk)
    return download_csv(f"ranking-{pk}.csv", exports.Export("ranking", [], run=run).table().csv())


def export_files(request: HttpRequest, table: str) -> HttpResponseBase:
    """Files are copied as they are, so the download starts at once and needs no job."""
    categories = asked_categories(request)
    only = categories[0] if len(categories) == 1 else None
    try:
        if not categories and "category" in request.GET:
            raise UserError("That category has been deleted or merged meanwhile.")
        methods = exports.methods_with_runs(request.GET.getlist("method"))
        archive = exports.archive(table, categories, methods)
    except UserError as error:
        messages.error(request, str(error))
        return redirect(only or "pipeline:home")
    words = [only.name if only else "", *methods[:1], table]
    name = "-".join(filter(None, map(safe_name, words)))
    return download(f"{name}.zip", archive.pieces(), "application/zip")


urlpatterns = [
    re_path(r"^exports/(?P<table>photos|picks|shortlist)\.csv$", export, name="export"),
    path("runs/<int:pk>/ranking.csv", ranking, name="export-ranking"),
    re_path(r"^exports/(?P<table>picks|shortlist)\.zip$", export_files, name="export-files"),
]
