import time
from functools import partial
from queue import Queue
from threading import Barrier, Event, current_thread

from iconic_site.serving import threads
from iconic_site.serving.threads import Threads

PATIENCE = 30


def test_slow_tasks_run_side_by_side():
    pool, together = Threads(4), Barrier(5, timeout=PATIENCE)
    for _ in range(4):
        pool.run(together.wait, can_wait=False)
    together.wait()
    assert not together.broken


def test_one_thread_works_through_quick_tasks_and_pages_go_first(monkeypatch):
    monkeypatch.setattr(threads, "HEAD_START", PATIENCE)
    pool, begun, queued, done = Threads(4), Event(), Event(), Queue()

    def first():
        begun.set()
        queued.wait(PATIENCE)

    def note(name):
        done.put((name, current_thread()))

    pool.run(first, can_wait=False)
    begun.wait(PATIENCE)
    for name in ("photo 1", "page 1", "photo 2", "page 2"):
        pool.run(partial(note, name), can_wait="photo" in name)
    queued.set()
    names, workers = zip(*(done.get(timeout=PATIENCE) for _ in range(4)), strict=True)
    assert names == ("page 1", "page 2", "photo 1", "photo 2")
    assert len(set(workers)) == 1

    pool.run(partial(note, "later"), can_wait=False)
    assert done.get(timeout=PATIENCE / 2)[0] == "later"


def test_a_brief_wait_lasts_until_quick_tasks_are_done(monkeypatch):
    monkeypatch.setattr(threads, "HEAD_START", PATIENCE)
    pool, done = Threads(2), []
    pool.run(lambda: (time.sleep(0.05), done.append("task")), can_wait=False)
    pool.wait_briefly()
    assert done == ["task"]


def test_a_brief_wait_does_not_outlast_a_slow_task():
    pool, released, outcome = Threads(2), Event(), Queue()
    pool.run(lambda: outcome.put(released.wait(PATIENCE)), can_wait=False)
    pool.wait_briefly()
    released.set()
    assert outcome.get(timeout=PATIENCE)
