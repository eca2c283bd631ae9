import json
from io import BytesIO
from zipfile import ZipFile

import pytest

from evaluation.crowd import assignments, reviewing
from evaluation.crowd.erasure import erase_rater
from evaluation.exports.catalog import export
from evaluation.models import BoxConsensus, Item, Study
from evaluation.studies import lifecycle
from pipeline.boxes.precedence import counting
from pipeline.errors import UserError
from pipeline.models import Box
from tests.evaluation.kinds.support import (
    add_photo,
    download,
    launch,
    marked,
    newcomer,
    rows,
    unzipped,
    work,
)
from tests.evaluation.support import results_of

pytestmark = pytest.mark.django_db(transaction=True)
LEFT, NEAR_LEFT, RIGHT = [0.1, 0.1, 0.4, 0.9], [0.1, 0.2, 0.5, 0.9], [0.6, 0.1, 0.9, 0.9]


@pytest.fixture(autouse=True)
def photo():
    return add_photo("flag", "a.jpg", marked())


def draw(study, *boxes):
    return [work(study, lambda name, box=box: box) for box in boxes]


def stored():
    boxes = counting(Box.objects.all())
    return [(topic.subject, box.origin, box.corners) for topic, box in boxes.items()]


def status(study, **options):
    return rows(download(study, "boxes", **options))[0]["status"]


def test_the_agreed_box_reaches_retraining_once_three_have_answered():
    study = launch("boxes")
    draw(study, LEFT, NEAR_LEFT)
    assert (status(study), stored()) == ("open", [])
    draw(study, RIGHT)
    assert stored() == [("object", "drawn", [0.1, 0.15, 0.45, 0.9])]
    assert [row["accuracy"] for row in rows(download(study, "accuracy"))] == ["1.0", "1.0", "0.0"]


def test_sky_has_its_own_words_and_boxes(client):
    study = launch("boxes", subject="sky", quota=1)
    address = assignments.resume(newcomer(study)).get_absolute_url()
    assert "There is no sky" in client.get(address).text
    client.post(address, {"box": "0,0,1,0.3"})
    assert stored() == [("sky", "drawn", [0, 0, 1, 0.3])]


@pytest.mark.parametrize("box", ["", "1,2", "0.5,0,0.4,1", "0,0,1.2,1", "nan,0,1,1", "0,0,.001,1"])
def test_a_box_that_is_none_is_refused(client, box):
    study = launch("boxes")
    address = assignments.resume(newcomer(study)).get_absolute_url()
    assert client.post(address, {"box": box}).status_code == 400
    assert not study.answers()


def test_a_photo_that_did_not_load_gets_another_rater():
    draw(study := launch("boxes"), None, LEFT, LEFT, LEFT)
    assert status(study) == "boxed"


def test_excluding_restoring_and_erasing_a_rater_change_the_box():
    study = launch("boxes")
    first, *_ = draw(study, LEFT, LEFT, RIGHT)
    reviewing.review(first, True, "Lazy", "me")
    assert (stored(), status(study), status(study, everyone=True)) == ([], "open", "boxed")
    (last,) = draw(study, RIGHT)
    assert stored() == [("object", "drawn", RIGHT)]
    reviewing.review(first, False, "Not lazy", "me")
    assert (stored(), status(study)) == ([], "disputed")
    erase_rater(last, "me")
    assert stored() == [("object", "drawn", LEFT)]


def test_an_admin_decides_a_disputed_box_and_later_changes_leave_it(admin_client):
    study = launch("boxes")
    first, *_ = draw(study, LEFT, RIGHT, [])
    address = f"/studies/{study.pk}/results/boxes/{Item.objects.get().pk}/"
    assert address in admin_client.get(f"/studies/{study.pk}/results/?show=disputed").text
    assert admin_client.get(address).text.count("Use this box") == 2
    admin_client.post(f"{address}decide/", {"box": "0.2,0.2,0.8,0.8"})
    reviewing.review(first, True, "Lazy", "me")
    assert stored() == [("object", "decided", [0.2, 0.2, 0.8, 0.8])]
    admin_client.post(f"{address}decide/", {"undo": ""})
    assert (stored(), status(study)) == ([], "open")


def test_a_box_that_is_taken_back_gives_way_to_an_earlier_studys():
    draw(launch("boxes", quota=1), LEFT)
    (rater,) = draw(launch("boxes", "Again", quota=1, again=True), RIGHT)
    assert stored() == [("object", "drawn", RIGHT)]
    erase_rater(rater, "me")
    assert stored() == [("object", "drawn", LEFT)]


@pytest.mark.parametrize("answer", [LEFT, []])
def test_a_new_study_leaves_out_photos_that_are_done(answer):
    draw(launch("boxes", quota=1), answer)
    with pytest.raises(UserError, match="no photo to draw on"):
        launch("boxes", "Again")


@pytest.mark.parametrize(
    ("answers", "state", "boxes"),
    [
        ([LEFT, NEAR_LEFT], "boxed", [("object", "drawn", [0.1, 0.15, 0.45, 0.9])]),
        ([LEFT], "boxed", [("object", "lone", LEFT)]),
        ([[], []], "empty", [("object", "drawn", [])]),
        ([LEFT, RIGHT], "disputed", []),
        ([], "open", []),
    ],
)
def test_closing_settles_what_raters_agree_on_until_the_study_opens_again(answers, state, boxes):
    draw(study := launch("boxes"), *answers)
    lifecycle.close_study(study)
    assert (status(study), status(study, everyone=True), stored()) == (state, state, boxes)
    lifecycle.open_study(study)
    assert (status(study), stored()) == ((state, boxes) if len(answers) == 1 else ("open", []))


def test_an_answer_that_was_on_its_way_at_closing_is_settled_too():
    page = assignments.resume(newcomer(study := launch("boxes")))
    lifecycle.close_study(Study.objects.get(), wait=True)
    assignments.submit(page, [LEFT])
    assert status(study) == "boxed"


def test_the_zip_of_everything_holds_the_dataset_once_there_is_one():
    draw(study := launch("boxes"), LEFT, LEFT)
    assert not {"coco.zip", "annotations.json"} & set(unzipped(study, "all"))
    lifecycle.close_study(study)
    files = unzipped(study, "all")
    assert json.loads(files["annotations.json"])["annotations"][0]["bbox"] == [30, 40, 90, 320]
    for name in ("coco.zip", "imagefolder.zip"):
        archive = ZipFile(BytesIO(files[name]))
        assert marked() in map(archive.read, archive.namelist())


@pytest.mark.parametrize("by_page", [False, True])
def test_a_lone_raters_boxes_that_were_stored_as_open_are_settled(by_page, admin_client):
    draw(study := launch("boxes"), LEFT)
    Box.objects.all().delete()
    BoxConsensus.objects.update(state="open")
    if by_page:
        assert "imagefolder.zip" in admin_client.get(f"/studies/{study.pk}/results/").text
    else:
        assert b"".join(export(results_of(study), "imagefolder").begin())
    assert (status(study), stored()) == ("boxed", [("object", "lone", LEFT)])
