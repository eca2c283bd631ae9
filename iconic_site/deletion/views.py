from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from iconic_site.deletion.boxes import count_boxes_lost_with
from iconic_site.deletion.hiding import is_out_of_view
from iconic_site.deletion.launch import (
    ERASING,
    consequence,
    launch_deletion,
    launch_photos_deletion,
    studies_showing,
    title,
)
from iconic_site.models import Deletion
from pipeline.models import Category, Image, Job, KeptOut, Photo, Run
from pipeline.views.access import admin_only
from pipeline.views.numbers import chosen_ids
from pipeline.views.pool import follow_job, place_in_pool, return_to_pool, way_back


@admin_only
def confirm(request: HttpRequest, model: type[Category | Run | Photo], pk: int) -> HttpResponse:
    doomed = get_object_or_404(model.objects.all(), pk=pk)
    if request.method == "POST":
        if isinstance(doomed, Photo):
            job = launch_deletion(doomed, "everywhere" in request.POST)
            return follow_job(request, job, doomed)
        return redirect(launch_deletion(doomed))
    context = {"doomed": doomed, "title": title(doomed), "consequence": consequence(doomed)}
    if isinstance(doomed, Photo):
        context |= {
            "photo": doomed,
            "studies": studies_showing(doomed.image.sha256),
            "erasing": ERASING,
        }
    return render(request, "iconic_site/deletion/confirm.html", context)


@admin_only
def confirm_photos(request: HttpRequest, pk: int) -> HttpResponse:
    """The address names the photos, so the form can be sent again or opened in another tab."""
    category, ids = get_object_or_404(Category, pk=pk), chosen_ids(request.GET)
    photos = category.pool().filter(pk__in=ids)
    if request.method == "POST" and (first := photos.first()):
        return follow_job(request, launch_photos_deletion(category, ids), first)
    context = {
        "category": category,
        "photos": photos.select_related("image"),
        "boxes": count_boxes_lost_with(photos),
        "back": place_in_pool(request, pk),
    }
    return render(request, "iconic_site/deletion/photos.html", context)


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
    job, back = get_object_or_404(Deletion, pk=pk), way_back(request)
    if back and job.status == Job.Status.DONE:
        return return_to_pool(request, f"{job.outcome}.")
    context = {"job": job, "behind": is_behind(job), "is_gone": is_out_of_view(job), "back": back}
    return render(request, "iconic_site/deletion/deletion.html", context)


def is_behind(job: Job) -> bool:
    earlier = Job.objects.filter(status__in=Job.ACTIVE, pk__lt=job.pk)
    return job.is_active and job.alone and earlier.exists()


urlpatterns = [
    path("categories/<int:pk>/delete/", confirm, {"model": Category}, name="delete-category"),
    path("categories/<int:pk>/pool/delete/", confirm_photos, name="delete-photos"),
    path("runs/<int:pk>/delete/", confirm, {"model": Run}, name="delete-run"),
    path("photos/<int:pk>/delete/", confirm, {"model": Photo}, name="delete-photo"),
    path("images/<int:pk>/erase/", erase, {"model": Image}, name="erase-image"),
    path("kept-out/<int:pk>/erase/", erase, {"model": KeptOut}, name="erase-kept-out"),
    path("deletions/<int:pk>/", deletion, name="deletion"),
]
