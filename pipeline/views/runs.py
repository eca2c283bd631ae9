"""The list of runs, and a run's funnel in pictures."""

from collections import defaultdict
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Case, QuerySet, When, Window
from django.db.models.functions import RowNumber
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from pipeline.jobs.progress import progress
from pipeline.methods import METHODS
from pipeline.models import Cluster, Job, Layout, Run
from pipeline.views.pool import PHOTOS_A_PAGE

RUNS_A_PAGE = 60
PREVIEW = 16  # photos shown of each step of the funnel
CLUSTER_PREVIEW = 11
CLOSEST_FIRST = ("-similarity", "rank")
LISTS = {"ranking": "Ranking", "dropped": "Dropped by the filter"}


def run_list(request: HttpRequest) -> HttpResponse:
    runs = Run.objects.select_related("category").defer("details", "inputs")
    running_first = Case(When(status=Job.Status.RUNNING, then=0), default=1)
    page = Paginator(runs.order_by(running_first, "-pk"), RUNS_A_PAGE).get_page(
        request.GET.get("page")
    )
    active_count = runs.filter(status__in=Job.ACTIVE).count()
    return render(request, "pipeline/runs.html", {"page": page, "active_count": active_count})


def with_photos(layouts: QuerySet[Layout]) -> QuerySet[Layout]:
    return layouts.select_related("photo__image").order_by("rank")


def with_closest_members(picks: list[Layout]) -> list[tuple[Layout, list[Layout]]]:
    """Pair each pick with the members of its cluster that are most like it."""
    others = Layout.objects.filter(cluster__in=[pick.cluster_id for pick in picks])
    others = others.exclude(pk__in=[pick.pk for pick in picks])
    placed = others.annotate(place=Window(RowNumber(), "cluster", CLOSEST_FIRST))
    closest = Layout.objects.filter(pk__in=placed.filter(place__lte=CLUSTER_PREVIEW).values("pk"))
    members = defaultdict(list)
    for layout in with_photos(closest).order_by(*CLOSEST_FIRST):
        members[layout.cluster_id].append(layout)
    return [(pick, members[pick.cluster_id]) for pick in picks]


def funnel(run: Run) -> dict[str, Any]:
    picks = list(run.picks().select_related("photo__decision"))
    clustered = any(pick.cluster.size > 1 for pick in picks if pick.cluster)
    ranked = run.counts.get("ranked", 0)
    passed = run.counts.get("kept", 0) + run.counts.get("restored", 0)
    candidates = passed + run.counts.get("dropped", 0)
    in_clusters = sum(pick.cluster.size for pick in picks if pick.cluster)
    return {
        "picks": picks,
        "clusters": with_closest_members(picks) if clustered else [],
        "small_clusters": run.clusters.filter(rank=None).count(),
        "candidates": candidates,
        "clusters_reach_further": 0 < passed < in_clusters,
        "passed": passed,
        "pool": run.pool().select_related("image")[:PREVIEW],
        "best": with_photos(run.layouts.all())[:PREVIEW],
        "worst": with_photos(run.layouts.filter(rank__gt=max(PREVIEW, ranked - PREVIEW // 2))),
        "dropped": with_photos(run.layouts.filter(fate=Layout.Fate.DROPPED))[:PREVIEW],
        "stages": progress(run),
    }


def run(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.select_related("category"), pk=pk)
    method = METHODS.get(run.method)
    fields = method.parameters.base_fields if method else {}
    context = {
        "run": run,
        "method": method,
        "parameters": [(name, run.parameters[name]) for name in fields if name in run.parameters],
    }
    if run.status == Job.Status.DONE:
        context |= funnel(run) | (method.context(request, run) if method else {})
    return render(request, "pipeline/run.html", context)


def layout_page(request: HttpRequest, run: Run, title: str, layouts: QuerySet) -> HttpResponse:
    ids = layouts.values_list("pk", flat=True)
    page = Paginator(ids, PHOTOS_A_PAGE).get_page(request.GET.get("page"))
    found = with_photos(Layout.objects.all()).in_bulk(list(page))
    context = {"run": run, "title": title, "page": page, "layouts": [found[pk] for pk in page]}
    return render(request, "pipeline/layouts.html", context)


def listing(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    if name not in LISTS:
        raise Http404
    layouts = run.layouts.filter(fate=Layout.Fate.DROPPED) if name == "dropped" else run.layouts
    return layout_page(request, run, LISTS[name], layouts.order_by("rank"))


def cluster(request: HttpRequest, pk: int, rank: int) -> HttpResponse:
    cluster = get_object_or_404(Cluster, run=pk, rank=rank)
    members = cluster.members.order_by(*CLOSEST_FIRST)
    return layout_page(request, cluster.run, f"Cluster {rank}", members)


urlpatterns = [
    path("runs/", run_list, name="runs"),
    path("runs/<int:pk>/", run, name="run"),
    path("runs/<int:pk>/clusters/<int:rank>/", cluster, name="cluster"),
    path("runs/<int:pk>/photos/<slug:name>/", listing, name="run-photos"),
]
