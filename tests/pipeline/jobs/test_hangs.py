import os
import signal
import subprocess
import sys

import pytest

from pipeline.jobs import execution, hangs, recovery, whereabouts
from pipeline.jobs.hangs import Activity, ItemClock
from pipeline.jobs.whereabouts import Note
from pipeline.methods import METHODS
from pipeline.models import Image
from pipeline.runs import launch_runs
from tests.support import eventually, make_category

NOTE = Note(pid=1, written=0, item=7)


@pytest.mark.parametrize(
    ("step", "used", "is_held_up", "slowness", "charged"),
    [
        pytest.param(2, 2, True, 1, 20, id="looping"),
        pytest.param(2, 0, False, 1, 20, id="deadlocked"),
        pytest.param(2, 8, True, 1, 20, id="on four cores"),
        pytest.param(2, 2, True, 10, 2, id="slow machine"),
        pytest.param(2, 0.1, True, 1, 1, id="busy machine"),
        pytest.param(2, 0, True, 1, 0, id="swapping or stopped"),
        pytest.param(3600, 0.5, True, 1, 5, id="suspended between looks"),
    ],
)
def test_what_ten_looks_charge_an_item(monkeypatch, step, used, is_held_up, slowness, charged):
    looks = (Activity(used * number, is_held_up) for number in range(12))
    monkeypatch.setattr(hangs, "activity", lambda pid: next(looks))
    monkeypatch.setattr(hangs, "slowness", lambda: slowness)
    clock = ItemClock()
    seconds = [clock.look(NOTE, step * number) for number in range(11)]
    assert seconds[-1] == pytest.approx(charged)
    assert clock.look(NOTE._replace(item=8), step * 11) == 0


def test_stopped_process_is_held_up_and_a_sleeping_one_is_not():
    with subprocess.Popen([sys.executable, "-S", "-c", "input()"], stdin=subprocess.PIPE) as child:
        try:
            assert eventually(lambda: not hangs.activity(child.pid).is_held_up)
            os.kill(child.pid, signal.SIGSTOP)
            assert eventually(lambda: hangs.activity(child.pid).is_held_up)
        finally:
            child.kill()


def run_hanging_at(monkeypatch, category, hanging):
    """Do a run's chunks as a worker and its parent would. Gives the run, and how often it hung."""
    [run], count = launch_runs([category], [METHODS["full"]]), 0
    while chunk := execution.ready_chunks().first():
        if chunk.planning:
            claim = execution.claim_chunk(chunk.pk, "test")
            with claim.finishing():
                for items in claim.stage.plan(claim.job):
                    claim.add(items)
        elif chunk.stage == 0 and (stuck := [pk for pk in chunk.items if pk in hanging]):
            execution.claim_chunk(chunk.pk, "test")
            note, count = NOTE._replace(item=stuck[0]), count + 1
            monkeypatch.setattr(whereabouts, "read", lambda ticket, note=note: note)
            monkeypatch.setattr(recovery, "clock", ItemClock())
            recovery.clock.note, recovery.clock.seconds = note, recovery.SECONDS_AN_ITEM + 1
            recovery.record_crash("test")
        elif chunk.stage == 0:
            execution.perform(chunk.pk, "test")
        else:
            break
    run.refresh_from_db()
    return run, count


@pytest.mark.django_db
@pytest.mark.parametrize("photos", [1, 4])
def test_photo_is_set_aside_on_its_second_hang(monkeypatch, photos):
    image = make_category("tulip", photos).pool()[photos // 2].image
    _, count = run_hanging_at(monkeypatch, image.photos.get().category, {image.pk})
    assert (count, list(Image.objects.exclude(fault=""))) == (2, [image])


@pytest.mark.django_db
def test_no_photo_is_set_aside_when_they_all_hang(monkeypatch):
    tulips = make_category("tulip", 3)
    run, _ = run_hanging_at(monkeypatch, tulips, {photo.image_id for photo in tulips.pool()})
    assert "keeps hanging" in run.error
    assert not Image.objects.exclude(fault="").exists()
