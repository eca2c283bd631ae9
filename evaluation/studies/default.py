"""The study that `iconic start` offers."""

from collections.abc import Sequence

from evaluation.kinds import KINDS
from evaluation.models import Declined, Study
from evaluation.models.material import current_name
from evaluation.models.studies import DEFAULT_KIND
from evaluation.studies.arms import Arms, Runs, available_arms, choose_arms, suggest_arms
from evaluation.studies.create import create_study
from evaluation.studies.lifecycle import open_study
from pipeline.errors import UserError
from pipeline.methods.readiness import network_methods
from pipeline.models import Category
from pipeline.names import unused_name

OWN_NAME, SAMPLE_NAME = "My study", "Sample study"


def open_default_study() -> Study:
    """A new one only if none covers the categories, and never in place of a deleted one.

    One that was opened here before a better method had run gives way, unless it is in use.
    """
    available = with_stand_ins(available_arms())
    suggested, labels = suggest_arms(available)
    declined = set(Declined.objects.values_list("category", flat=True))
    categories = [category for category in suggested if category.pk not in declined]
    best = [available[method.name] for method in network_methods() if method.name in labels]
    wanted = {runs[one.pk].method for runs in best for one in categories if one.pk in runs}
    studies = covering(suggested) or (covering(categories) if categories else [])
    for study in sorted(studies, key=is_unused):
        if not is_unused(study) or wanted <= methods_in(study):
            return study
    if suggested and not categories:
        raise UserError("The last one was deleted; make another under Studies when you want one.")
    name = SAMPLE_NAME if all(one.is_sample for one in categories) else OWN_NAME
    name = unused_name(name, set(Study.objects.values_list("name", flat=True)))
    arms = labelled_by_runs(choose_arms(available, categories, labels))
    study = create_study(KINDS[DEFAULT_KIND], arms, {"name": name})
    open_study(study)
    return study


def with_stand_ins(available: dict[str, Runs]) -> dict[str, Runs]:
    """Where the best method has no picks, the next best stands in, so no category is left out.

    That one keeps an arm of its own only if it has picks in all of those categories.
    """
    names = [method.name for method in network_methods() if method.name in available]
    best: Runs = {}
    for name in names:
        best |= {pk: run for pk, run in available[name].items() if pk not in best}
    partial = [name for name in names[1:] if len(available[name]) < len(best)]
    return {
        label: best if label in names[:1] else runs
        for label, runs in available.items()
        if label not in partial
    }


def labelled_by_runs(arms: Arms) -> Arms:
    """An arm with stand-ins says so, as in “named or deep”."""
    names = [method.name for method in network_methods()]
    labelled = {}
    for label, runs in arms.runs.items():
        used = {run.method for run in runs}
        labelled[" or ".join(name for name in names if name in used) or label] = runs
    return Arms(arms.categories, labelled)


def covering(categories: Sequence[Category]) -> list[Study]:
    """The newest first."""
    real = Study.objects.filter(kind=DEFAULT_KIND, imported=False, simulated=False)
    names = {category.name for category in categories}
    return [
        study
        for study in real.exclude(opened=None)
        if names.issubset(study.categories.values_list(current_name(), flat=True))
    ]


def is_unused(study: Study) -> bool:
    """Whether it stands as it was opened here, and no rater has come."""
    return (
        study.name.partition(" (")[0] == OWN_NAME
        and study.events.count() == 2  # its creation and its opening
        and not study.raters.exists()
    )


def methods_in(study: Study) -> set[str]:
    return {run["method"] for arm in study.arms.all() for run in arm.provenance}
