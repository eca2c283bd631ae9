import json
from collections import Counter
from datetime import timedelta
from itertools import chain

import pytest
from django.utils import timezone

from evaluation.crowd import assignments, reviewing
from evaluation.crowd.erasure import erase_rater
from evaluation.kinds.cleanup import pages as dealing
from evaluation.models import Item, Study
from evaluation.studies import lifecycle, simulate
from evaluation.studies.examples import set_known_answer
from evaluation.studies.import_votes import import_votes
from evaluation.studies.options import create_from_options
from evaluation.studies.withdraw import withdraw
from pipeline.methods.base import Group, Selection, store_selection
from tests.evaluation.kinds.support import download, launch, newcomer, rows, work
from tests.support import make_category, make_run, work_off

pytestmark = pytest.mark.django_db(transaction=True)
FIRST = "tulip-001.jpg"


@pytest.fixture
def run():
    category = make_category("tulip", 20)
    return make_run(category, "mine", category.pool())


def belongs(name):
    return int(name[-5]) % 2


def labels(study, column, **options):
    return {row["image"]: row[column] for row in rows(download(study, "labels", **options))}


def test_settled_photos_stop_being_shown_and_the_doubtful_one_goes_on(run):
    study = launch("cleanup", run=run.pk)
    for tick in (1, 0, 1):
        work(study, lambda name, tick=tick: tick if name == FIRST else belongs(name))
    assert Counter(labels(study, "status").values()) == {"accepted": 9, "rejected": 10, "open": 1}
    assert assignments.resume(newcomer(study)).order == [Item.objects.get(name=FIRST).pk]


def test_a_settled_study_is_full_before_anyone_consents(run, client):
    study = launch("cleanup", run=run.pk, quota=1)
    assert "is full" not in client.get(f"/join/{study.code}/").text
    work(study, belongs)
    assert "is full" in client.get(f"/join/{study.code}/").text


def test_a_photo_that_stays_in_doubt_gets_exactly_the_quota(run):
    study = launch("cleanup", run=run.pk, quota=6, consensus="majority")
    for turn in range(8):
        work(study, lambda name, turn=turn: turn % 2 if name == FIRST else belongs(name))
    assert Counter(labels(study, "votes").values()) == {"3": 19, "6": 1}
    assert labels(study, "status")[FIRST] == "rejected"


def test_photos_in_hand_count_until_their_lease_lapses(run):
    study = launch("cleanup", run=run.pk)
    assert [bool(assignments.resume(newcomer(study))) for _ in range(10)] == [True] * 9 + [False]
    study.assignments.update(expires=timezone.now() - timedelta(seconds=1))
    assert len(assignments.resume(newcomer(study)).order) == 20


def test_a_rush_of_raters_spreads_evenly_over_the_photos(run, monkeypatch):
    monkeypatch.setattr(dealing, "PAGE_SIZE", 5)
    study = launch("cleanup", run=run.pk)
    pages = [assignments.resume(newcomer(study)).order for _ in range(20)]
    assert list(Counter(chain(*pages)).values()) == [5] * 20


def test_a_photo_that_did_not_load_goes_to_another_rater(run):
    study = launch("cleanup", run=run.pk, quota=1)
    work(study, lambda name: None if name == FIRST else 1)
    assert assignments.resume(newcomer(study)).order == [Item.objects.get(name=FIRST).pk]


@pytest.mark.parametrize(
    "remove",
    [lambda rater: reviewing.review(rater, True, "Lazy", "me"), lambda r: erase_rater(r, "me")],
)
def test_removing_a_rater_changes_labels_and_reopens_photos(run, remove):
    study = launch("cleanup", run=run.pk, quota=2)
    raters = [work(study, lambda name, tick=tick: tick) for tick in (1, 0)]
    remove(raters[1])
    assert set(labels(study, "label").values()) == {"1"}
    assert set(labels(study, "votes").values()) == {"1"}
    assert len(assignments.resume(newcomer(study)).order) == 20


