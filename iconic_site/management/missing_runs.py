"""Which runs `iconic start` still owes, and launching them."""

from itertools import takewhile

from django.db.models import Exists, OuterRef

from pipeline.categories.matching import default_categories
from pipeline.methods import METHODS
from pipeline.methods.base import Method
from pipeline.models import Category, DeletedRun, Job, Run
from pipeline.models.runs import RunQuerySet
from pipeline.runs import find_methods, launch_runs, pool_of


def launch_missing_runs() -> list[Run]:
    """Launch the default methods wherever they have not seen the whole pool.

    A run that was deleted has seen it too. Returns every run under way, including those that an
    earlier command left.
    """
    categories, (runs, deleted) = default_categories(), runs_on_whole_pools()
    seen = {*runs.values_list("category", "method"), *deleted}
    for method in find_methods([]):
        if wanting := [one for one in categories if (one.pk, method.name) not in seen]:
            launch_runs(wanting, [method])
    active = Run.objects.filter(status__in=Job.ACTIVE).select_related("category")
    return list(active.defer("inputs").order_by("pk"))


def launch_where_best(method: Method) -> list[Run]:
    """Launch it on those of the user's own pools that it has not seen and no better method serves.

    A better method serves a pool once it has picks there, or had a run that the user deleted.
    """
    as_good = {*takewhile(lambda name: name != method.name, METHODS), method.name}
    runs, deleted = runs_on_whole_pools()
    had_picks = {*runs.with_picks().values_list("category", "method"), *deleted}
    served = {category for category, name in had_picks if name in as_good}
    tried = runs.filter(method=method.name).select_related("category").defer("details")
    served |= {run.category_id for run in would_repeat(method, list(tried))}
    own = Category.objects.filter(is_sample=False, pool_size__gt=0)
    wanting = [category for category in own if category.pk not in served]
    return launch_runs(wanting, [method]) if wanting else []


def runs_on_whole_pools() -> tuple[RunQuerySet, set[tuple[int, str]]]:
    """Those that are done or under way, and the category and method of those that were deleted."""
    unseen = Exists(pool_of(OuterRef("category")).filter(id__gt=OuterRef("last_photo_id")))
    runs = Run.objects.filter(~unseen, is_outdated=False).exclude(status__in=Job.HALTED)
    return runs, set(DeletedRun.objects.filter(~unseen).values_list("category", "method"))


def would_repeat(method: Method, runs: list[Run]) -> list[Run]:
    """Those for which a new run would get the same inputs. After a rename, `named` would not."""
    again = [Run(category=run.category, parameters=run.parameters) for run in runs]
    if again:
        method.prepare(again)
    return [run for run, new in zip(runs, again, strict=True) if new.inputs == run.inputs]
