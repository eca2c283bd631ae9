"""Making a study, and finding one by name."""

from difflib import get_close_matches
from typing import Any

from evaluation.kinds import C, Kind, kind_of
from evaluation.models import Study
from evaluation.studies.copying import copy_soon
from evaluation.studies.saving import making, save_all
from evaluation.studies.settings import StudySettings, apply_settings, blank_study
from evaluation.studies.wording import require_used
from pipeline.errors import UserError
from pipeline.jobs.stages import Claim


def create_study(
    kind: Kind[C, Any, Any],
    choices: C,
    settings: StudySettings,
    author: str = "",
    claim: Claim[Any] | None = None,
) -> Study:
    """Make a draft. Only the name is needed among the settings."""
    study = blank_study(kind)
    apply_settings(study, {"name": "", **settings})
    with making(study, claim):
        kind.fill(study, choices)
        require_used(study, study.wording)
        if not study.items.exists():
            raise UserError("That choice has no photos to show; choose other runs or categories.")
        plan_tasks(study)
        study.log("Created the study.", author)
    kind_of(study).after_creation(study)
    copy_soon(study)
    return study


def plan_tasks(study: Study) -> None:
    save_all(list(kind_of(study).plan(study)))


def find_study(name: str) -> Study:
    if study := Study.objects.filter(name=name.strip()).first():
        return study
    names = list(Study.objects.values_list("name", flat=True))
    closest = ", ".join(f"“{other}”" for other in get_close_matches(name, names, n=5, cutoff=0))
    advice = f"the closest are {closest}" if names else "make one with `iconic study create`"
    raise UserError(f"There is no study “{name}”; {advice}.")
