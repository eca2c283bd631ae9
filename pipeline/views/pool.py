"""A category's pool, where photos can be chosen, and the way back to it."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.http import urlencode

from pipeline.models import Category, Job, Photo
from pipeline.views.numbers import number

PHOTOS_A_PAGE = 120


def pool(request: HttpRequest, pk: int) -> HttpResponse:
    category = get_object_or_404(Category, pk=pk)
    # Paging over ids alone stays inside the index, so the last page is as quick as the first.
    ids = category.pool().values_list("id", flat=True)
    page = Paginator(ids, PHOTOS_A_PAGE).get_page(request.GET.get("page"))
    photos = Photo.objects.filter(id__in=list(page)).select_related("image")
    context = {"category": category, "page": page, "photos": photos.order_by("position", "id")}
    context["choosing"] = "choose" in request.GET and request.user.is_superuser and bool(page)
    return render(request, "pipeline/pool.html", context)


def page_of(photo: Photo) -> int:
    earlier = Q(position__lt=photo.position) | Q(position=photo.position, id__lt=photo.pk)
    return photo.category.pool().filter(earlier).count() // PHOTOS_A_PAGE + 1


def place_in_pool(request: HttpRequest, category_id: int) -> str:
    """The address of the page that the request came from, which its own address records."""
    query = {name: request.GET[name] for name in ("page", "choose") if name in request.GET}
    return reverse("pipeline:pool", args=[category_id], query=query)


def follow_job(request: HttpRequest, job: Job, first: Photo) -> HttpResponse:
    """Go to the page of a job on some photos, which leads back to where the first one was."""
    query = {"pool": first.category_id, "page": request.GET.get("page") or page_of(first)}
    if "choose" in request.GET:
        query["choose"] = ""
    return redirect(f"{job.get_absolute_url()}?{urlencode(query)}")


def way_back(request: HttpRequest) -> str:
    """On a page that `follow_job` led to, the place in the pool, unless its category has gone."""
    pk = number(request.GET.get("pool", ""))
    return place_in_pool(request, pk) if Category.objects.filter(pk=pk).exists() else ""


def return_to_pool(request: HttpRequest, outcome: str) -> HttpResponse:
    messages.success(request, outcome)
    return redirect(way_back(request))


urlpatterns = [path("categories/<int:pk>/pool/", pool, name="pool")]
