import json
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from pipeline.boxes.precedence import main_boxes
from pipeline.errors import UserError
from pipeline.imports.boxes import import_boxes
from pipeline.models import Box, Photo
from tests.evaluation.kinds.support import MARK, add_photo, marked
from tests.support import work_off

pytestmark = pytest.mark.django_db
HEADER = "file,x0,y0,x1,y1\n"


@pytest.fixture(autouse=True)
def photos():
    add_photo("flag", "flag/a.jpg", marked(orientation=6))
    add_photo("flag", "flag/1.jpg", marked(shade=200))
    add_photo("kite", "kite/1.jpg", marked(shade=100))


def bring(text, name="boxes.csv"):
    return import_boxes(BytesIO(text.encode()), name)


def stored():
    names = dict(Photo.objects.values_list("image", "source"))
    boxes = main_boxes(Box.objects.all())
    return {(names[image], subject): tuple(box) for (image, subject), box in boxes.items()}


def coco(*annotations, size=(600, 800)):
    image = {"id": 7, "file_name": "a.jpg", "width": size[0], "height": size[1]}
    return json.dumps(
        {
            "images": [image],
            "categories": [{"id": 1, "name": "Flag"}, {"id": 2, "name": "pole"}],
            "annotations": [{"image_id": 7, "category_id": 1} | one for one in annotations],
        }
    )


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "flag/a.jpg,0.1,0.25,0.6,0.5",
        HEADER + "a.jpg,30,100,180,200",
        HEADER + "C:\\photos\\flag\\A.JPG,10%,25%,60%,50%",
        "file;x0;y0;x1;y1\na.jpg;0,1;0,25;0,6;0,5",
        "filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,600,800,flag,60,200,360,400",
    ],
)
def test_a_table_gives_the_same_box_however_it_is_written(text):
    assert bring(text) == "Imported 1 box. Read 1 row of boxes.csv."
    assert stored() == {("flag/a.jpg", "object"): MARK}


def test_coco_keeps_the_largest_box_of_the_photos_category_that_people_drew():
    whole = {"bbox": [0, 0, 600, 800]}
    others = [whole | {"category_id": 2}, whole | {"iscrowd": 1}, whole | {"origin": "predicted"}]
    said = bring(coco({"bbox": [60, 200, 300, 200]}, {"bbox": [0, 0, 9, 9]}, *others), "b.json")
    assert stored() == {("flag/a.jpg", "object"): MARK}
    assert "1 beside a larger one with the same label" in said
    assert "1 that a model" in said


def test_a_category_tells_namesakes_apart_and_unknown_photos_are_reported():
    said = bring("category,subject," + HEADER + "kite,sky,1.jpg,0,0,1,0.5\nkite,,b.jpg,0,0,1,1")
    assert stored() == {("kite/1.jpg", "sky"): (0, 0, 1, 0.5)}
    assert "1 on unknown photos, such as “b.jpg”" in said


def test_the_exact_spelling_tells_namesakes_apart():
    upper = add_photo("flag", "flag/A.jpg", marked(shade=10))
    bring(HEADER + "flag/A.jpg,0,0,1,1")
    assert Box.objects.get().image == upper.image


def test_a_folder_named_after_the_category_tells_namesakes_apart():
    add_photo("flag", "2.jpg", marked(shade=10))
    kite = add_photo("kite", "2.jpg", marked(shade=60))
    bring(HEADER + "photos/kite/2.jpg,0,0,1,1")
    assert Box.objects.get().image == kite.image


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1.jpg,0,0,1,1", "Line 3 .* several photos"),
        ("kite/1.jpg,0.9,0,1.4,1", "Line 3 .* not inside the photo"),
        ("kite/1.jpg,10,10,90,90", "Line 2 .* the file is in pixels"),
        ("other/flag/a.jpg,0,0,1,1", "Line 3 .* fit the same photo"),
        ("kite/1.jpg,0,,1,1", "Line 3 .* y0 is empty"),
    ],
)
def test_a_faulty_row_is_named_and_nothing_is_stored(row, cause):
    with pytest.raises(UserError, match=cause):
        bring(f"{HEADER}a.jpg,0,0,1,1\n{row}")
    assert not stored()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", "not COCO"),
        (coco(), "no boxes"),
        (coco({"bbox": [1, 2]}), "Annotation 1 .* four numbers"),
        (coco({"bbox": [0, 0, float("nan"), 9]}), "Annotation 1 .* four numbers"),
        (coco({"bbox": [0.1, 0.1, 0.5, 0.5]}), "in fractions, but the file is in pixels"),
        (coco({"bbox": [9, 9, 0, 0]}), "Every box in b.json is empty"),
        (coco({"bbox": [0, 0, 9, 9]}, size=(400, 300)), "upright “a.jpg” is 300 × 400"),
    ],
)
def test_faulty_coco_is_refused_with_its_cause(text, cause):
    with pytest.raises(UserError, match=cause):
        bring(text, "b.json")


def test_the_page_imports_and_the_command_replaces(admin_client, tmp_path):
    file = SimpleUploadedFile("b.csv", f"{HEADER}a.jpg,0,0,1,1".encode())
    admin_client.post("/models/boxes/", {"file": file, "subject": "sky"})
    work_off()
    assert stored() == {("flag/a.jpg", "sky"): (0, 0, 1, 1)}
    (tmp_path / "b.csv").write_text(f"{HEADER}a.jpg,0,0,1,0.5")
    call_command("boxes", str(tmp_path / "b.csv"), subject="sky")
    assert stored() == {("flag/a.jpg", "sky"): (0, 0, 1, 0.5)}


@pytest.mark.parametrize(
    ("written", "source"),
    [
        ("images/3f2a9c1b-p0.jpg", "shapes/p0.jpg"),
        ("..\\media\\upload\\4\\cb0618f6-my_dog_2.jpg", "My dog (2).jpg"),
        ("images/0a1b2c3d__%E6%A1%9C.jpg", "桜.jpg"),
        ("images/0a1b2c3d__12345678-p0.jpg", "p0.jpg"),
        ("images/3f2a9c1b-20240101-p0.jpg", "20240101-p0.jpg"),
        ("images/3f2a9c1b-a.jpg", "3f2a9c1b-a.jpg"),  # rather than flag/a.jpg
    ],
)
def test_label_studios_names_are_found(written, source):
    add_photo("shapes", source, marked(shade=10))
    assert bring(f"{HEADER}{written},0,0,1,1") == "Imported 1 box. Read 1 row of boxes.csv."
    assert list(stored()) == [(source, "object")]


@pytest.mark.parametrize(
    ("written", "cause"),
    [("20240101-a.jpg", "names no photo"), ("3f2a9c1b-1.jpg", "several photos")],
)
def test_a_prefix_is_no_licence_to_guess(written, cause):
    with pytest.raises(UserError, match=cause):
        bring(f"{HEADER}{written},0,0,1,1")


@pytest.mark.parametrize(
    ("bbox", "box", "note"),
    [
        ([-60, -40, 420, 440], (0, 0, 0.6, 0.5), "Clipped 1 box at the photo’s edge."),
        ([360, 400, -300, -200], MARK, "Turned 1 box drawn backwards."),
    ],
)
def test_coco_is_mended_and_its_stray_clicks_are_counted(bbox, box, note):
    said = bring(coco({"bbox": [20, 15, 0, 0]}, {"bbox": bbox}), "b.json")
    assert said == f"Imported 1 box. {note} Left out 1 empty box."
    assert stored() == {("flag/a.jpg", "object"): box}
