"""Launching runs."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Any

from django.db.models import Max

from pipeline.categories.matching import default_categories
from pipeline.errors import UserError
from pipeline.jobs import queue
from pipeline.jobs.stages import Stage, register
from pipeline.methods import METHODS
from pipeline.methods.base import Method
from pipeline.models import Category, Job, Photo, Run
from pipeline.models.runs import RunQuerySet
from pipeline.wording import counted

LARGEST_SEED = 2**32 - 1
SAME = ("method", "parameters", "seed", "version", "last_photo_id", "inputs")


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
    for category in categories:
        if not category.pool().exists():
            raise UserError(f"“{category}” has no photos in its pool; add some first.")
    last_photo_id = Photo.objects.aggregate(last=Max("id"))["last"]
    runs = []
    for method in methods:
        cleaned = clean_parameters(method, (parameters or {}).get(method.name, {}))
        for category in categories:
            run = Run(category=category, method=method.name, parameters=cleaned, seed=seed)
            run.last_photo_id = last_photo_id
            method.prepare(run)
            runs.append(run)
    return [
        (reuse and _finished_twin(run)) or queue.launch_once(run, run.category.runs.all(), SAME)
        for run in runs
    ]


def _finished_twin(run: Run) -> Run | None:
    runs = run.category.runs.filter(method=run.method, merged_from="")
    latest = runs.exclude(status__in=Job.HALTED).order_by("pk").last()
    if not latest or latest.status != Job.Status.DONE or latest.is_outdated:
        return None
    is_same = all(getattr(latest, name) == getattr(run, name) for name in SAME)
    return latest if is_same and latest.counts.get("pool") == run.pool().count() else None


def run_summary(run: Run) -> str:
    return " ".join([f"Run {run.pk}, {run}: {counted(run.picks().count(), 'pick')}.", *run.notes])


def launch_missing_runs() -> list[Run]:
    """Launch the default methods wherever they have not seen the whole pool.

    A run that was deleted has seen it too. Returns every run under way, including those that an
    earlier command left.
    """
    for category in default_categories():
        runs, deleted = runs_on_whole_pool(category)
        seen = {*runs.values_list("method", flat=True), *deleted}
        launch_runs([category], [method for method in find_methods([]) if method.name not in seen])
    return list(Run.objects.filter(status__in=Job.ACTIVE))


def launch_where_best(method: Method) -> list[Run]:
    """Launch it on those of the user's own pools that it has not seen and no better method serves.

    A better method serves a pool once it has picks there, or had a run that the user deleted.
    """
    better = set(takewhile(lambda name: name != method.name, METHODS))
    wanting = []
    for category in Category.objects.filter(is_sample=False, pool_size__gt=0):
        runs, deleted = runs_on_whole_pool(category)
        served = {*runs.with_picks().values_list("method", flat=True), *deleted}
        if served.isdisjoint({*better, method.name}) and not any(
            map(would_repeat, runs.filter(method=method.name))
        ):
            wanting.append(category)
    return launch_runs(wanting, [method]) if wanting else []


def runs_on_whole_pool(category: Category) -> tuple[RunQuerySet, set[str]]:
    """Those that are done or under way, and the methods of those that were deleted."""
    newest = category.pool().aggregate(last=Max("id"))["last"]
    runs = Run.objects.filter(category=category, is_outdated=False, last_photo_id__gte=newest)
    deleted = category.deleted_runs.filter(last_photo_id__gte=newest)
    return runs.exclude(status__in=Job.HALTED), set(deleted.values_list("method", flat=True))


def would_repeat(run: Run) -> bool:
    """Whether a new run would get the same inputs. After a rename, `named` would not."""
    again = Run(category=run.category, method=run.method, parameters=run.parameters)
    again.last_photo_id = run.last_photo_id
    METHODS[run.method].prepare(again)
    return again.inputs == run.inputs


def stages_of_run(run: Run) -> Sequence[Stage[Run]]:
    return METHODS[run.method].stages if run.method in METHODS else ()


register(Run, stages_of_run, warm_up=lambda run: METHODS[run.method].warm_up())
