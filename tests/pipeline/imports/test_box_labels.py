import json
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from pipeline.errors import UserError
from pipeline.imports.boxes import import_boxes
from pipeline.models import Category
from tests.boxing import LARGE, MEDIUM, SMALL, bring, in_dataset, in_retraining
from tests.evaluation.kinds.support import add_photo, marked
from tests.support import work_off

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def photos():
    """One picture in two categories, and another in one."""
    add_photo("dog", "dog/a.jpg", marked())
    add_photo("horse", "horse/a.jpg", marked())
    add_photo("cat", "b.jpg", marked(shade=0))


def test_each_dataset_gets_the_largest_box_of_its_own_class_from_coco():
    boxes = [
        (1, [30, 40, 60, 80]),
        (1, [0, 0, 9, 9]),
        (2, [150, 200, 120, 160]),
        (3, [0, 0, 300, 400]),
    ]
    coco = {
        "images": [{"id": 1, "file_name": "a.jpg"}],
        "categories": [
            {"id": id, "name": name} for id, name in enumerate(["Dog", "HORSE ", "person"], 1)
        ],
        "annotations": [{"image_id": 1, "category_id": id, "bbox": bbox} for id, bbox in boxes],
    }
    said = import_boxes(BytesIO(json.dumps(coco).encode()), "coco.json")
    assert said.startswith("Imported 3 boxes. Left out 1 beside a larger one with the same label.")
    assert "No dataset will use 1 box labelled “person”" in said
    assert (in_dataset("dog"), in_dataset("horse"), in_retraining()) == (
        [SMALL],
        [MEDIUM],
        [MEDIUM],
    )


@pytest.mark.parametrize("label", ["horse", "zebra"])
def test_another_things_box_is_not_the_categorys_even_if_it_is_the_only_one(label):
    bring(("b.jpg", label, LARGE))
    assert (in_dataset("cat"), in_retraining()) == ([], [LARGE])


@pytest.mark.parametrize("label", ["", "Object"])
def test_without_a_label_a_box_is_of_the_photo_that_it_names(label):
    assert (
        bring(("dog/a.jpg", label, SMALL), ("b.jpg", label, LARGE))
        == "Imported 2 boxes. Read 2 rows of boxes.csv."
    )
    assert [in_dataset(name) for name in ("dog", "horse", "cat")] == [[SMALL], [], [LARGE]]


def test_a_category_column_labels_a_box_unless_it_has_a_label():
    table = b"file,category,label,x0,y0,x1,y1\na.jpg,Dog,,.1,.1,.3,.3\na.jpg,dog,horse,.5,.5,.9,.9"
    import_boxes(BytesIO(table), "boxes.csv")
    assert (in_dataset("dog"), in_dataset("horse")) == ([SMALL], [MEDIUM])


def test_a_box_that_could_be_of_either_category_serves_only_retraining():
    assert "No dataset will use 1 without a label" in bring(("a.jpg", "", SMALL))
    assert (in_dataset("dog"), in_dataset("horse"), in_retraining()) == ([], [], [SMALL])


def test_the_sky_is_no_categorys_object():
    assert bring(("a.jpg", "Sky", SMALL)) == "Imported 1 box. Read 1 row of boxes.csv."
    bring(("b.jpg", "cat", SMALL), subject="sky")
    assert (in_dataset("cat"), in_retraining(), in_retraining("sky")) == ([], [], [SMALL] * 2)


def test_a_box_follows_a_rename_and_waits_for_a_category_that_comes_later():
    bring(("b.jpg", "cat", SMALL), ("b.jpg", "sofa", LARGE))
    Category.objects.filter(name="cat").update(name="kitten")
    add_photo("Sofa", "c.jpg", marked(shade=0))
    assert (in_dataset("kitten"), in_dataset("Sofa")) == ([SMALL], [LARGE])


def test_the_command_and_the_form_match_a_files_labels_to_categories(tmp_path, admin_client):
    table = "file,label,x0,y0,x1,y1\na.jpg,Hund,.1,.1,.3,.3\nb.jpg,0,.5,.5,.9,.9"
    (tmp_path / "b.csv").write_text(table)
    call_command("boxes", str(tmp_path / "b.csv"))
    call_command("boxes", str(tmp_path / "b.csv"), "--label", "hund = Dog")
    assert (in_dataset("dog"), in_dataset("cat")) == ([SMALL], [])

    def send(labels):
        file = SimpleUploadedFile("b.csv", table.encode())
        return admin_client.post(
            "/models/boxes/", {"file": file, "subject": "object", "labels": labels}
        )

    assert "There is no category “dgo”" in send("Hund=dgo").text
    send("Hund=dog\r\n\r\n0=")
    work_off()
    assert in_dataset("cat") == [MEDIUM]


def test_a_meaning_without_a_category_is_refused():
    with pytest.raises(UserError, match="write it as LABEL=CATEGORY"):
        bring(("b.jpg", "", SMALL), labels="cat")
