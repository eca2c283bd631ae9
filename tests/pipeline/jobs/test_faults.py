"""Faults, with a real queue and real processes.

A named pipe in place of a photo's file stops a worker at a known point of a run.
"""

import os
import resource
import signal
import sqlite3
import subprocess
from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path

import django_rq
import pytest
import requests
from django.core.files.storage import default_storage
from django.db.models.functions import Now

from pipeline.jobs import supervisor
from pipeline.jobs.waiting import wait
from pipeline.methods import METHODS
from pipeline.models import Chunk, Image, Measurement, Run
from pipeline.runs import launch_runs
from pipeline.storage import disk
from pipeline.storage.photos import original_name, read_original, save_original
from tests.support import ICONIC, Site, eventually, make_category, work_off, write_photos

LONG_AGO = Now() - timedelta(hours=1)
# Loaded by every Python that a test starts with it on PYTHONPATH.
CRASHING_DECODER = """
import os, PIL.Image
def open_or_die(file, *args, open=PIL.Image.open, **options):
    if file.getvalue().endswith(b"fatal"):
        os.kill(os.getpid(), 9)
    return open(file, *args, **options)
PIL.Image.open = open_or_die
"""
HURRIED_CLOCK = """
import django
def set_up_and_hurry(*args, setup=django.setup, **options):
    setup(*args, **options)
    from pipeline.jobs import hangs, queue, recovery
    hangs.slowness = lambda: 1000
    queue.HEARTBEAT_SECONDS, recovery.SECONDS_AN_ITEM = 1, 0.5
django.setup = set_up_and_hurry
"""


class Trap:
    """Holds the worker that reads this photo."""

    def __init__(self, photo):
        self.photo, self.data = photo, read_original(photo.image.sha256)
        self.path = Path(default_storage.path(original_name(photo.image.sha256)))
        self.path.unlink()
        os.mkfifo(self.path)
        self.pipe = None

    def is_sprung(self):
        with suppress(OSError):  # nobody is reading yet
            self.pipe = self.pipe or os.open(self.path, os.O_WRONLY | os.O_NONBLOCK)
        return self.pipe

    def mend(self):
        self.path.unlink()
        self.path.write_bytes(self.data)

    def let_go(self):
        self.mend()
        os.set_blocking(self.pipe, True)
        os.write(self.pipe, self.data)
        os.close(self.pipe)


