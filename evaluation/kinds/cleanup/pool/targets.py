"""The precision and recall that a study is to prove."""

from evaluation.models import Study
from evaluation.stats.learning.records import Targets


def targets_of(study: Study) -> Targets:
    return Targets(study.options["precision"], study.options["recall"])
