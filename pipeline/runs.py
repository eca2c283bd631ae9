"""Launching runs."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from django.db.models import Max

from pipeline.errors import UserError
from pipeline.jobs import queue
from pipeline.jobs.stages import Stage, register
from pipeline.methods import METHODS
from pipeline.methods.base import Method
from pipeline.models import Category, Job, Photo, Run
from pipeline.models.photos import own_or_sample
from pipeline.names import Spellings

LARGEST_SEED = 2**32 - 1


def default_categories() -> list[Category]:
    return own_or_sample(Category.objects.filter(pool_size__gt=0))


def find_categories(names: Iterable[str]) -> list[Category]:
    """The named categories or, with no names, the default ones."""
    known = {category.name: category for category in Category.objects.all()}
    if not known:
        raise UserError("There are no photos yet; add some with `iconic add`.")
    spellings = Spellings(known)
    found = []
    for name in names:
        if (spelling := spellings.find(name)) is None:
            closest = ", ".join(get_close_matches(name, known, n=5, cutoff=0))
            raise UserError(f"There is no category “{name}”; the closest are {closest}.")
        found.append(known[spelling])
    return list(dict.fromkeys(found)) or default_categories()


def find_methods(names: Iterable[str]) -> list[Method]:
    """The named methods or, with no names, the default ones."""
    names = list(dict.fromkeys(names))
    for name in names:
        if name not in METHODS:
            raise UserError(f"There is no method “{name}”; choose from {', '.join(METHODS)}.")
    return [METHODS[name] for name in names] or [m for m in METHODS.values() if m.default]


def in_method_order(runs: list[Run]) -> list[Run]:
    places = {name: place for place, name in enumerate(METHODS)}
    return sorted(runs, key=lambda run: (places.get(run.method, len(places)), run.method))


def clean_parameters(method: Method, given: Mapping[str, Any]) -> dict[str, Any]:
    """The method's defaults, changed by those of the given values that it takes."""
    defaults = {name: field.initial for name, field in method.parameters.base_fields.items()}
    form = method.parameters({**defaults, **given})
    for name, errors in form.errors.items():
        subject = f"{method.name}'s {name}" if name in defaults else method.name
        raise UserError(f"{subject}: {errors[0]}")
    return form.cleaned_data


def launch_runs(
    categories: Sequence[Category],
    methods: Sequence[Method],
    seed: int = 0,
    parameters: Mapping[str, Mapping[str, Any]] | None = None,
) -> list[Run]:
    """Launch each method on each category, with `parameters[method.name]` over its defaults.

    A run that is already under way in the very same form is returned instead of repeated.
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
    same = ("method", "parameters", "seed", "version", "last_photo_id", "inputs")
    return [queue.launch_once(run, run.category.runs.all(), same) for run in runs]


def launch_missing_runs() -> list[Run]:
    """Launch the default methods wherever they have not seen the whole pool.

    A run that was deleted has seen it too. Returns every run under way, including those that an
    earlier command left.
    """
    for category in default_categories():
        newest = category.pool().aggregate(last=Max("id"))["last"]
        runs = category.runs.filter(is_outdated=False).exclude(status__in=Job.HALTED)
        seen = {
            method
            for rows in (runs, category.deleted_runs)
            for method in rows.filter(last_photo_id__gte=newest).values_list("method", flat=True)
        }
        launch_runs([category], [method for method in find_methods([]) if method.name not in seen])
    return list(Run.objects.filter(status__in=Job.ACTIVE))


def stages_of_run(run: Run) -> Sequence[Stage[Run]]:
    return METHODS[run.method].stages if run.method in METHODS else ()


register(Run, stages_of_run, warm_up=lambda run: METHODS[run.method].warm_up())
