"""The composition model's versions: retraining, comparing and choosing."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from pipeline.boxes.precedence import count_main_boxes
from pipeline.errors import UserError
from pipeline.models import Box, BoxImport, CompositionVersion, Image, Retraining, Run
from pipeline.training.composition import (
    FEWEST_FITTED,
    FEWEST_TESTED,
    launch_retraining,
    usable_boxes,
)

PER_PAGE = 12
LISTED = 20


def versions(request: HttpRequest) -> HttpResponse:
    CompositionVersion.shipped()  # An upgrade may have brought a new one.
    current = CompositionVersion.current()
    page = Paginator(CompositionVersion.objects.order_by("-pk"), LISTED).get_page(
        request.GET.get("page")
    )
    runs = dict(Run.objects.values_list("version").annotate(Count("pk")))
    retrainings = Retraining.objects.select_related("baseline", "version").order_by("-pk")
    context = {
        "current": current,
        "page": page,
        "versions": [(version, runs.get(version.label, 0)) for version in page],
        "retrainings": retrainings.defer("training", "testing")[:LISTED],
        "boxes": {name: count_main_boxes(usable_boxes(), name) for name in Box.Subject.values},
        "has_imports": BoxImport.objects.exists(),
        "needed": FEWEST_FITTED + FEWEST_TESTED,
    }
    return render(request, "pipeline/composition/versions.html", context)


@require_POST
def retrain(request: HttpRequest) -> HttpResponse:
    try:
        return redirect(launch_retraining())
    except UserError as error:
        messages.error(request, str(error))
        return redirect("pipeline:models")


@require_POST
def choose(request: HttpRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(CompositionVersion, pk=pk)
    version.choose()
    messages.success(request, f"New runs use version {version.pk}. Earlier runs keep theirs.")
    return redirect("pipeline:models")


def retraining(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Retraining.objects.select_related("baseline", "version"), pk=pk)
    rows = compared_photos(job) if job.version else []
    page = Paginator(rows, PER_PAGE).get_page(request.GET.get("page"))
    images = Image.objects.in_bulk([row["image"] for row in page])
    context = {
        "job": job,
        "current": CompositionVersion.current(),
        "skies": sum("sky" in image for image in job.training),
        "page": page,
        "rows": [(images[row["image"]], row) for row in page if row["image"] in images],
    }
    return render(request, "pipeline/composition/retraining.html", context)


def compared_photos(job: Retraining) -> list[dict[str, Any]]:
    """Each test photo with both versions' boxes, those where they differ most first."""
    rows = [
        image
        | {
            side: {name: job.comparison[side][name][index] for name in ("boxes", "overlaps")}
            for side in ("baseline", "new")
        }
        for index, image in enumerate(job.testing)
    ]
    return sorted(rows, key=lambda row: -abs(row["new"]["overlaps"] - row["baseline"]["overlaps"]))


urlpatterns = [
    path("models/", versions, name="models"),
    path("models/retrain/", retrain, name="retrain"),
    path("models/retrainings/<int:pk>/", retraining, name="retraining"),
    path("models/<int:pk>/choose/", choose, name="choose-model"),
]
