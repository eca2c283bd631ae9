"""Starting to move photos or to merge categories. Like a deletion, each works alone."""

from collections.abc import Collection

from django.db import transaction

from iconic_site.models import Move
from pipeline.categories.leaving import chosen_in_pool
from pipeline.categories.naming import categories_named
from pipeline.errors import UserError
from pipeline.jobs import queue
from pipeline.models import Category
from pipeline.names import category_name
from pipeline.wording import counted

SAME = ("source_id", "target_id", "whole", "photo_ids")


@transaction.atomic
def launch_move(source: Category, photo_ids: Collection[int], target_name: str) -> Move:
    """The target is made if need be."""
    _refuse_sample(source)
    ids = chosen_in_pool(source, photo_ids)
    (target,) = categories_named([category_name(target_name)]).values()
    title = f"Moving {counted(len(ids), 'photo')} from “{source}” to “{target}”"
    return _launch(Move(photo_ids=ids, title=title), source, target)


def launch_merge(source: Category, target: Category) -> Move:
    _refuse_sample(source, target)
    return _launch(Move(whole=True, title=f"Merging “{source}” into “{target}”"), source, target)


def _launch(job: Move, source: Category, target: Category) -> Move:
    if source == target:
        raise UserError(f"That is “{source}” itself; choose another category.")
    job.source_id, job.target_id, job.alone = source.pk, target.pk, True
    return queue.launch_once(job, Move.objects.all(), SAME)


def _refuse_sample(*categories: Category) -> None:
    for category in categories:
        if category.is_sample:
            raise UserError(
                f"“{category}” is the drawn sample, which stays apart from your photos."
            )