def processes():
    """Each living process's parent."""
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    rows = map(str.split, table.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def descendants(pid, parents=None):
    parents = parents or processes()
    children = [child for child, parent in parents.items() if parent == pid]
    return [each for child in children for each in (child, *descendants(child, parents))]


def outcome(run):
    return [(pick.photo.source, pick.box, pick.cluster.size) for pick in run.picks()]


def launch(category):
    return launch_runs([category], [METHODS["full"]])[0]


@pytest.fixture
def tulips(transactional_db):
    return make_category("tulip", 16)


@pytest.fixture
def undisturbed(tulips):
    """The picks of a run that nothing happened to, which leaves no cache behind."""
    work_off(run := launch(tulips))
    picks = outcome(run)
    assert picks
    run.delete()
    Measurement.objects.all().delete()
    return picks


@pytest.fixture
def trap(tulips, undisturbed):
    return Trap(tulips.pool()[5])


@pytest.fixture
def worker(trap, monkeypatch):
    """A supervisor with one worker."""
    monkeypatch.setattr(supervisor, "TEND_SECONDS", 0.1)
    with supervisor.supervising(1) as supervising:
        yield supervising


def worker_and_child(supervising):
    parent = list(supervising.children.values())[-1].pid
    return parent, *descendants(parent)


def test_run_ends_the_same_when_its_worker_is_killed_twice(tulips, undisturbed, trap, worker):
    run = launch(tulips)
    eventually(trap.is_sprung)
    _, child = worker_and_child(worker)
    os.kill(child, signal.SIGKILL)
    eventually(lambda: Measurement.objects.count() == 15 and trap.photo.image_id in held_items())

    parent, child = worker_and_child(worker)
    os.kill(parent, signal.SIGKILL)
    eventually(lambda: child not in processes())
    trap.mend()
    Chunk.objects.update(heartbeat=LONG_AGO)
    wait([run], worker)
    assert outcome(run) == undisturbed


def held_items():
    return Chunk.objects.filter(status="running").values_list("items", flat=True).first() or []


def test_run_ends_the_same_when_the_queue_is_emptied(tulips, undisturbed, trap, worker):
    run = launch(tulips)
    eventually(trap.is_sprung)
    queued = launch_runs([tulips], [METHODS["random"]])[0]
    assert django_rq.get_queue().count == 1
    django_rq.get_connection().flushall()
    trap.let_go()
    wait([run, queued], worker)
    assert outcome(run) == undisturbed


def test_photo_that_hangs_its_worker_is_set_aside_and_named(tulips, trap, commands, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(HURRIED_CLOCK)
    commands.environment["PYTHONPATH"] = str(tmp_path)
    said = commands.run("run", "--method", "full", "--workers", 1).stderr
    assert f"{trap.photo.source} was set aside" in said
    assert list(Image.objects.exclude(fault="")) == [trap.photo.image]


def test_photo_that_crashes_its_worker_is_set_aside_and_named(tulips, commands, tmp_path):
    photo = tulips.pool()[5]
    save_original(photo.image.sha256, read_original(photo.image.sha256) + b"fatal")
    (tmp_path / "sitecustomize.py").write_text(CRASHING_DECODER)
    commands.environment["PYTHONPATH"] = str(tmp_path)
    said = commands.run("run", "--method", "full", "--workers", 1).stderr
    assert f"{photo.source} was set aside" in said
    assert list(Image.objects.exclude(fault="")) == [photo.image]
    assert Run.objects.get().counts["ranked"] == 15


def test_run_ends_the_same_when_everything_is_killed(tulips, undisturbed, trap, commands):
    command = subprocess.Popen([*ICONIC, "run", "--method", "full", "--workers", "1"])
    eventually(trap.is_sprung)
    for pid in [*descendants(command.pid), command.pid]:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    command.wait()
    trap.mend()
    Chunk.objects.update(heartbeat=LONG_AGO)
    commands.serve("--workers", 1)
    assert outcome(eventually(lambda: Run.objects.done().first())) == undisturbed


def test_no_process_outlives_a_killed_serve(tulips, commands):
    trap = Trap(tulips.pool()[0])
    launch(tulips)
    commands.serve("--workers", 1)
    assert requests.get(f"{commands.url}/health").json()["status"] == "ok"
    eventually(trap.is_sprung)
    started = set(descendants(commands.server.pid))
    assert len(started) >= 5  # watchdog, queue, worker and its child, web server
    commands.stop(signal.SIGKILL)
    eventually(lambda: not started & set(processes()), seconds=30)


def test_two_commands_share_a_new_data_folder(site, tmp_path):
    folders = [write_photos(tmp_path / name, [name], 8) for name in ("tulip", "sailboat")]
    adding = [
        subprocess.Popen([*ICONIC, "add", folder, "--workers", "1"], env=site.environment)
        for folder in folders
    ]
    assert [command.wait() for command in adding] == [0, 0]
    assert query(site, "SELECT pool_size FROM pipeline_category") == [(8,), (8,)]


def query(site, sql):
    with closing(sqlite3.connect(site.folder / "iconic.sqlite3")) as database:
        return database.execute(sql).fetchall()


@pytest.fixture
def small_disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_full_disk_under_the_database_is_a_clear_failure_that_can_be_retried(small_disk, tmp_path):
    photos = write_photos(tmp_path / "photos", ["tulip"], 12)
    for photo in photos.glob("*/*"):
        photo.write_bytes(photo.read_bytes() + bytes(1_000_000))
    site = Site(small_disk)
    failed = site.run("add", photos, "--workers", 1, check=False)
    assert (failed.returncode, "Traceback" in failed.stderr) == (1, False)
    assert failed.stderr.strip().endswith(disk.FULL)
    assert query(site, "SELECT status, error FROM pipeline_job") == [("failed", disk.FULL)]

    subprocess.run(["mount", "-o", "remount,size=64m", small_disk], check=True)
    site.run("add", photos, "--workers", 1)
    assert query(site, "SELECT pool_size FROM pipeline_category") == [(12,)]


def test_database_that_cannot_grow_is_reported_as_a_full_disk(site):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    failed = subprocess.run(
        [*ICONIC, "login"], env=site.environment, preexec_fn=limit, capture_output=True, text=True
    )
    assert failed.stderr == f"Error: {disk.FULL}\n"
