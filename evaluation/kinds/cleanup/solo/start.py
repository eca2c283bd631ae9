"""Starting a study to label alone, and finding it again."""

from django.db import transaction

from evaluation.crowd import recruiting
from evaluation.kinds import find_kind, kind_of
from evaluation.kinds.cleanup.forms import PoolChoices
from evaluation.models import Rater, Recruiting, Study
from evaluation.models.raters import ADMIN
from evaluation.studies import lifecycle
from evaluation.studies.create import create_study
from evaluation.studies.creation_job import free_name
from evaluation.studies.settings import StudySettings
from pipeline.errors import UserError
from pipeline.models import Category

WORDED = "Tick every photo that fits “{words}”, and no other."
UNWORDED = "Tick every photo that shows the category “{category}”, and no other."
CHOSEN = ("words", "precision", "recall")


def labeller_in(study: Study, admin: str) -> Rater | None:
    return recruiting.returning(study, ADMIN, admin)


def latest_labelling(category: Category, admin: str) -> Study | None:
    """The newest study of this category's whole pool in which this admin labels."""
    own = Study.objects.filter(raters__recruited=ADMIN, raters__participant__iexact=admin)
    return own.filter(pools__category__source=category).first()


def start_labelling(choices: PoolChoices, admin: str, after: int | None = None) -> Study:
    """Open a study of one category that nobody else can join.

    `after` is the id of the admin's latest such study as they knew it, which is kept. If they
    have a newer one by now, as after a double click, that one is given if it is alike.
    """
    (category,) = choices.categories
    with transaction.atomic():
        if not Category.objects.select_for_update(no_key=True).filter(pk=category.pk).first():
            raise UserError(f"“{category}” has been deleted.")
        latest = latest_labelling(category, admin)
        if latest and latest.pk != after:
            if any(latest.options.get(name) != getattr(choices, name) for name in CHOSEN):
                raise UserError(f"You have begun “{latest}” meanwhile; confirm to start afresh.")
            return latest
        settings = StudySettings(
            name=free_name(f"{category.name[:150]}, labelled by {admin[:25]}"),
            quota=1,
            recruiting=Recruiting.INVITATION,
            instructions=WORDED.format(words=choices.words) if choices.words else UNWORDED,
        )
        study = create_study(find_kind("cleanup"), choices, settings, admin)
        lifecycle.open_study(study, admin)
        join_as_admin(study, admin)
    return study


def join_as_admin(study: Study, admin: str) -> Rater:
    if not kind_of(study).is_labelling:
        raise UserError(f"A {study.kind} study needs raters who are blind to it; send its link.")
    lifecycle.require_joinable(study)
    return recruiting.enrol(study, ADMIN, admin)
