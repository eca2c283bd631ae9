"""How far a job has got, stage by stage."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Case, Count, F, Q, Sum, When

from pipeline.jobs.stages import Stage, stages_of
from pipeline.models import Chunk, Job
from pipeline.storage.bulk import IDS_A_QUERY, batched

ROUND = ", round "  # people see the stages “Look, round 1” and “Look, round 2” as one, “Look”


@dataclass(frozen=True)
class StageProgress:
    name: str
    state: str  # waiting, running or done
    done: int = 0
    total: int = 0
    seconds: float = 0  # summed over workers
    in_percent: bool = False
    rounds: tuple["StageProgress", ...] = ()

    @property
    def share(self) -> float:
        if self.rounds:  # the total grows with each
            return sum(one.share for one in self.rounds) / len(self.rounds)
        return 1 if self.state == "done" else self.done / max(self.total, 1)

    @property
    def amount(self) -> str:
        """How much is done, in words; empty until the stage knows its size."""
        if not self.total:
            return ""
        return f"{self.share:.0%}" if self.in_percent else f"{self.done:,} of {self.total:,}"


def progress(job: Job) -> list[StageProgress]:
    shown = defaultdict(list)
    for stage in _each_stage(job):
        shown[stage.name.partition(ROUND)[0]].append(stage)
    return [_joined(name, same) if same[1:] else same[0] for name, same in shown.items()]


def _joined(name: str, rounds: list[StageProgress]) -> StageProgress:
    return StageProgress(
        name,
        current_stage(rounds).state,
        sum(one.done for one in rounds),
        sum(one.total for one in rounds),
        sum(one.seconds for one in rounds),
        rounds=tuple(rounds),
    )


def _each_stage(job: Job) -> list[StageProgress]:
    return progress_of_each([job])[0]


def progress_of_each(jobs: Sequence[Job]) -> list[list[StageProgress]]:
    begun: dict[int, dict[int, Any]] = defaultdict(dict)
    finished = Q(status=Chunk.Status.DONE)
    for some in batched((job.pk for job in jobs if job.status != Job.Status.DONE), IDS_A_QUERY):
        chunks = Chunk.objects.filter(job__in=some)
        rows = chunks.values("job", "stage").annotate(
            left=Count("pk", filter=~finished),
            done=Sum(Case(When(finished, then=F("size")), default=F("progress"))),
            total=Sum("size"),
            time=Sum("seconds"),
        )
        for row in rows:
            begun[row["job"]][row["stage"]] = row
    return [_progress(job, begun[job.pk]) for job in jobs]


def _progress(job: Job, begun: dict[int, Any]) -> list[StageProgress]:
    """`begun` has the sums of its chunks, by stage."""
    if job.status == Job.Status.DONE:
        return [
            StageProgress(stage["name"], "done", stage["items"], stage["items"], stage["seconds"])
            for stage in job.stage_times
        ]

    def of(index: int, stage: Stage) -> StageProgress:
        if not (row := begun.get(index)):
            return StageProgress(stage.name, "waiting")
        unfinished = "running" if job.status == Job.Status.RUNNING else "waiting"
        state = unfinished if row["left"] else "done"
        done, total = int(row["done"]), int(row["total"])
        return StageProgress(stage.name, state, done, total, row["time"], stage.in_percent)

    return [of(index, stage) for index, stage in enumerate(stages_of(job))]


def current_stage(stages: list[StageProgress]) -> StageProgress:
    return next((stage for stage in stages if stage.state != "done"), stages[-1])
