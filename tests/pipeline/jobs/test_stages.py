import shutil
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import OperationalError
from django.db.models.functions import Now
from django.utils import timezone

from pipeline.errors import UserError
from pipeline.jobs import execution, queue, recovery, stages
from pipeline.jobs.progress import progress
from pipeline.jobs.stages import Stage
from pipeline.methods import METHODS
from pipeline.methods.base import Method
from pipeline.models import Category, Chunk, Run
from pipeline.storage import disk
from tests.support import work_off

pytestmark = pytest.mark.django_db


class Counting:
    """A method whose first stage handles six numbers, two to a chunk."""

    def __init__(self):
        self.handled, self.set_aside, self.faults = [], [], {}
        self.stages = [
            Stage("Count", self.count, lambda job: [[0, 1], [2, 3], [4, 5]], self.give_up),
            Stage("Close", lambda claim: None),
        ]

    def count(self, claim):
        if faults := self.faults.get(claim.items[0]):
            raise faults.pop()
        with claim.finishing():
            self.handled += claim.items

    def give_up(self, job, item):
        self.set_aside.append(item)


@pytest.fixture
def counting(monkeypatch):
    counting = Counting()
    monkeypatch.setitem(METHODS, "counting", Method("counting", "", counting.stages))
    return counting


def launch(**fields):
    category, _ = Category.objects.get_or_create(name="numbers")
    run = Run(category=category, method="counting", **fields)
    queue.launch(run)
    return run


def planned():
    run = launch()
    return run, execution.perform(run.chunks.get().pk, "planner")


def crash_on(run, is_fatal):
    waiting = Chunk.objects.filter(status="waiting", job__status__in=Run.ACTIVE).order_by("pk")
    while chunk := waiting.first():
        if is_fatal(chunk):
            execution.claim_chunk(chunk.pk, "doomed")
            recovery.record_crash("doomed")
        else:
            execution.perform(chunk.pk, "test")
    run.refresh_from_db()


def test_chunk_delivered_twice_is_done_once(counting):
    _, chunks = planned()
    execution.perform(chunks[0].pk, "first")
    execution.perform(chunks[0].pk, "second")
    assert counting.handled == [0, 1]


def test_a_plan_of_one_chunk_is_done_at_once_and_still_owns_up_to_its_items(counting):
    counting.stages[0] = Stage("Count", counting.count, lambda job: [[0, 1]], counting.give_up)
    counting.faults = {0: [UserError("The abacus is stuck.")]}
    run, following = planned()
    chunk = run.chunks.get()
    assert (following, chunk.planning, chunk.items, chunk.size) == ([], False, [0, 1], 2)
    assert chunk.due
    queue.retry(run)
    work_off(run)
    assert (run.status, counting.handled, run.stage_times[0]["items"]) == ("done", [0, 1], 2)


def test_chunk_in_one_workers_hands_cannot_be_claimed_by_another(counting):
    _, chunks = planned()
    assert execution.claim_chunk(chunks[0].pk, "first")
    assert execution.claim_chunk(chunks[0].pk, "second") is None


def test_only_a_silent_workers_chunk_is_released(counting):
    _, chunks = planned()
    execution.claim_chunk(chunks[0].pk, "silent")
    execution.claim_chunk(chunks[1].pk, "alive")
    Chunk.objects.update(heartbeat=Now() - timedelta(minutes=1))
    recovery.beat("alive")
    recovery.release_silent_chunks()
    assert list(Chunk.objects.filter(status="running")) == [chunks[1]]


def test_worker_that_was_given_up_for_dead_cannot_store_its_result(counting):
    _, chunks = planned()
    late = execution.claim_chunk(chunks[0].pk, "late")
    execution.release(Chunk.objects.all())
    execution.claim_chunk(chunks[0].pk, "successor")
    with pytest.raises(stages.ClaimLost):
        counting.count(late)
    assert counting.handled == []


def test_cancelled_job_does_no_more_work(counting):
    run, chunks = planned()
    claim = execution.claim_chunk(chunks[0].pk, "busy")
    queue.cancel(run)
    with pytest.raises(stages.ClaimLost):
        counting.count(claim)
    execution.perform(chunks[1].pk, "next")
    run.refresh_from_db()
    assert (run.status, counting.handled) == ("cancelled", [])


def test_retry_goes_on_from_the_finished_chunks(counting):
    counting.faults = {2: [UserError("The abacus is stuck.")]}
    work_off(run := launch())
    assert (run.status, run.error) == ("failed", "The abacus is stuck.")
    queue.retry(run)
    work_off(run)
    assert (run.status, run.error, counting.handled) == ("done", "", [0, 1, 2, 3, 4, 5])


def test_job_stops_short_of_filling_the_disk_and_can_be_retried(counting, monkeypatch):
    usage = SimpleNamespace(total=10**12, free=10**8)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    work_off(run := launch())
    assert (run.error, counting.handled) == (disk.FULL, [])
    usage.free = 10**9
    queue.retry(run)
    work_off(run)
    assert run.status == "done"


