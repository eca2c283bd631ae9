"""The home page, which lists the categories."""

from collections import defaultdict

from django.core.paginator import Paginator
from django.db.models import Window
from django.db.models.functions import RowNumber
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from pipeline.categories.matching import matching_categories
from pipeline.models import Category, Cluster, Job, KeptOut, Photo, Run
from pipeline.names import plain_name
from pipeline.shortlists.best_runs import best_runs, in_method_order

CATEGORIES_A_PAGE = 48
COVER_PHOTOS = 3


def first_picks(runs: list[Run]) -> dict[int, list[Photo]]:
    """By category."""
    heads = Cluster.objects.filter(run__in=runs).exclude(rank=None).exclude(photo=None)
    first = heads.annotate(place=Window(RowNumber(), "run", "rank")).filter(place__lte=COVER_PHOTOS)
    picks = defaultdict(list)
    for cluster in first.select_related("photo__image").order_by("rank"):
        if cluster.photo:
            picks[cluster.photo.category_id].append(cluster.photo)
    return picks


def home(request: HttpRequest) -> HttpResponse:
    words = plain_name(request.GET.get("q", ""))
    page = Paginator(matching_categories(words), CATEGORIES_A_PAGE).get_page(
        request.GET.get("page")
    )
    found = Category.objects.in_bulk(list(page))
    latest = Run.objects.done().filter(category__in=found).latest_each()
    ordered = in_method_order(list(latest.with_picks().defer("details")))
    best = best_runs(list(found.values())).values()
    picks, cards = first_picks([one.run for one in best if one.run]), []
    for category in filter(None, map(found.get, page)):
        runs = [run for run in ordered if run.category_id == category.pk]
        cover = picks.get(category.pk) or category.pool().select_related("image")[:COVER_PHOTOS]
        cards.append({"category": category, "runs": runs, "cover": cover})
    active = Job.objects.filter(status__in=Job.ACTIVE).order_by("pk")
    context = {
        "page": page,
        "words": words,
        "cards": cards,
        "has_kept_out": KeptOut.objects.exists(),
        "has_runs": Run.objects.done().exists(),
        "active_count": active.count(),
        "active": [job.specific() for job in active[:3]],
    }
    return render(request, "pipeline/home.html", context)


urlpatterns = [path("", home, name="home")]
