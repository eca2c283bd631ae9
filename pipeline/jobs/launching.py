"""Saving thousands of new jobs at once, which `bulk_create` cannot do for a subclass of `Job`."""

import logging
from collections.abc import Sequence

from django.db import transaction

from pipeline.jobs import queue
from pipeline.jobs.stages import stages_of
from pipeline.models import Chunk, Job
from pipeline.storage.bulk import insert, insert_copies, own_columns, stored_rows

log = logging.getLogger(__name__)

FIRST_TICKETS = 50  # `queue.recover` gives the others theirs, as the queue shortens


@transaction.atomic
def launch_alike(jobs: Sequence[Job]) -> None:
    """Launch jobs that have the same stages, and differ only in their subclass's fields."""
    if len(jobs) < 2:
        for job in jobs:
            queue.launch(job)
        return
    model = type(jobs[0])
    common = Job(kind=model._meta.label_lower, alone=jobs[0].alone)
    ids = insert_copies(common, len(jobs))
    for job, pk in zip(jobs, ids, strict=True):
        job.pk = job.id = pk
        job.kind, job.created = common.kind, common.created
        job._state.adding, job._state.db = False, Job.objects.db
    insert(model, own_columns(model), stored_rows(model, jobs))

    first = Chunk(stage=0, planning=stages_of(jobs[0])[0].plan is not None)
    columns = [name for name in own_columns(Chunk) if name != "job_id"]
    [values] = stored_rows(Chunk, [first], columns)
    insert(Chunk, ["job_id", *columns], ((pk, *values) for pk in ids))
    log.info("Jobs %s (%s) to %s (%s) are launched", ids[0], jobs[0], ids[-1], jobs[-1])
    ahead = list(Chunk.objects.filter(job__in=ids[:FIRST_TICKETS]).order_by("pk"))
    transaction.on_commit(lambda: queue.enqueue(ahead))
