"""The Find page and “more like this”. A POST to either does what the page offers."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from pipeline.errors import UserError
from pipeline.methods.named.looks import LOOK
from pipeline.models import Category, Photo
from pipeline.search.cost import Cost
from pipeline.search.likeness import find_like, glance_key
from pipeline.search.looking import launch_glancing, launch_looking, unfinished_looking
from pipeline.search.pools import count_without, photos_in
from pipeline.search.saving import launch_saving
from pipeline.search.scan import Scan
from pipeline.search.words import LIKELY, NoWeights, doubt_about, find_words, likely_images
from pipeline.views.errors import errors_shown_on
from pipeline.views.find_forms import FindForm, SaveForm
from pipeline.views.numbers import number

SHOWN, MOST_SHOWN = 60, 960


def tiles(request: HttpRequest, found: Scan) -> dict[str, Any]:
    count = min(number(request.GET.get("count", "")) or SHOWN, MOST_SHOWN)
    more = min(4 * count, MOST_SHOWN) if count < min(len(found.images), MOST_SHOWN) else None
    return {"matches": found.best(count), "more": more, "searched": len(found.images)}


def offer(category: Category | None, left_out: int, glance_only: bool = False) -> dict[str, Any]:
    """For looking.html."""
    cost = Cost(left_out, glance_only)
    job = unfinished_looking(category, glance_only)
    return {"cost": cost, "download": cost.download, "job": job}


def find(request: HttpRequest) -> HttpResponse:
    form = FindForm(request.GET)
    context: dict[str, Any] = {"form": form, "has_photos": photos_in(None).exists()}
    if form.is_valid():
        words, category = form.cleaned_data["words"], form.cleaned_data["category"]
        save_form = SaveForm(request.POST if "save" in request.POST else None, words=words)
        with errors_shown_on(form):
            if "look" in request.POST:
                launch_looking(category, request.get_full_path())
                return redirect(request.get_full_path())
            if save_form.is_valid():
                with errors_shown_on(save_form):
                    return redirect(launch_saving(category, [save_form.wanted()]))
            context |= results(request, words, category, save_form)
    return render(request, "pipeline/search/find.html", context)


def results(
    request: HttpRequest, words: str, category: Category | None, save_form: SaveForm
) -> dict[str, Any]:
    found = None
    with suppress(NoWeights):  # the offer says so
        found = find_words(words, category) if words else None
    left_out = found.left_out if found else count_without(LOOK.head_key, category)
    context = {"words": words, "category": category, **offer(category, left_out)}
    if not found:
        return context
    context |= tiles(request, found)
    shown = context["matches"]
    images = likely_images(found)
    likely = len(images)
    return context | {
        "save_form": save_form,
        "groups": [shown[:likely], shown[likely:]],
        "likely": likely,
        "not_shown": max(likely - len(shown), 0),
        "ticked": set(save_form.ticked if save_form.is_bound else images),
        "warning": doubt_about(words, found),
        "threshold": LIKELY,
    }


def like(request: HttpRequest, pk: int) -> HttpResponse:
    photo = get_object_or_404(Photo.objects.select_related("category", "image"), pk=pk)
    category = None if "all" in request.GET else photo.category
    context: dict[str, Any] = {"photo": photo, "category": category}
    try:
        if request.method == "POST":
            launch_glancing(category, photo, request.get_full_path())
            return redirect(request.get_full_path())
        if found := find_like(photo, category):
            context |= tiles(request, found) | offer(category, found.left_out, glance_only=True)
        elif not photo.image.fault:
            left_out = max(count_without(glance_key(), category), 1)  # it may be in no pool
            context |= offer(category, left_out, glance_only=True)
    except UserError as error:
        messages.error(request, str(error))
    return render(request, "pipeline/search/like.html", context)


urlpatterns = [
    path("find/", find, name="find"),
    path("photos/<int:pk>/like/", like, name="like"),
]