def test_raising_the_quota_reopens_photos_that_ran_out_of_votes(run):
    study = launch("cleanup", run=run.pk, quota=1)
    work(study, belongs)
    lifecycle.raise_quota(study, 3)
    assert len(assignments.resume(newcomer(study)).order) == 20


def test_closing_settles_every_photo_that_has_a_vote(run):
    work(study := launch("cleanup", run=run.pk), belongs)
    lifecycle.close_study(study)
    assert Counter(labels(study, "status").values()) == {"accepted": 10, "rejected": 10}


def test_an_admin_overrules_a_label_and_can_undo_it(run, admin_client, researcher_client):
    work(study := launch("cleanup", run=run.pk), belongs)
    item = Item.objects.get(name=FIRST)
    address = f"/studies/{study.pk}/results/labels/{item.pk}/"
    assert researcher_client.post(address, {"ruling": "reject"}).status_code == 403
    admin_client.post(address, {"ruling": "reject"})
    assert [labels(study, column)[FIRST] for column in ("label", "decided_by")] == ["0", "admin"]
    assert item.pk not in assignments.resume(newcomer(study)).order
    page = researcher_client.get(f"/studies/{study.pk}/results/?show=rejected")
    assert (page.context["counts"]["accepted"], page.context["votes"]) == (9, 20)
    assert "Rejected by an admin" in page.text
    admin_client.post(address, {"ruling": "undo"})
    assert labels(study, "label")[FIRST] == "1"


def test_known_answers_are_mixed_in_and_withdrawn_photos_are_not(run):
    study = create_from_options("Labels", "cleanup", run=run.pk)
    known, withdrawn = Item.objects.all()[:2]
    set_known_answer(known, "bad")
    withdraw(withdrawn, True)
    lifecycle.open_study(study)
    order = assignments.resume(newcomer(study)).order
    assert known.pk in order
    assert withdrawn.pk not in order
    assert len(order) == 19


@pytest.mark.parametrize(("take", "places"), [("clusters", [1, 4, 5]), ("ranking", [0, 1, 2])])
def test_the_run_pages_link_makes_a_study_of_its_clusters_or_ranking(
    run, admin_client, take, places
):
    ids = list(run.pool().values_list("pk", flat=True))
    store_selection(run, Selection(ids, [Group(ids[4], {ids[1]: 1, ids[5]: 1, ids[9]: 1})]))
    address = f"/studies/new/?kind=cleanup&run={run.pk}"
    assert "mine on tulip" in admin_client.get(address).text
    fields = {"name": "Mine", "quota": 9, "recruiting": "open", "consensus": "majority"}
    hidden = {"words": "typed for a whole pool", "recall": 0.8}
    admin_client.post(address, fields | {"run": run.pk, "take": take, "photos": 3} | hidden)
    assert Study.objects.get().options == {"consensus": "majority"}
    assert [item.name for item in Item.objects.all()] == [run.pool()[at].source for at in places]


def test_a_rehearsal_settles_its_own_copy(run):
    study = launch("cleanup", run=run.pk)
    assert len(labels(simulate.simulate(study), "label")) == 20
    assert labels(study, "label") == {}


def test_a_rehearsal_in_the_browser_gives_a_dataset_with_the_runs_boxes(run, admin_client):
    run.layouts.update(x0=0, y0=0, x1=0.5, y1=0.5)
    admin_client.post(f"/studies/{launch('cleanup', run=run.pk).pk}/rehearse/")
    work_off()
    coco = json.loads(download(Study.objects.get(simulated=True), "annotations"))
    assert len(coco["annotations"]) == len(coco["images"]) > 0


def test_imported_votes_have_labels(tmp_path):
    votes = [f"w{w},{item},{int(item == 'a' or w == 2)}" for w in range(3) for item in "ab"]
    (tmp_path / "votes.csv").write_text("\n".join(["worker,item,label", *votes]))
    assert labels(import_votes("Old", tmp_path / "votes.csv"), "label") == {"a": "1", "b": "0"}
