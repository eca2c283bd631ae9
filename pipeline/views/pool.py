"""A category's pool, where photos can be chosen."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.urls import path

from pipeline.models import Category, Photo

PHOTOS_A_PAGE = 120


def chosen_ids(sent: QueryDict) -> list[int]:
    """The ids of the photos that were ticked on a page."""
    return [int(text) for text in sent.getlist("photo") if text.isdecimal() and len(text) < 19]


def pool(request: HttpRequest, pk: int) -> HttpResponse:
    category = get_object_or_404(Category, pk=pk)
    # Paging over ids alone stays inside the index, so the last page is as quick as the first.
    ids = category.pool().values_list("id", flat=True)
    page = Paginator(ids, PHOTOS_A_PAGE).get_page(request.GET.get("page"))
    photos = Photo.objects.filter(id__in=list(page)).select_related("image")
    context = {"category": category, "page": page, "photos": photos.order_by("position", "id")}
    context["choosing"] = "choose" in request.GET
    return render(request, "pipeline/pool.html", context)


urlpatterns = [path("categories/<int:pk>/pool/", pool, name="pool")]
