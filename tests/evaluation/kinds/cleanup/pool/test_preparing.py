import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from evaluation.crowd import assignments
from evaluation.kinds.cleanup.pool import copying
from evaluation.kinds.cleanup.pool.learning import learn_soon
from evaluation.models import Item, Learning, Pool, Preparing, Study
from evaluation.studies import lifecycle
from evaluation.studies.options import create_from_options
from evaluation.studies.withdraw import erase_from_studies
from pipeline.errors import UserError
from pipeline.jobs.waiting import wait
from pipeline.models import Category, Job, Photo
from tests.evaluation.kinds.cleanup.pool.support import (
    begin,
    is_red,
    label_all,
    make_pool,
    picture,
    send,
    standing,
    table,
)
from tests.evaluation.kinds.support import add_photo, launch, newcomer, work
from tests.support import eventually, work_off


def test_a_job_copies_the_rest_of_a_large_pool_as_it_was(glances, monkeypatch):
    monkeypatch.setattr(copying, "FIRST_PHOTOS", 4)
    make_pool(10)
    add_photo("red", "red/0.jpg", picture(10)[1], author="A. Namesake")
    study = launch("cleanup", take="pool")
    assert study.items.count() == len(assignments.resume(newcomer(study)).order) == 4
    add_photo("red", *picture(11))
    work_off()
    assert (study.items.count(), Pool.objects.get().size) == (11, 11)
    assert study.items.get(name="red/0.jpg (2)").author == "A. Namesake"
    assert standing(study).notices()[0].startswith("1 photo of the category joined it later")


def test_a_deleted_photo_stays_and_an_erased_one_goes(glances):
    study = begin(60)
    deleted, erased = Photo.objects.all()[:2]
    erase_from_studies(erased.image)
    Photo.objects.filter(pk__in=[deleted.pk, erased.pk]).delete()
    Category.objects.get().recount()
    work_off()
    label_all(study)
    names = {row["image"] for row in table(study)}
    assert (len(names), deleted.source in names, erased.source in names) == (59, True, False)
    first, second = standing(study).notices()
    assert first == "1 photo was erased, and left out."
    assert second.startswith("1 photo has left the category")


def test_lost_features_are_made_again_and_go_with_their_study(glances, settings):
    send(assignments.resume(newcomer(study := begin(90))))
    before = table(study)
    shutil.rmtree(settings.POOL_FEATURES)
    learn_soon(study)
    assert table(study) == before
    lifecycle.close_study(study)
    lifecycle.delete_study(study)
    assert (Item.objects.count(), Job.objects.count()) == (0, 0)
    assert list(settings.POOL_FEATURES.iterdir()) == []


def test_without_weights_it_goes_by_eye_and_offers_the_download(transactional_db, admin_client):
    page = send(assignments.resume(newcomer(study := begin(50))))
    assert {row["decided_by"] for row in table(study)} == {"people"}
    html = admin_client.get(f"/studies/{study.pk}/results/").text
    assert "With no model to help, 40 of 50 photos have been judged" in html
    assert "It takes 88 MB" in html
    assert not Preparing.objects.get().may_download
    send(page)
    assert (Study.objects.get().status, len(table(study))) == ("closed", 50)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"take": "pool", "precision": "95"}, "precision as a share from 0.5 to 1"),
        ({"take": "pool", "recall": "high"}, "recall: Enter a number"),
        ({"take": "pool", "photos": "10"}, "takes every photo"),
        ({}, "Choose a category"),
    ],
)
def test_bad_choices_are_refused(db, options, words):
    make_pool(3)
    with pytest.raises(UserError, match=words):
        create_from_options("Bad", "cleanup", **options)


def test_more_than_a_million_photos_are_refused(db):
    Category.objects.create(name="vast", pool_size=1_000_001)
    with pytest.raises(UserError, match="up to 1,000,000 photos"):
        create_from_options("Vast", "cleanup", take="pool")


def test_the_form_makes_a_study_with_no_run_and_its_page_follows_the_audit(glances, admin_client):
    category, new = make_pool(60), "/studies/new/?kind=cleanup"
    assert '<option value="pool" selected>' in admin_client.get(new).text
    form = {"name": "Mine", "quota": 1, "recruiting": "open", "categories": category.pk}
    form |= {"take": "pool", "photos": 500, "consensus": "majority", "precision": 0.9, "recall": 1}
    admin_client.post(new, form)
    lifecycle.open_study(study := Study.objects.get())
    results = f"/studies/{study.pk}/results/"
    assert "Describing photos" in admin_client.get(results).text
    work_off()
    version = admin_client.get(results).context["version"]
    assert admin_client.get(f"{results}audit/?version={version}").status_code == 204
    send(assignments.resume(newcomer(study)))
    admin_client.post(f"{results}targets/", {"precision": 0.85, "recall": 1})
    work_off()
    live = admin_client.get(f"{results}audit/?version={version}").text
    assert "The targets (85% and 100%) are not proven yet, with 40 of 60 photos seen" in live
    assert admin_client.get(results).context["by_model"] == 20
    assert b"Precision: red" in b"".join(admin_client.get(f"/studies/{study.pk}/export/chart.svg"))


def test_real_workers_miss_no_answer_of_raters_who_work_at_once(glances, workers):
    make_pool(200)
    study = launch("cleanup", take="pool", quota=3, precision=1, recall=1)
    wait([Preparing.objects.get()], workers)

    def rate(_):
        work(Study.objects.get(), is_red)
        connection.close()

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(rate, range(3)))
    eventually(lambda: not Learning.objects.filter(status__in=Job.ACTIVE).exists(), 60)
    audit = standing(study).audit
    assert not Pool.objects.get().is_stale
    assert audit.seen == len({row["image"] for row in table(study, "votes")})
    assert max(int(row["votes"]) for row in table(study)) == 3
