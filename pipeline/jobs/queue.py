"""The queue and its workers: the only module that knows RQ.

A ticket in the queue names a chunk and nothing more, so `recover` can rebuild a lost queue.
"""

import ctypes
import gc
import logging
import mmap
import os
import platform
import secrets
import signal
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any, ClassVar

import django_rq
import rq
from django.conf import settings
from django.db import DatabaseError, connections, transaction
from django.db.models import QuerySet
from django.utils.encoding import force_str
from redis import RedisError
from rq.exceptions import NoSuchJobError

from pipeline.jobs import execution, recovery, stages
from pipeline.jobs.stages import J
from pipeline.models import Chunk, Job
from pipeline.storage.photos import is_on_disk, warm_up_storage

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 2
FORK_SECONDS = 2  # so young a fork takes another ticket, since forking costs more than a small job
MOST_RECOVERED = 500  # so that a job launched later does not queue behind thousands


def launch(job: Job, first: bool = False) -> None:
    """Save a new job and hand it to the workers; with `first`, ahead of what is waiting."""
    with transaction.atomic():
        job.save()
        chunks = stages.begin_stage(job, 0)
        transaction.on_commit(lambda: enqueue(chunks, first))


@transaction.atomic
def launch_once(job: J, among: QuerySet[J], same: Sequence[str] = ()) -> J:
    """Launch a job, or return one `among` these that is under way with the `same` fields.

    Those are compared here, since databases differ on when two JSON values are equal.
    """
    for other in among.filter(status__in=Job.ACTIVE):
        if all(getattr(other, name) == getattr(job, name) for name in same):
            return other
    launch(job)
    return job


def cancel(job: Job) -> None:
    execution.halt(job.pk, Job.Status.CANCELLED)


def cancel_all(job_ids: Iterable[int]) -> None:
    execution.halt_all(job_ids, Job.Status.CANCELLED)


def retry(job: Job) -> None:
    """Go on from the finished chunks of a failed or cancelled job."""
    if not type(job)._default_manager.filter(pk=job.pk).exists():  # its category is deleted
        return
    halted = Job.objects.filter(pk=job.pk, status__in=Job.HALTED)
    with transaction.atomic():
        if job.chunks.exists() and halted.update(
            status=Job.Status.WAITING, error="", finished=None
        ):
            job.chunks.exclude(crashes=0).update(crashes=0)
            # The job may no longer need to wait. If it does, its work will say so again.
            job.chunks.exclude(not_before=None).update(not_before=None)
    recover([job.pk])


def enqueue(chunks: Iterable[Chunk], first: bool = False) -> None:
    """Queue a ticket for each chunk. If the queue is away, `recover` does it later."""
    tickets = [
        rq.Queue.prepare_data(
            work,
            args=(chunk.job_id, chunk.pk),
            job_id=f"{chunk.pk}-{secrets.token_hex(8)}",
            timeout=-1,
            result_ttl=0,
            failure_ttl=60,
            at_front=first,
        )
        for chunk in chunks
    ]
    if tickets and settings.RQ_QUEUES["default"]["URL"]:
        with suppress(RedisError):
            django_rq.get_queue().enqueue_many(tickets)


def queue_answers() -> bool:
    if settings.RQ_QUEUES["default"]["URL"]:
        with suppress(RedisError):
            return bool(django_rq.get_connection().ping())
    return False


def queued_chunk_ids() -> set[int] | None:
    """None when the queue does not answer."""
    if settings.RQ_QUEUES["default"]["URL"]:
        with suppress(RedisError):
            heads = (ticket.partition("-")[0] for ticket in django_rq.get_queue().job_ids)
            return {int(head) for head in heads if head.isdecimal()}
    return None


def recover(job_ids: Collection[int] | None = None) -> None:
    """Queue those of the oldest ready chunks that have no ticket, of the given jobs or of all."""
    recovery.release_silent_chunks()
    queued = queued_chunk_ids()
    if queued is None:
        return
    ready = execution.ready_chunks()
    # Jobs that take turns cannot end unless the others are worked on too.
    if job_ids is not None and not Job.objects.filter(alone=True, status__in=Job.ACTIVE).exists():
        ready = ready.filter(job__in=job_ids)
    enqueue(chunk for chunk in ready.only("job")[:MOST_RECOVERED] if chunk.pk not in queued)


def work(job_id: int, chunk_id: int) -> None:
    """A fork's work. Whatever it claims, it holds under the ticket that it was forked for."""
    ticket = rq.get_current_job()
    assert ticket is not None
    until = time.monotonic() + FORK_SECONDS
    work_through(chunk_id, ticket.id, is_fork=True)
    while time.monotonic() < until and (chunk := take_ticket()):
        if needs_new_interpreter(chunk.job_id):
            enqueue([chunk], first=True)
            break
        Worker.job_in_hand.value = chunk.job_id
        work_through(chunk.pk, ticket.id, is_fork=True)
    connections.close_all()


