"""How far a labeller has got, for their own pages."""

from dataclasses import dataclass

from evaluation.kinds.cleanup.pool.standing import Standing, standings
from evaluation.models import Learning, Study
from pipeline.models import Job


@dataclass(frozen=True)
class Progress:
    standings: list[Standing]  # none, unless the study takes whole pools
    is_learning: bool  # from the latest page, so the figures are about to change

    @property
    def is_met(self) -> bool:
        return bool(self.standings) and all(one.is_met for one in self.standings)

    @property
    def accepted(self) -> int:
        return sum(one.audit.accepted for one in self.standings if one.audit)


def progress_of(study: Study) -> Progress:
    # The job is asked first: if it ends in between, the figures are the newer for it.
    is_at_work = Learning.objects.filter(study=study, status__in=Job.ACTIVE).exists()
    found = standings(study)
    return Progress(found, is_at_work and any(one.pool.is_stale for one in found))
