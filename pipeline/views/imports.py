"""Adding photos, and following an import to its report."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from pipeline.errors import UserError
from pipeline.imports import launch, report
from pipeline.imports.categories import tied_categories
from pipeline.jobs import scratch
from pipeline.jobs.execution import explain
from pipeline.models import Arrival, Category, Import, Job
from pipeline.views.access import admin_only
from pipeline.views.downloads import download_csv
from pipeline.views.errors import upload_errors_shown_on
from pipeline.views.import_forms import BatchForm, FolderForm, UploadForm
from pipeline.views.kept_files import files_in_words
from pipeline.views.search_form import SearchForm

FORMS: dict[str, Any] = {"upload": UploadForm, "search": SearchForm, "folder": FolderForm}
CATEGORIES_SHOWN = 200
PHOTOS_SHOWN = 24  # Flickr's terms allow 30 a page.


@admin_only
def add(request: HttpRequest, way: str) -> HttpResponse:
    form = FORMS[way](initial={"category": request.GET.get("category", "")})
    sent: dict[str, Any] = {}
    if request.method == "POST":
        form = FORMS[way](request.POST, request.FILES)
        with upload_errors_shown_on(form):
            sent = getattr(form, "sent", {})  # an upload's files are kept through a refusal
            if form.is_valid():
                return redirect(form.launch())
    context = {
        "form": form,
        "way": way,
        "sent": sent,
        "kept": files_in_words(sent.get("token"), sent.get("batches")),
        "token": scratch.new_token(),
        "names": Category.objects.filter(is_sample=False).values_list("name", flat=True)[:500],
        "recent": Import.objects.filter(is_sample=False).order_by("-pk")[:10],
    }
    status = 400 if form.is_bound else 200
    return render(request, f"pipeline/imports/{way}.html", context, status=status)


@require_POST
def batch(request: HttpRequest) -> HttpResponse:
    """Take some files of an upload. Each has a path, since a file's name loses its folder."""
    form = BatchForm(request.POST)
    paths, files = request.POST.getlist("paths"), request.FILES.getlist("files")
    try:
        if not form.is_valid() or len(paths) != len(files):
            raise UserError("Part of the upload did not arrive; choose the files again.")
        launch.receive_batch(**form.cleaned_data, files=zip(paths, files, strict=True))
    except (UserError, OSError) as error:
        return HttpResponseBadRequest(explain(error), content_type="text/plain; charset=utf-8")
    return HttpResponse(status=204)


@require_POST
def flowers(request: HttpRequest) -> HttpResponse:
    return redirect(launch.launch_flowers())


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Import, pk=pk)
    context = _report(job, request) if job.status == Job.Status.DONE else _so_far(job)
    return render(request, "pipeline/imports/import.html", {"job": job, **context})


def arrivals(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Import, pk=pk)
    return render(request, "pipeline/imports/arrivals.html", {"job": job, **_so_far(job)})


def _so_far(job: Import) -> dict[str, Any]:
    counts = dict(job.arrivals.values_list("state").annotate(Count("pk")))
    arrived = sum(counts.get(state, 0) for state in ("stored", "added", "repeated"))
    latest = _with_images(job.arrivals.filter(state=Arrival.State.STORED), "-category", "-pk")
    skipped = counts.get("skipped", 0)
    return {"found": sum(counts.values()), "arrived": arrived, "skipped": skipped, "shown": latest}


def _report(job: Import, request: HttpRequest) -> dict[str, Any]:
    state = request.GET.get("show") or ("skipped" if job.totals["skipped"] else "repeated")
    left_out = job.arrivals.filter(state=state).order_by("category", "pk")
    counts = job.pools
    categories = tied_categories(job, list(counts)[:CATEGORIES_SHOWN])
    return {
        "pools": [(category, counts[name]) for name, category in categories.items()],
        "shown": _with_images(job.arrivals.filter(state=Arrival.State.ADDED), "position", "pk"),
        "state": state,
        "page": Paginator(left_out, 50).get_page(request.GET.get("page")),
    }


def _with_images(rows: Any, *order: str) -> list[Arrival]:
    return list(rows.exclude(image=None).select_related("image").order_by(*order)[:PHOTOS_SHOWN])


def report_csv(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    job = get_object_or_404(Import, pk=pk)
    return download_csv(f"import-{pk}.csv", report.table(job))


@require_POST
def keep(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Import, pk=pk)
    launch.keep_arrived(job)
    return redirect(job)


@require_POST
def discard(request: HttpRequest, pk: int) -> HttpResponse:
    launch.discard(get_object_or_404(Import, pk=pk))
    return redirect("pipeline:add")


urlpatterns = [
    path("add/", add, {"way": "upload"}, name="add"),
    path("add/search/", add, {"way": "search"}, name="add-search"),
    path("add/folder/", add, {"way": "folder"}, name="add-folder"),
    path("add/batch/", batch, name="add-batch"),
    path("add/flowers/", flowers, name="add-flowers"),
    path("imports/<int:pk>/", detail, name="import"),
    path("imports/<int:pk>/arrivals/", arrivals, name="import-arrivals"),
    path("imports/<int:pk>/report.csv", report_csv, name="import-report"),
    path("imports/<int:pk>/keep/", keep, name="import-keep"),
    path("imports/<int:pk>/discard/", discard, name="import-discard"),
]
