"""The job that saves the matches of some searches, each as a new category."""

from collections.abc import Sequence

from django.db import transaction

from pipeline.categories.naming import CategoryNames
from pipeline.errors import UserError
from pipeline.jobs import queue
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.methods import weights
from pipeline.methods.deep.model import model_version
from pipeline.models import Category, Saving
from pipeline.names import category_name
from pipeline.search import looking
from pipeline.search.cost import cost_of_looking
from pipeline.search.new_category import Outcome, choose_photos, make_category, name_refusal
from pipeline.search.pools import category_with_id, is_sample, require_photos
from pipeline.search.wanted import Wanted
from pipeline.vision.networks.sources import SIGLIP


@transaction.atomic
def launch_saving(
    category: Category | None, wanted: Sequence[Wanted], looks_first: bool = False
) -> Saving:
    """With `looks_first`, it begins by downloading and looking, if there is need."""
    require_photos(category)
    wanted = [each._replace(name=category_name(each.name)) for each in wanted]
    title = f"“{wanted[0].name}”" if len(wanted) == 1 else f"{len(wanted):,} categories"
    job = Saving(category_id=category.pk if category else None, title=f"Saving matches as {title}")
    job.wanted, job.version = [each.as_json() for each in wanted], model_version()
    if looks_first:
        cost = cost_of_looking(category)
        job.looks_first = bool(cost.photos or cost.download)
    names, sample = CategoryNames(), is_sample(category)
    refusals = [name_refusal(names, each.name, sample) for each in wanted]
    if all(refusals):
        raise UserError(
            f"{refusals[0]}; choose another name, and merge the two afterwards if you wish."
            if len(wanted) == 1
            else "Each of these is a category already; give other names."
        )
    return queue.launch_once(job, Saving.objects.all(), ("category_id", "wanted"))


def outcomes(job: Saving) -> list[Outcome]:
    return [Outcome(*each) for each in job.outcomes]


def made_categories(job: Saving) -> list[Category]:
    """Those that are still there."""
    ids = [each.category_id for each in outcomes(job) if each.category_id]
    return list(Category.objects.filter(pk__in=ids))


def save(claim: Claim[Saving]) -> None:
    """Each category is made in one transaction, with its outcome. A retry goes on from there."""
    job = claim.job
    category = category_with_id(job.category_id)
    sample = is_sample(category)
    for fields in job.wanted[len(job.outcomes) :]:
        claim.report(len(job.outcomes), len(job.wanted))
        wanted = Wanted(**fields)
        if wanted.most != 0:  # a worker on another machine may still have to download
            weights.fetch(SIGLIP)
        chosen = choose_photos(wanted, category)
        with claim.holding():
            job.outcomes.append(make_category(wanted, chosen, sample))
            job.save(update_fields=["outcomes"])


SAVING = Stage("Categories", save)
register(
    Saving,
    lambda job: [*looking.LOOK_STAGES, SAVING] if job.looks_first else [SAVING],
    lambda job: looking.warm_up(glance_only=False) if job.looks_first else None,
)
