"""A lone rater's word is the label, in every kind of study that makes labels."""

from collections import Counter

import pytest

from evaluation.crowd import reviewing
from evaluation.kinds.boxes.consensus import of_study
from tests.evaluation.kinds.support import download, launch, rows, unzipped, work
from tests.support import make_category, make_run

pytestmark = pytest.mark.django_db(transaction=True)
BOX = [0.1, 0.1, 0.6, 0.6]


@pytest.fixture
def run():
    category = make_category("tulip", 10)
    return make_run(category, "mine", category.pool())


def belongs(name):
    return int(int(name[-5]) < 3)


def tally(study, *columns):
    return Counter(tuple(row[one] for one in columns) for row in rows(download(study, "labels")))


def photos_in_dataset(study):
    return sum(path.endswith((".jpg", ".png")) for path in unzipped(study, "imagefolder"))


@pytest.mark.parametrize("settings", [{}, {"quota": 1}, {"consensus": "majority"}])
def test_one_rater_decides_a_clean_up(run, admin_client, settings):
    study = launch("cleanup", run=run.pk, **settings)
    work(study, belongs)
    assert tally(study, "status", "confidence", "votes") == {
        ("accepted", "1.0", "1"): 3,
        ("rejected", "1.0", "1"): 7,
    }
    assert rows(download(study, "accuracy")) == []
    assert photos_in_dataset(study) == 3
    page = admin_client.get(f"/studies/{study.pk}/results/")
    assert page.context["counts"]["doubtful"] == 0
    assert page.text.count("Yes, by one rater") == 3
    assert "Raters’ accuracy" not in page.text


def test_a_crowds_first_rater_keeps_no_photo_from_the_others(run):
    study = launch("cleanup", run=run.pk)
    work(study, belongs)
    second = work(study, belongs)
    assert tally(study, "status", "votes") == {("open", "2"): 10}
    assert len(rows(download(study, "accuracy"))) == 2
    reviewing.review(second, True, "Careless", "admin")
    assert tally(study, "status") == {("accepted",): 3, ("rejected",): 7}


def test_one_raters_labels_in_a_rating_study_and_in_imported_votes(run, imported):
    work(rating := launch("rating", methods=["mine"]), belongs)
    votes = imported(("ann", "tulip", f"{n}.jpg", "mine", int(n < 3)) for n in range(10))
    for study in (rating, votes):
        assert tally(study, "label", "confidence") == {("1", "1.0"): 3, ("0", "1.0"): 7}
        assert rows(download(study, "accuracy")) == []


def test_one_raters_boxes_stand_until_a_second_rater_comes(run):
    def states():
        return Counter(of_study(study).values_list("state", flat=True))

    study = launch("boxes", pages_per_rater=6)
    work(study, lambda name: BOX)
    assert photos_in_dataset(study) == 6
    second = work(study, lambda name: BOX)
    assert states() == {"open": 10}
    reviewing.review(second, True, "Careless", "admin")
    assert states() == {"boxed": 6}
