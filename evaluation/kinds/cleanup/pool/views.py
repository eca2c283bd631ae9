"""The results page of a whole pool, and what an admin can change there."""

from collections import Counter
from operator import itemgetter
from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django_htmx.http import trigger_client_event
from numpy.typing import NDArray

from evaluation.kinds.cleanup import decisions, last_look, views
from evaluation.kinds.cleanup.forms import TargetsForm
from evaluation.kinds.cleanup.guesses import confidence_of, guesses_of
from evaluation.kinds.cleanup.pool import learning, outputs, preparing
from evaluation.kinds.cleanup.pool.results import PoolResults, judged, left_to_model
from evaluation.kinds.cleanup.pool.standing import (
    at_least,
    at_most,
    percent,
    preparation,
    standings,
)
from evaluation.kinds.grid import labels
from evaluation.kinds.grid.results import GridResults
from evaluation.models import Item, Learning, Study
from evaluation.models.pools import takes_pools
from evaluation.studies.forms import cleaned
from evaluation.views.staff.actions import action, author
from pipeline.errors import UserError
from pipeline.methods import weights
from pipeline.methods.readiness import sizes
from pipeline.models import Job
from pipeline.vision.networks.sources import DINOV2_SMALL

STATUSES = ("accepted", "rejected", "open")
ROW = np.dtype(
    [("item", "i8"), ("category", "i8"), ("confidence", "f4"), *((tab, "?") for tab in views.TABS)]
)


def photo_rows(
    results: GridResults, found: list[decisions.Decision], guesses: NDArray[np.void]
) -> NDArray[np.void]:
    """A `ROW` for each photo that has a label, since a million are too many for a list."""
    ids = {category.name: category.pk for category in results.categories}
    peoples = [
        (
            one.item,
            ids[one.category],
            one.confidence,
            *(holds(one) for holds in views.TABS.values()),
        )
        for one in found
    ]
    models = np.zeros(len(guesses), ROW)
    models["item"], models["category"] = guesses["item"], guesses["category"]
    models["accepted"], models["rejected"] = guesses["label"], ~guesses["label"]
    models["confidence"] = confidence_of(guesses)
    return np.concatenate([np.array(peoples, ROW), models])


def results_context(request: HttpRequest, results: GridResults) -> dict[str, Any]:
    found = judged(results, guesses := guesses_of(results))
    rows = photo_rows(results, list(found.values()), left_to_model(guesses, found))
    counts = {name: int(rows[name].sum()) for name in views.TABS}
    if (tab := request.GET.get("show", "")) not in views.TABS:
        tab = next(filter(counts.get, views.TABS), "open")
    shown, category = rows[rows[tab]], request.GET.get("category", "")
    if category:
        chosen = [each.pk for each in results.categories if each.name == category]
        shown = shown[np.isin(shown["category"], chosen)]
    order: Any = shown["item"][np.argsort(shown["confidence"], kind="stable")]
    page = Paginator(order, views.PHOTOS_A_PAGE).get_page(request.GET.get("page"))
    on_page = [int(item) for item in page]
    guessed = guesses[np.isin(guesses["item"], on_page)]
    final = {one.item: one for one in decisions.pool_decisions(results, on_page, guessed, found)}
    items = Item.objects.select_related("image", "label").in_bulk(on_page)
    tally = {status: Counter(rows["category"][rows[status]].tolist()) for status in STATUSES}
    standing = standing_context(results)
    unchecked = [item for one in standing["standings"] for item in one.scrutiny.unchecked]
    return {
        **standing,
        **last_look.context(
            request, last_look.Accepted(results, found.values(), guesses), unchecked
        ),
        "counts": counts,
        "settled": counts["accepted"] + counts["rejected"],
        "by_model": len(rows) - sum(one.decided_by != "model" for one in found.values()),
        "votes": len(results.clicks.image),
        "categories": [
            (each.name, [tally[status][each.pk] for status in STATUSES])
            for each in results.categories
        ],
        "raters": sorted(labels.accuracy_rows(results), key=itemgetter(2)),
        "tab": tab,
        "category": category,
        "page": page,
        "photos": [(items[pk], final[pk]) for pk in on_page if pk in final],
        "targets": TargetsForm(initial=results.study.options),
    }


def version_of(study: Study) -> str:
    """Changes whenever the page's figures would."""
    counts = study.pools.values_list("learnt", "changes")
    return f"{study.status}-{sum(map(sum, counts))}"


def standing_context(results: GridResults) -> dict[str, Any]:
    study = results.study
    version, now, job = version_of(study), standings(study), preparation(study)
    is_stale = any(one.pool.is_stale for one in now)
    halted = (
        Learning.objects.filter(study=study, status__in=Job.HALTED).first() if is_stale else None
    )
    by_eye = any(not one.pool.features and not one.is_met for one in now)
    return {
        "standings": now,
        "intervals": [
            (
                one,
                one.instead_of_precision or interval(one.audit, "precision"),
                interval(one.audit, "recall"),
            )
            for one in now
            if one.audit and one.audit.seen
        ],
        "version": version,
        "is_live": study.is_running or study.is_closing or is_stale,
        "job": job or halted,
        "may_prepare": not (job or study.simulated) and bool(by_eye or halted),
        "download_size": "" if weights.find(DINOV2_SMALL) else sizes([DINOV2_SMALL]),
        "chart": outputs.CHART,
    }


def interval(audit: Any, name: str) -> str:
    value, low, high = (getattr(audit, name + end) for end in ("", "_low", "_high"))
    spread = f" ({at_least(low)} to {at_most(high)})" if low < high else ""
    return f"{name} is {percent(value)}{spread}"


def audit(request: HttpRequest, pk: int) -> HttpResponse:
    """The live part of the results page, or nothing if the page has this version already."""
    study = get_object_or_404(Study.objects.exclude(pools=None), pk=pk)
    if request.GET.get("version") == version_of(study):
        return HttpResponse(status=204)
    results = PoolResults(study)
    context = {"study": study, "results": results, **standing_context(results)}
    response = render(request, "evaluation/kinds/cleanup/pool/audit.html", context)
    return trigger_client_event(response, "learnt")


@action
def change_targets(request: HttpRequest, study: Study) -> None:
    given = cleaned(TargetsForm(request.POST))
    learning.set_targets(study, given["precision"], given["recall"], author(request))


@action
def prepare(request: HttpRequest, study: Study) -> None:
    if not takes_pools(study):
        raise UserError(f"“{study}” has no model to prepare.")
    preparing.launch_preparing(study, may_download="download" in request.POST)


urlpatterns = [
    path("audit/", audit, name="audit"),
    path("targets/", change_targets, name="targets"),
    path("prepare/", prepare, name="prepare"),
]
