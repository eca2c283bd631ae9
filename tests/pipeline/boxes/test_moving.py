import pytest

from pipeline.boxes.moving import carry_boxes
from pipeline.boxes.precedence import not_yet_boxed
from pipeline.categories.naming import edit_category
from tests.boxing import LARGE, MEDIUM, SMALL, box_study, bring, decide, in_dataset
from tests.evaluation.kinds.support import add_photo, marked, work

pytestmark = pytest.mark.django_db


@pytest.fixture
def dog():
    return add_photo("dog", "a.jpg", marked()).category


@pytest.fixture
def wolf():
    return add_photo("wolf", "a.jpg", marked()).category


def images(category):
    return category.photos.values_list("image", flat=True)


def test_only_the_moved_photos_boxes_are_carried(dog, wolf):
    for name in ("dog", "wolf"):
        add_photo(name, "b.jpg", marked(shade=0))
    bring(("a.jpg", "dog", SMALL), ("b.jpg", "dog", LARGE))
    carry_boxes(dog, wolf, images(dog).filter(source="a.jpg"))
    assert (in_dataset("dog"), in_dataset("wolf")) == ([SMALL, LARGE], [SMALL])


def test_a_carried_box_stays_carried_when_its_study_goes_on(dog, wolf):
    study = box_study("dog", SMALL, SMALL, SMALL, quota=4)
    carry_boxes(dog, wolf, images(dog))
    work(study, lambda name: LARGE)
    assert in_dataset("wolf") == [SMALL]


def test_a_move_does_not_replace_the_targets_own_box_but_a_merge_takes_the_latest(dog, wolf):
    bring(("a.jpg", "wolf", MEDIUM))
    bring(("a.jpg", "dog", SMALL))
    carry_boxes(dog, wolf, images(dog))
    assert in_dataset("wolf") == [MEDIUM]
    carry_boxes(dog, wolf)
    assert in_dataset("wolf") == [SMALL]


def test_nothing_to_box_stays_behind_in_a_move_and_holds_in_a_merge(dog, wolf):
    bring(("a.jpg", "dog", SMALL))
    decide(box_study("dog"), [])
    carry_boxes(dog, wolf, images(dog))
    assert not_yet_boxed(wolf, "object").exists()
    carry_boxes(dog, wolf)
    assert (not_yet_boxed(wolf, "object").exists(), in_dataset("wolf")) == (False, [])


def test_a_box_that_came_before_its_category_follows_a_rename(dog):
    bring(("a.jpg", "sofa", SMALL))
    edit_category(add_photo("sofa", "a.jpg", marked()).category, "couch", "", "")
    assert in_dataset("couch") == [SMALL]
