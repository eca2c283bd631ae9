import pytest

from iconic_site.deletion.boxes import count_lost_boxes
from iconic_site.deletion.launch import consequence, launch_deletion
from pipeline.models import Box
from tests.boxing import LARGE, SMALL, box_study, boxes_in, bring, clean_up
from tests.evaluation.kinds.support import add_photo, marked
from tests.support import work_off

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(("what", "lost"), [("category", 2), ("alone", 2), ("shared", 0)])
def test_the_count_is_what_a_deletion_takes(what, lost):
    alone, shared = add_photo("dog", "a.jpg", marked()), add_photo("dog", "b.jpg", marked(shade=0))
    add_photo("sofa", "c.jpg", marked(shade=0))
    bring(("a.jpg", "", SMALL), ("a.jpg", "sky", SMALL), ("b.jpg", "", LARGE))
    doomed = {"category": alone.category, "alone": alone, "shared": shared}[what]
    assert count_lost_boxes(doomed) == lost
    assert ("So do 2 boxes." in consequence(doomed)) == bool(lost)
    work_off(launch_deletion(doomed))
    assert Box.objects.count() == 3 - lost


def test_a_study_keeps_the_boxes_of_a_deleted_category_for_its_dataset():
    dog = add_photo("Dog", "a.jpg", marked()).category
    box_study("Dog", SMALL)
    study = clean_up("Dog")
    assert count_lost_boxes(dog) == 0
    work_off(launch_deletion(dog))
    assert boxes_in(study) == [SMALL]
