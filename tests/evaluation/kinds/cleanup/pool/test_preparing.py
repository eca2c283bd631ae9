import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from django.db import connection

from evaluation.crowd import assignments
from evaluation.kinds.cleanup.decisions import overrule
from evaluation.kinds.cleanup.pool import copying
from evaluation.kinds.cleanup.pool.learning import learn_soon
from evaluation.models import Item, Learning, Pool, Preparing, Study
from evaluation.studies import lifecycle
from evaluation.studies.options import create_from_options
from evaluation.studies.withdraw import erase_from_studies
from pipeline.errors import UserError
from pipeline.jobs.waiting import wait
from pipeline.models import Category, Image, Job, Photo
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
    assert "of 85% precision and 100% recall are not proven yet, with 40 of 60 photos seen" in live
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


def vote_with_errors(study, raters, error):
    """Seeded by rater and photo, since pages are shuffled and a bound may miss on another draw."""

    def answer(rater, name):
        return is_red(name) ^ (random.Random(f"{rater} {name}").random() < error)

    for rater in range(raters):
        work(study, partial(answer, rater))
        work_off(study)


@pytest.mark.parametrize(
    ("raters", "error", "met"), [(3, 0.2, False), (3, 0, True), (1, 0.2, True)]
)
def test_by_eye_a_crowds_mistakes_count_and_a_lone_rater_is_right(
    transactional_db, raters, error, met
):
    vote_with_errors(study := begin(120, quota=raters, precision=0.95, recall=0.9), raters, error)
    audit = standing(study).audit
    assert (audit.met, study.status) == (met, "closed")
    accepted = [row["image"] for row in table(study) if row["status"] == "accepted"]
    right = sum(map(is_red, accepted))
    if raters == 1:
        assert audit.precision_low == audit.recall_low == 1
    else:
        assert audit.precision_low <= right / len(accepted)
        assert audit.recall_low <= right / 40
    assert "no label" not in standing(study).verdict


def test_by_eye_unproven_targets_ask_for_the_votes_that_are_left(transactional_db):
    study = begin(40, quota=9, consensus="majority", precision=0.9, recall=0.8)
    vote_with_errors(study, 3, 0)
    assert (standing(study).is_met, study.status) == (False, "open")
    while study.status == "open":
        vote_with_errors(study, 1, 0)
        assert study.raters.count() <= 9
    assert (standing(study).is_met, study.status) == (True, "closed")


def test_an_erased_photo_leaves_the_features_and_the_audit_outlives_their_loss(glances, settings):
    def stored():
        (path,) = settings.POOL_FEATURES.iterdir()
        return np.load(path)

    label_all(study := begin())
    twin = create_from_options("Twin", "cleanup", take="pool")
    work_off()
    audited, before = standing(study).audit.audited, stored()
    item = study.items.filter(label=None).order_by("pk").first()
    row = study.items.filter(pk__lt=item.pk).count()
    erase_from_studies(item.image)
    work_off(study)
    before[row] = 0
    assert stored().tobytes() == before.tobytes()
    assert twin.pools.get().features == study.pools.get().features

    shutil.rmtree(settings.POOL_FEATURES)
    overrule(study.items.filter(name__startswith="red", label__votes=1).first(), True)
    work_off(study)
    assert not any(stored()[row].tobytes())
    assert standing(study).audit.audited == audited > 0
    assert (standing(study).is_met, study.status) == (True, "closed")


def test_a_photo_that_turns_out_unreadable_leaves_the_labels_with_the_audit(transactional_db):
    label_all(study := begin(6))
    Image.objects.filter(items__name="red/0.jpg").update(fault="It is cut short.")
    learn_soon(study)
    assert sum(row["label"] == "1" for row in table(study)) == standing(study).audit.accepted == 1
