"""The study that `iconic start` offers."""

from collections.abc import Sequence

from evaluation.kinds import KINDS
from evaluation.models import Declined, Study
from evaluation.models.material import current_name
from evaluation.models.studies import DEFAULT_KIND
from evaluation.studies.arms import available_arms, choose_arms, suggest_arms
from evaluation.studies.create import create_study
from evaluation.studies.lifecycle import open_study
from pipeline.errors import UserError
from pipeline.models import Category
from pipeline.names import unused_name


def open_default_study() -> Study:
    """A new one only if none covers the categories, and never in place of a deleted one."""
    available = available_arms()
    suggested, labels = suggest_arms(available)
    declined = set(Declined.objects.values_list("category", flat=True))
    categories = [category for category in suggested if category.pk not in declined]
    if study := covering(suggested) or (covering(categories) if categories else None):
        return study
    if suggested and not categories:
        raise UserError("The last one was deleted; make another under Studies when you want one.")
    name = "Sample study" if all(one.is_sample for one in categories) else "My study"
    name = unused_name(name, set(Study.objects.values_list("name", flat=True)))
    arms = choose_arms(available, categories, labels)
    study = create_study(KINDS[DEFAULT_KIND], arms, {"name": name})
    open_study(study)
    return study


def covering(categories: Sequence[Category]) -> Study | None:
    real = Study.objects.filter(kind=DEFAULT_KIND, imported=False, simulated=False)
    for study in real.exclude(opened=None):
        covered = set(study.categories.values_list(current_name(), flat=True))
        if covered.issuperset(category.name for category in categories):
            return study
    return None
