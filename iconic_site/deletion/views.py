from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from iconic_site.deletion.launch import (
    ERASING,
    consequence,
    launch_deletion,
    studies_showing,
    title,
)
from iconic_site.models import Deletion
from pipeline.models import Category, Image, Job, KeptOut, Photo, Run
from pipeline.views.access import admin_only


@admin_only
def confirm(request: HttpRequest, model: type[Category | Run | Photo], pk: int) -> HttpResponse:
    doomed = get_object_or_404(model.objects.all(), pk=pk)
    if request.method == "POST":
        return redirect(launch_deletion(doomed, model is Photo and "everywhere" in request.POST))
    context = {"doomed": doomed, "title": title(doomed), "consequence": consequence(doomed)}
    if isinstance(doomed, Photo):
        context |= {
            "photo": doomed,
            "studies": studies_showing(doomed.image.sha256),
            "erasing": ERASING,
        }
    return render(request, "iconic_site/deletion/confirm.html", context)


@admin_only
def erase(request: HttpRequest, model: type[Image | KeptOut], pk: int) -> HttpResponse:
    """For a picture whose category, or whose place in it, may be gone."""
    doomed: Any = get_object_or_404(model, pk=pk)
    if request.method == "POST":
        return redirect(launch_deletion(doomed, everywhere=True))
    context = {
        "title": title(doomed),
        "consequence": consequence(doomed),
        "image": Image.objects.filter(sha256=doomed.sha256, fault="").first(),
        "studies": studies_showing(doomed.sha256),
        "categories": Category.objects.filter(photos__image__sha256=doomed.sha256).distinct(),
    }
    return render(request, "iconic_site/deletion/erase.html", context)


def deletion(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Deletion, pk=pk)
    context = {"job": job, "behind": is_behind(job)}
    return render(request, "iconic_site/deletion/deletion.html", context)


def is_behind(job: Job) -> bool:
    return job.is_active and Job.objects.filter(status__in=Job.ACTIVE, pk__lt=job.pk).exists()


urlpatterns = [
    path("categories/<int:pk>/delete/", confirm, {"model": Category}, name="delete-category"),
    path("runs/<int:pk>/delete/", confirm, {"model": Run}, name="delete-run"),
    path("photos/<int:pk>/delete/", confirm, {"model": Photo}, name="delete-photo"),
    path("images/<int:pk>/erase/", erase, {"model": Image}, name="erase-image"),
    path("kept-out/<int:pk>/erase/", erase, {"model": KeptOut}, name="erase-kept-out"),
    path("deletions/<int:pk>/", deletion, name="deletion"),
]
