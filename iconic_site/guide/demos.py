"""The job that works a goal through on drawings. It needs neither the network nor weights."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from django.db.models import QuerySet
from django.utils import timezone

from evaluation.kinds import KINDS, MaterialFiles, kind_of
from evaluation.models import Study
from evaluation.models.pools import WHOLE_POOL
from evaluation.studies.create import create_study
from evaluation.studies.creation_job import free_name
from evaluation.studies.options import files_form_of, parse_options
from evaluation.studies.simulate import simulate
from evaluation.studies.truth import Truth
from iconic_site.guide.goals import COMPARE, FIND, JUDGE, LABEL, Goal
from iconic_site.models import Demo
from pipeline.errors import UserError
from pipeline.imports.sample import SAMPLE_PHOTOS, launch_sample
from pipeline.jobs import queue
from pipeline.jobs.stages import Claim, Postponed, Stage, register
from pipeline.models import Category, Import, Job, Run
from pipeline.runs import find_methods, launch_runs
from pipeline.storage.working import working_folder

LOOK_AGAIN = timedelta(seconds=1)
ERROR = 0.08  # the share of simulated raters' ticks that are wrong
LEAD = 20  # of the sound stand-in model, in points
TICKED = {JUDGE.name: {"close"}, LABEL.name: {"close", "distant", "cut off"}}  # framings


def sample_pools() -> QuerySet[Category]:
    return Category.objects.filter(is_sample=True, pool_size__gt=0)


def latest_demo(goal: Goal) -> Demo | None:
    return Demo.objects.filter(goal=goal.name).order_by("pk").last()


def example_studies() -> QuerySet[Demo, int]:
    """The ids of the drafts that were made only to be rehearsed."""
    return Demo.objects.filter(draft__status=Study.Status.DRAFT).values_list("draft", flat=True)


def outcome_of(goal: Goal) -> Category | Study | None:
    """What there is to see of a goal's example, if it is ready."""
    demo = latest_demo(goal)
    if goal != FIND:
        return demo.study if demo and demo.status == Job.Status.DONE else None
    picked = Run.objects.filter(category__is_sample=True).done().with_picks().values("category")
    return None if demo and demo.is_active else sample_pools().filter(pk__in=picked).first()


def launch_demo(goal: Goal) -> None:
    """Unless it is ready or under way."""
    if not outcome_of(goal):
        queue.launch_once(Demo(goal=goal.name), Demo.objects.filter(goal=goal.name))


def hand_over(claim: Claim[Demo], jobs: Sequence[Job]) -> None:
    claim.finish(awaited=[job.pk for job in jobs])


def wait_for_others(claim: Claim[Demo]) -> None:
    others = Job.objects.filter(pk__in=claim.job.awaited)
    if others.filter(status__in=Job.ACTIVE).exists():
        raise Postponed("The sample", timezone.now() + LOOK_AGAIN)
    if halted := others.filter(status__in=Job.HALTED).first():
        raise UserError(f"{halted.specific()}: {halted.error or 'it was cancelled.'}")


def draw_sample(claim: Claim[Demo]) -> None:
    is_arriving = Import.objects.filter(is_sample=True, status__in=Job.ACTIVE).exists()
    hand_over(claim, [launch_sample()] if is_arriving or not sample_pools().exists() else [])


def run_methods(claim: Claim[Demo]) -> None:
    hand_over(claim, launch_runs(list(sample_pools()), find_methods([]), reuse=True))


def make_draft(claim: Claim[Demo], goal: Goal, **given: object) -> None:
    kind = KINDS[goal.kinds[0]]
    settings, chosen = parse_options(example_name(goal), kind, kind.form, given)
    create_study(kind, kind.choices(chosen), settings, claim=claim)


def example_name(goal: Goal) -> str:
    return free_name(f"Example: {goal.title.lower()}")


def draft_judging(claim: Claim[Demo]) -> None:
    methods = [method.name for method in find_methods([])]
    make_draft(claim, JUDGE, categories=list(sample_pools()), methods=methods)


def draft_labelling(claim: Claim[Demo]) -> None:
    make_draft(claim, LABEL, categories=list(sample_pools()[:1]), take=WHOLE_POOL, quota=5)


def draft_comparison(claim: Claim[Demo]) -> None:
    from pipeline.sources.sample.stand_ins import write_outputs

    kind = KINDS[COMPARE.kinds[0]]
    settings, chosen = parse_options(example_name(COMPARE), kind, files_form_of(kind), {})
    with working_folder("iconic-sample-") as scratch:
        files = MaterialFiles(*write_outputs(Path(scratch)))
        with kind.choices_from_files(chosen, files, claim.report, lambda summary: None) as choices:
            create_study(kind, choices, settings, claim=claim)


def keep_draft(claim: Claim[Demo]) -> None:
    draft = claim.job.study
    assert draft
    preparing = kind_of(draft).preparation(draft)
    claim.finish(draft=draft, awaited=[preparing.pk] if preparing else [])


def drawn_truth(draft: Study, ticked: set[str]) -> Truth:
    """The photos that were drawn with these framings."""
    from pipeline.sources.sample import CATEGORIES, framings

    framing = {
        name: how for one in CATEGORIES for name, how in framings(one, SAMPLE_PHOTOS).items()
    }
    photos = draft.items.values_list("category__name", "name")
    good = {(one, name) for one, name in photos if framing.get(Path(name).name) in ticked}
    return Truth("how the sample was drawn", good, ERROR, [])


def rehearse(claim: Claim[Demo]) -> None:
    draft, ticked = claim.job.draft, TICKED.get(claim.job.goal)
    assert draft
    truth = drawn_truth(draft, ticked) if ticked else None
    simulate(draft, 0 if truth else LEAD, 0, claim.report, claim, truth)


DRAWING = [Stage("Drawing the sample", draw_sample), Stage("Adding its photos", wait_for_others)]
PICKING = [Stage("Starting methods", run_methods), Stage("Picking photos", wait_for_others)]
RATING = [
    Stage("Making the study", keep_draft),
    Stage("Preparing its photos", wait_for_others),
    Stage("Simulating raters", rehearse),
]
STAGES = {
    FIND.name: [*DRAWING, *PICKING],
    JUDGE.name: [*DRAWING, *PICKING, Stage("Mixing the picks", draft_judging), *RATING],
    COMPARE.name: [Stage("Drawing three models’ images", draft_comparison), *RATING],
    LABEL.name: [*DRAWING, Stage("Taking a pool", draft_labelling), *RATING],
}
register(Demo, lambda job: STAGES[job.goal])