def take_ticket() -> Chunk | None:
    """Remove the queue's first ticket. Of its chunk only the ids are filled in."""
    with suppress(RedisError, NoSuchJobError):
        queue = django_rq.get_queue()
        if ticket_id := queue.connection.lpop(queue.key):
            ticket = rq.job.Job.fetch(force_str(ticket_id), queue.connection, queue.serializer)
            queue.connection.delete(ticket.key)
            return Chunk(job_id=ticket.args[0], pk=ticket.args[1])
    return None


def work_through(chunk_id: int, ticket_id: str, is_fork: bool) -> None:
    """Do a chunk, and what follows from it for as long as there is nothing to share out."""
    following = execution.perform(chunk_id, ticket_id)
    while len(following) == 1 and not (is_fork and needs_new_interpreter(following[0].job_id)):
        following = execution.perform(following[0].pk, ticket_id)
    ahead = following[0].job.CHUNKS_AHEAD if following else 0
    enqueue(reversed(following[:ahead]), first=True)
    enqueue(following[ahead:])


class Worker(rq.Worker):
    """Forks for a ticket. The parent keeps the heartbeat, which a busy child could not."""

    ticket_id = ""
    starts_afresh = False  # the child replaces itself with a new interpreter
    job_in_hand: ClassVar[Any]  # its id, in memory that the child shares
    on_ready: Callable[[], None]

    def bootstrap(self, *args: Any, **kwargs: Any) -> None:
        Worker.job_in_hand = ctypes.c_int64.from_buffer(mmap.mmap(-1, 8))
        super().bootstrap(*args, **kwargs)  # its first write to the queue
        self.on_ready()
        warm_up(execution.workable_jobs().order_by("pk")[:1])

    def execute_job(self, job: Any, queue: Any) -> None:
        self.ticket_id, self.starts_afresh = job.id, needs_new_interpreter(job.args[0])
        self.job_in_hand.value = job.args[0]
        warm_up(Job.objects.filter(pk=job.args[0]))
        super().execute_job(job, queue)
        if self.starts_afresh:
            with suppress(RedisError):
                job.delete()  # as RQ's own child would have
        # Whatever the child still holds, it died over. RQ misses that if the queue was emptied.
        if Chunk.objects.filter(status=Chunk.Status.RUNNING, claim=job.id).exists():
            enqueue(recovery.record_crash(job.id))

    def main_work_horse(self, job: Any, queue: Any) -> None:
        # RQ gives the child a process group of its own, out of the supervisor's reach.
        os.setpgid(0, os.getpgid(os.getppid()))
        if self.starts_afresh:
            module = [sys.executable, "-P", "-m", "pipeline.jobs.ticket_process"]
            os.execv(sys.executable, [*module, str(self.pid), job.id, str(job.args[1])])
        gc.freeze()  # or a collection would copy every page that it shares with its parent
        end_with_parent(self.pid)
        super().main_work_horse(job, queue)

    def maintain_heartbeats(self, job: Any, *args: Any, **kwargs: Any) -> None:
        try:
            in_hand = self.job_in_hand.value
            wanted = Job.objects.filter(pk=in_hand, status__in=[*Job.ACTIVE, Job.Status.DONE])
            is_unwanted = not wanted.exists() and in_hand == self.job_in_hand.value
            if is_unwanted or recovery.has_hung(job.id):
                self.kill_horse()
            recovery.beat(job.id)
        except DatabaseError:
            connections.close_all()
        with suppress(RedisError):  # the chunk in hand does not need the queue
            super().maintain_heartbeats(job, *args, **kwargs)

    def kill_horse(self, sig: signal.Signals = signal.SIGKILL) -> None:
        with suppress(ProcessLookupError):
            os.kill(self.horse_pid, sig)

    def request_stop(self, *args: Any) -> None:
        """Stop at once, rather than after the chunk: the next worker does it again."""
        if self.horse_pid:
            self.kill_horse()
            connections.close_all()
            with suppress(DatabaseError):
                execution.release(Chunk.objects.filter(claim=self.ticket_id))
        os._exit(0)


def warm_up(jobs: Iterable[Job]) -> None:
    """Load what the jobs need, for every child to inherit."""
    with suppress(Exception):  # the child will meet the same fault, and report it
        for job in map(Job.specific, jobs):
            stages.type_of(job).warm_up(job)
    connections.close_all()


def needs_new_interpreter(job_id: int) -> bool:
    """On macOS a fork can crash in the system's libraries, even on looking up a host's name."""
    if platform.system() != "Darwin":
        return False
    if settings.DATABASE_URL or not is_on_disk():
        return True
    if not settings.RQ_QUEUES["default"]["URL"].startswith("unix:"):
        return True
    with suppress(Exception):  # the child will meet the same fault, and report it
        job = Job.objects.get(pk=job_id).specific()
        return stages.type_of(job).is_online(job)
    return True


def end_with_parent(parent: int | None) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def serve_queue(on_ready: Callable[[], None]) -> None:
    os.nice(10)  # raters come before runs
    warm_up_storage()
    worker: Any = django_rq.get_worker(
        worker_class=Worker, serializer="json", job_monitoring_interval=HEARTBEAT_SECONDS
    )
    worker.on_ready = on_ready
    worker.work(logging_level="WARNING")
