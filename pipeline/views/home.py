"""The home page, which lists the categories."""

from collections import defaultdict

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from pipeline.models import Category, Cluster, Job, KeptOut, Photo, Run
from pipeline.runs import in_method_order

CATEGORIES_A_PAGE = 48
COVER_PHOTOS = 3


def first_picks(runs: list[Run]) -> dict[int, list[Photo]]:
    """By category, the first picks of the first of these runs on it."""
    foremost = {run.category_id: run for run in reversed(runs)}
    clusters = Cluster.objects.filter(run__in=foremost.values(), rank__lte=COVER_PHOTOS)
    picks = defaultdict(list)
    for cluster in clusters.select_related("photo__image").order_by("rank"):
        if cluster.photo:
            picks[cluster.photo.category_id].append(cluster.photo)
    return picks


def home(request: HttpRequest) -> HttpResponse:
    categories = Category.objects.order_by("is_sample", "name")
    page = Paginator(categories, CATEGORIES_A_PAGE).get_page(request.GET.get("page"))
    latest = Run.objects.done().filter(category__in=list(page)).latest_each().defer("details")
    ordered = in_method_order(list(latest))
    picks, cards = first_picks(ordered), []
    for category in page:
        runs = [run for run in ordered if run.category_id == category.pk]
        cover = picks.get(category.pk) or category.pool().select_related("image")[:COVER_PHOTOS]
        cards.append({"category": category, "runs": runs, "cover": cover})
    active = Job.objects.filter(status__in=Job.ACTIVE).order_by("pk")
    context = {
        "page": page,
        "cards": cards,
        "has_kept_out": KeptOut.objects.exists(),
        "has_runs": bool(ordered),
        "active_count": active.count(),
        "active": [job.specific() for job in active[:3]],
    }
    return render(request, "pipeline/home.html", context)


urlpatterns = [path("", home, name="home")]
