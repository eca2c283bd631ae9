"""Rehearse a study with simulated raters, in a copy that no person can join."""

from math import ceil
from typing import Any

from django.db.models import Count, QuerySet, Value
from django.utils import timezone

from evaluation.kinds import find_kind, kind_of
from evaluation.models import Item, Pick, Rehearsal, Study
from evaluation.models.raters import new_token
from evaluation.stats.consensus import LEAST_VOTES
from evaluation.studies.create import plan_tasks
from evaluation.studies.saving import making, save_all
from evaluation.studies.simulated_crowd import Crowd
from evaluation.studies.truth import Truth
from pipeline.errors import UserError
from pipeline.jobs import queue
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.names import unused_name
from pipeline.reporting import Report, unreported
from pipeline.storage.bulk import batched, insert_from
from pipeline.wording import counted

ITEMS_AT_ONCE = 25_000
MOST_LEAD = 30


def can_simulate(study: Study) -> bool:
    return kind_of(study).simulation is not None and not (study.imported or study.simulated)


def require_simulation(study: Study) -> None:
    find_kind(study.kind)
    if not can_simulate(study):
        raise UserError(f"“{study}” cannot be rehearsed; choose a study that people can join.")


def check_rehearsal(original: Study, lead: int, truth: Truth | None) -> None:
    require_simulation(original)
    if not 0 <= lead <= MOST_LEAD:
        raise UserError(f"The lead must be between 0 and {MOST_LEAD} points.")
    if lead and not original.arms.exists():
        raise UserError(f"“{original}” compares no methods, so none can lead; leave the lead out.")
    if truth and lead:
        raise UserError("Raters who go by a table favour no method; leave the lead out.")
    if truth and not kind_of(original).truthful_simulation:
        raise UserError(f"Raters tick nothing in a {original.kind} study; leave the truth out.")


def simulate(
    original: Study,
    lead: int = 0,
    seed: int = 0,
    report: Report = unreported,
    claim: Claim[Any] | None = None,
    truth: Truth | None = None,
) -> Study:
    """Fill a copy of a study, through the same claims and submissions as people make.

    The raters never look at a photo. Their kind invents their opinions, which favour the first
    method's picks by `lead` percentage points. Or they go by the `truth`, which nothing else sees.
    """
    check_rehearsal(original, lead, truth)
    study = Study.objects.get(pk=original.pk)
    names = set(Study.objects.values_list("name", flat=True))
    study.pk, study.code, study.simulated = None, new_token(), True
    study.name = unused_name(f"{original.name[:180]} (simulated)", names)
    study.status, study.opened = Study.Status.CLOSED, timezone.now()
    study.paused = study.closed = None
    study.closed_early, study.extensions, study.next_quota = False, 0, None
    if kind_of(study).learns:
        study.options["seed"] = seed  # of its audit
    with making(study, claim):
        copy_material(original, study)
        study.status = Study.Status.OPEN  # for this process only
        kind, expected = kind_of(study), most_pages(study)
        if truth and kind.truthful_simulation:
            simulation = kind.truthful_simulation(study, truth.items_of(study), truth.error)
        else:
            assert kind.simulation
            simulation = kind.simulation(study, lead / 100, seed)
        crowd = Crowd(study, simulation, seed, has_careless=not (truth or kind.learns))
        for pages, _ in enumerate(crowd.in_turns() if kind.learns else crowd.one_by_one(), 1):
            report(min(pages, expected - 1), expected)
        study.closed = timezone.now()
        how = f", with an invented lead of {lead} points" if lead else ""
        how = f", by {truth.name}, erring on a share of {truth.error:g}" if truth else how
        study.log(f"Simulated raters answered a copy of “{original}”{how}.")
    return study


def most_pages(study: Study) -> int:
    """How many pages a rehearsal takes, if every photo gets all its votes."""
    if not kind_of(study).on_demand:
        return study.pages_planned()
    if kind_of(study).learns:  # only a guess
        return kind_of(study).most_pages(study) * min(study.quota, LEAST_VOTES)
    size = kind_of(study).page_size
    counts = study.items.order_by().values_list("category").annotate(Count("pk"))
    return study.quota * sum(ceil(photos / size) for _, photos in counts)


def copy_material(original: Study, study: Study) -> None:
    categories = duplicate(original.categories.all(), study_id={original.pk: study.pk})
    arms = duplicate(original.arms.all(), study_id={original.pk: study.pk})
    if arms:
        items = duplicate(original.items, category_id=categories)
        duplicate(Pick.objects.filter(arm__study=original), arm_id=arms, item_id=items)
    else:
        copy_items(categories)
    kind_of(study).copy(original, study)
    plan_tasks(study)


def copy_items(categories: dict[int, int]) -> None:
    """Inside the database, which suits a million, but tells no new ids."""
    fields: list[Any] = [one for one in Item._meta.concrete_fields if not one.primary_key]
    columns = [one.column for one in fields if one.name != "category"]
    for old, new in categories.items():
        items = Item.objects.filter(category=old).order_by("pk")
        for ids in batched(list(items.values_list("pk", flat=True)), ITEMS_AT_ONCE):
            rows = items.filter(pk__range=(ids[0], ids[-1])).values_list(Value(new), *columns)
            insert_from(Item, ["category_id", *columns], rows)


def duplicate(rows: QuerySet[Any], **parents: dict[int, int]) -> dict[int, int]:
    """Copy rows under their parents' copies, and map each old id to the new."""
    copies = {row.pk: row for row in rows}
    for row in copies.values():
        row.pk = None
        for field, moved in parents.items():
            setattr(row, field, moved[getattr(row, field)])
    return dict(zip(copies, save_all(copies.values()), strict=True))


def account(study: Study, original: Study) -> str:
    raters = counted(study.raters.count(), "simulated rater")
    pages = counted(study.answers(everyone=True).count(), "page")
    return (
        f"{raters} answered {pages} of a copy. "
        f"Their votes are invented, and “{original}” is untouched."
    )


def launch_rehearsal(
    original: Study, lead: int = 0, seed: int = 0, truth: Truth | None = None
) -> Rehearsal:
    """Have a worker rehearse a study, unless one is doing the same already."""
    check_rehearsal(original, lead, truth)
    stored = truth and truth.as_json()
    job = Rehearsal(original=original, lead=lead, seed=seed, truth=stored)
    return queue.launch_once(job, original.rehearsals.all(), ("lead", "seed", "truth"))


def truth_of(job: Rehearsal) -> Truth | None:
    return job.truth and Truth.from_json(job.truth)


def rehearse(claim: Claim[Rehearsal]) -> None:
    job = claim.job
    simulate(job.original, job.lead, job.seed, claim.report, claim, truth_of(job))


STAGES = [Stage("Answering pages", rehearse)]
register(Rehearsal, lambda job: STAGES)
