"""Launching runs."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, IntegerField, Max, OuterRef, Q, QuerySet, Subquery
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from pipeline.errors import UserError
from pipeline.jobs.launching import launch_alike
from pipeline.jobs.stages import Stage, register
from pipeline.methods import METHODS
from pipeline.methods.base import Method
from pipeline.models import Category, Job, Photo, Run
from pipeline.models.runs import picks_in
from pipeline.storage.bulk import IDS_A_QUERY, batched
from pipeline.wording import counted

LARGEST_SEED = 2**32 - 1


def find_methods(names: Iterable[str]) -> list[Method]:
    """The named methods or, with no names, the default ones."""
    names = list(dict.fromkeys(names))
    for name in names:
        if name not in METHODS:
            raise UserError(f"There is no method “{name}”; choose from {', '.join(METHODS)}.")
    return [METHODS[name] for name in names] or [m for m in METHODS.values() if m.default]


def clean_parameters(method: Method, given: Mapping[str, Any]) -> dict[str, Any]:
    """The method's defaults, changed by those of the given values that it takes."""
    defaults = {name: field.initial for name, field in method.parameters.base_fields.items()}
    form = method.parameters({**defaults, **given})
    for name, errors in form.errors.items():
        subject = f"{method.name}'s {name}" if name in defaults else method.name
        raise UserError(f"{subject}: {errors[0]}")
    return form.cleaned_data


def shared_parameters(
    methods: Sequence[Method], given: Mapping[str, Any]
) -> dict[str, Mapping[str, Any]]:
    """For `launch_runs`: each value is for those of the methods that have such a parameter."""
    known = sorted({name for method in methods for name in method.parameters.base_fields})
    for name in given:
        if name not in known:
            choices = f"choose from {', '.join(known)}" if known else "these methods have none"
            raise UserError(f"Cannot set “{name}”, which is no parameter; {choices}.")
    return {method.name: given for method in methods}


def launch_runs(
    categories: Sequence[Category],
    methods: Sequence[Method],
    seed: int = 0,
    parameters: Mapping[str, Mapping[str, Any]] | None = None,
    *,
    reuse: bool = False,
) -> list[Run]:
    """Launch each method on each category, with `parameters[method.name]` over its defaults.

    A run that is already under way in the very same form is returned instead of repeated.
    With `reuse`, so is a finished one that is its method's latest, if its pool is unchanged.
    """
    if not 0 <= seed <= LARGEST_SEED:
        raise UserError(f"The seed must be between 0 and {LARGEST_SEED}.")
    if not categories:
        raise UserError("No category has a pool of photos yet; add some first.")
    pooled = Category.objects.filter(Exists(pool_of(OuterRef("pk"))))
    with_photos = set(pooled.order_by().values_list("pk", flat=True))
    for category in categories:
        if category.pk not in with_photos:
            raise UserError(f"“{category}” has no photos in its pool; add some first.")
    last_photo_id = Photo.objects.aggregate(last=Max("id"))["last"]
    batches = []
    for method in methods:
        cleaned = clean_parameters(method, (parameters or {}).get(method.name, {}))
        fields = {"method": method.name, "parameters": cleaned, "last_photo_id": last_photo_id}
        batches.append([Run(category=category, seed=seed, **fields) for category in categories])
        method.prepare(batches[-1])
    with transaction.atomic():
        return [run for batch in batches for run in _launch_once(batch, reuse)]


def pool_of(category: OuterRef) -> QuerySet[Photo]:
    return Photo.objects.filter(category=category, pooled=True)


def _launch_once(runs: list[Run], reuse: bool) -> list[Run]:
    """Launch one method's runs, but for those that have a twin to stand in their place."""
    twins: dict[int, Run] = {}
    for some in batched(runs, IDS_A_QUERY):
        wanted = {run.category_id: run for run in some}
        for other in _possible_twins(some, reuse):
            run = wanted[other.category_id]
            # Compared here, since databases differ on when two JSON values are equal.
            if (other.parameters, other.inputs) == (run.parameters, run.inputs):
                other.category, other.inputs = run.category, run.inputs  # one copy in memory
                twins.setdefault(other.category_id, other)
    launch_alike([run for run in runs if run.category_id not in twins])
    return [twins.get(run.category_id, run) for run in runs]


def _possible_twins(runs: list[Run], reuse: bool) -> QuerySet[Run]:
    """Those under way and, with `reuse`, the latest if it is done and its pool is unchanged."""
    earlier = Run.objects.filter(category__in=[run.category_id for run in runs])
    earlier = earlier.filter(method=runs[0].method).exclude(status__in=Job.HALTED)
    usable = ~Q(status=Job.Status.DONE)
    if reuse:
        pool = pool_of(OuterRef("category")).filter(image__fault="").order_by()
        size = Subquery(pool.values("category").annotate(size=Count("pk")).values("size"))
        earlier = earlier.alias(seen=Cast(KT("counts__pool"), IntegerField()))
        usable |= Q(pk__in=earlier.latest_each().values("pk"), is_outdated=False, seen=size)
    same = {name: getattr(runs[0], name) for name in ("seed", "version", "last_photo_id")}
    return earlier.filter(usable, **same).defer("details", "counts").order_by("pk")


def pick_counts(runs: Sequence[Run]) -> Counter[int]:
    """By run id."""
    return Counter(
        pk
        for some in batched(runs, IDS_A_QUERY)
        for pk in picks_in(some).order_by().values_list("run", flat=True)
    )


def run_summary(run: Run, picks: int) -> str:
    return " ".join([f"Run {run.pk}, {run}: {counted(picks, 'pick')}.", *run.notes])


def stages_of_run(run: Run) -> Sequence[Stage[Run]]:
    return METHODS[run.method].stages if run.method in METHODS else ()


register(Run, stages_of_run, warm_up=lambda run: METHODS[run.method].warm_up())