def test_finished_job_can_be_neither_cancelled_nor_retried(counting):
    work_off(run := launch())
    queue.cancel(run)
    queue.retry(run)
    run.refresh_from_db()
    assert run.status == "done"


@pytest.mark.parametrize(("times", "status"), [(2, "done"), (3, "failed")])
def test_passing_database_error_is_tried_again_twice(counting, times, status):
    counting.faults = {2: [OperationalError("deadlock detected")] * times}
    work_off(run := launch())
    assert run.status == status


def test_unexpected_error_is_reported_without_its_secrets(counting):
    counting.faults = {0: [ValueError("https://photos.example/rest?api_key=hunter2")]}
    work_off(run := launch())
    assert run.error.startswith("ValueError: https://photos.example/rest")
    assert "hunter2" not in run.error


def test_progress_counts_finished_chunks_and_reports(counting):
    run, chunks = planned()
    execution.perform(chunks[0].pk, "first")
    execution.claim_chunk(chunks[1].pk, "second").report(1, 2)
    run.refresh_from_db()
    found = [(stage.state, stage.done, stage.total) for stage in progress(run)]
    assert found == [("running", 3, 6), ("waiting", 0, 0)]


def test_crashes_are_narrowed_to_the_item_that_causes_them(counting):
    crash_on(run := launch(), lambda chunk: 3 in chunk.items)
    assert (run.status, counting.set_aside) == ("done", [3])
    assert sorted(counting.handled) == [0, 1, 2, 4, 5]


def test_machine_on_which_everything_crashes_sets_nothing_aside(counting):
    halves = [[*range(250)], [*range(250, 500)]]
    counting.stages[0] = Stage("Count", print, lambda job: halves, counting.give_up)
    crash_on(run := launch(), lambda chunk: chunk.items)
    assert (run.status, counting.set_aside) == ("failed", [])


def test_stage_without_items_fails_after_repeated_crashes(counting):
    crash_on(run := launch(), lambda chunk: chunk.stage == 1)
    assert "“Close” keeps crashing" in run.error


def test_job_that_works_alone_waits_for_earlier_jobs_and_holds_up_later_ones(counting):
    earlier, alone, later = launch(), launch(alone=True), launch()
    assert execution.claim_chunk(alone.chunks.get().pk, "eager") is None
    for job in (earlier, alone, later):
        assert [each.pk for each in execution.workable_jobs()] == [job.pk]
        queue.cancel(job)


def test_rounds_share_one_bar(counting):
    counting.stages[:1] = [Stage(f"Look, round {n}", lambda claim: None) for n in (1, 2)]
    run = launch()
    execution.perform(run.chunks.get().pk, "first")
    assert [(stage.name, stage.share) for stage in progress(run)] == [("Look", 0.5), ("Close", 0)]


def test_estimated_progress_is_shown_in_percent(counting):
    counting.stages[0] = Stage("Guess", print, in_percent=True)
    run = launch()
    execution.claim_chunk(run.chunks.get().pk, "busy").report(1500, 6000)
    assert progress(run)[0].amount == "25%"


def test_a_report_tells_a_worker_that_its_job_was_cancelled(counting):
    run, chunks = planned()
    claim = execution.claim_chunk(chunks[0].pk, "busy")
    queue.cancel(run)
    with pytest.raises(stages.ClaimLost):
        claim.report(1, 2)


def in_ten_minutes():
    return stages.Postponed("The abacus", timezone.now() + timedelta(minutes=10))


def end_postponements():
    Chunk.objects.exclude(not_before=None).update(not_before=timezone.now())


def test_postponed_chunk_lets_others_be_done_and_goes_on_at_its_time(counting):
    counting.faults = {2: [wait := in_ten_minutes()]}
    work_off(run := launch(), other := launch())
    chunk = run.postponed_chunk
    assert (run.status, other.status) == ("running", "done")
    assert (chunk.asked_by, chunk.not_before, chunk.crashes) == ("The abacus", wait.until, 0)
    assert execution.claim_chunk(chunk.pk, "early") is None
    end_postponements()
    work_off(run)
    assert (run.status, sorted(counting.handled)) == ("done", sorted([*range(6)] * 2))


def test_postponed_job_can_be_cancelled_and_a_retry_does_not_wait(counting):
    counting.faults = {2: [in_ten_minutes()]}
    work_off(run := launch())
    queue.cancel(run)
    work_off(run)
    assert (run.status, run.postponed_chunk) == ("cancelled", None)
    queue.retry(run)
    work_off(run)
    assert run.status == "done"


def test_job_that_works_alone_goes_ahead_of_a_postponed_one_and_keeps_its_turn(counting):
    counting.faults = {2: [in_ten_minutes()]}
    work_off(postponed := launch())
    chunk, alone = postponed.postponed_chunk, launch(alone=True)
    assert execution.perform(alone.chunks.get().pk, "planner")
    end_postponements()
    assert execution.claim_chunk(chunk.pk, "eager") is None
    work_off(postponed, alone)
    assert alone.finished < postponed.finished


def test_two_jobs_that_work_alone_take_turns(counting):
    work_off(first := launch(alone=True), second := launch(alone=True))
    assert first.finished < second.finished
