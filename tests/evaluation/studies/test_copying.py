import re
import shutil
from unittest.mock import Mock

import pytest
from django.conf import settings
from django.core.management import call_command
from django.test import Client

from evaluation.crowd import assignments, offers
from evaluation.kinds.comparison.viewer.addresses import reference_for
from evaluation.models import Copying, Item, Study
from evaluation.studies import copying, lifecycle
from evaluation.studies.examples import add_example
from evaluation.studies.options import create_from_options
from evaluation.studies.withdraw import erase_from_studies
from pipeline.jobs.waiting import wait
from pipeline.models import Job
from pipeline.reporting import unreported
from pipeline.storage import copies as stored_copies
from pipeline.storage import photos
from tests.evaluation.kinds.cleanup.pool.conftest import glances  # noqa: F401
from tests.evaluation.kinds.cleanup.pool.support import make_pool
from tests.evaluation.kinds.comparison.support import compare, material, noise
from tests.evaluation.kinds.support import launch as launch_kind
from tests.evaluation.kinds.support import newcomer
from tests.evaluation.support import launch, run_two_methods, start
from tests.support import work_off

PLAIN = {"practice": False, "check_pages": False}


@pytest.fixture
def tulips(db):
    return run_two_methods(["tulip"])


def copies():
    return sorted((settings.MEDIA_ROOT / "copies").glob("*/*"))


def lose_originals():
    """From now on, nothing can be sent that was not made beforehand."""
    shutil.rmtree(settings.MEDIA_ROOT / "originals")


def statuses(addresses):
    asked = [(one, accept) for one in addresses for accept in ("*/*", "image/webp")]
    return {Client().get(one, HTTP_ACCEPT=accept).status_code for one, accept in asked}


def shown_to(visitor):
    return re.findall(r'"(/r/[^"]+\.(?:jpg|png))"', visitor.html)


def test_workers_make_every_copy_that_a_page_needs(workers):
    run_two_methods(["tulip"])
    study = launch()
    wait(list(Copying.objects.all()), workers)
    lose_originals()
    assert len(addresses := shown_to(start(study))) == 12
    assert statuses(addresses) == {200}


def test_a_photo_is_decoded_once_and_a_lost_one_stops_nothing(tulips, monkeypatch):
    calls, decode = [], stored_copies.decode
    monkeypatch.setattr(stored_copies, "decode", lambda *a, **k: calls.append(1) or decode(*a, **k))
    study = create_from_options("Draft")
    photos.delete_files(study.items.first().image.sha256)
    work_off(copies=True)
    add_example(study, noise(1), good=True, caption="Yes", practice=False)
    work_off(copies=True)
    assert (len(calls), len(copies())) == (6, 18)
    lifecycle.open_study(study)
    work_off(copies=True)
    assert (len(calls), Copying.objects.get().status) == (6, Job.Status.DONE)


def test_a_comparison_has_its_references_checks_and_practice_ready(db):
    chosen = {"practice": True, "check_pages": True}
    study = compare(images=material(references=True), settings=chosen)
    work_off(copies=True)
    lose_originals()
    assert statuses(shown_to(start(study))) == {200}
    assert {item.role for item in study.items} == {"", *Item.Role.values}
    for item in study.items:
        assert stored_copies.exact_copy(item.image.sha256, degraded=item.role == Item.Role.DEGRADED)


@pytest.mark.usefixtures("glances")
def test_a_whole_pool_gets_only_the_photos_about_to_be_dealt(monkeypatch):
    copied = set()
    monkeypatch.setattr(copying, "make_copies", lambda sha256, sizes: copied.add(sha256))
    make_pool(300)
    study = launch_kind("cleanup", take="pool", quota=1)
    work_off(copies=True)
    page = assignments.resume(newcomer(study))
    for _ in range(2):
        dealt = set(study.items.filter(pk__in=page.order).values_list("image__sha256", flat=True))
        assert dealt <= copied
        assert len(copied) < 300
        page = assignments.submit(page, [item % 2 for item in page.order])
        work_off(copies=True)


def test_the_command_leaves_no_job_if_it_has_time(tulips, capsys):
    call_command("study", "create", "Typed")
    assert (len(copies()), Copying.objects.count()) == (18, 0)
    assert "workers will" not in capsys.readouterr().err


def test_the_command_gives_its_link_after_ctrl_c(tulips, monkeypatch, capsys):
    monkeypatch.setattr(copying, "make_copies", Mock(side_effect=KeyboardInterrupt))
    call_command("study", "create", "Typed")
    printed = capsys.readouterr()
    assert Copying.objects.get().study.code in printed.out
    assert "workers will" in printed.err


@pytest.mark.parametrize("kind", ["rating", "boxes", "cleanup", "pairs"])
def test_a_command_out_of_time_still_makes_the_first_page(db, monkeypatch, kind):
    monkeypatch.setattr(copying, "COMMAND_SECONDS", 0)
    for module in (copying, offers):
        monkeypatch.setattr(module, "CANDIDATES", 1)
    if kind == "pairs":
        study = compare(images=material(references=True), settings=PLAIN)
    else:
        run_two_methods()
        study = launch_kind(kind)
    assert not copying.copy_now(study, unreported)
    first = dict(copying.wanted(study, only_first=True))
    page = assignments.resume(newcomer(study))
    items = Item.objects.filter(pk__in=page.order + reference_for(study, page.order))
    assert set(items.values_list("image__sha256", flat=True)) == first.keys()
    assert all(stored_copies.has_copy(sha256, size) for sha256 in first for size in first[sha256])


def test_a_new_edition_replaces_the_copies_of_running_studies(tulips, monkeypatch):
    launch()
    lifecycle.close_study(launch("Closed"))
    work_off(copies=True)
    monkeypatch.setattr(photos, "EDITION", 99)
    copying.copy_for_running_studies()
    assert Copying.objects.get(status=Job.Status.WAITING).study == Study.objects.get(name="Pilot")
    work_off(copies=True)
    assert [one.stem[-3:] for one in copies()] == ["-99"] * 18


def test_an_erased_or_withdrawn_photo_is_not_sent_though_its_copy_remains(tulips):
    study = launch()
    work_off(copies=True)
    visitor = start(study)
    erased, withdrawn = study.assignments.get().order[:2]
    erase_from_studies(Item.objects.get(pk=erased).image)
    Item.objects.filter(pk=withdrawn).update(withdrawn=True)
    absent = [*visitor.photos[:2], *(f"{visitor.path}{at}.jpg" for at in (0, 7, 10**20))]
    assert (statuses(absent), statuses(visitor.photos[2:])) == ({404}, {200})
    assert study.assignments.get().unserved == [1, 2]
