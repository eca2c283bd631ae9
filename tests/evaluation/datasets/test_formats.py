import json
import re
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from evaluation.datasets.files import folder_names
from pipeline.errors import UserError
from pipeline.imports.boxes import import_boxes
from pipeline.models import Box, Category, Layout
from pipeline.storage.photos import delete_files
from tests.evaluation.kinds.support import (
    MARK,
    add_photo,
    download,
    launch,
    marked,
    rows,
    unzipped,
    work,
)
from tests.support import make_run


def red_box(data):
    """Where the mark is for a reader that ignores EXIF, as COCO's left, top, width and height."""
    ys, xs = np.nonzero(np.asarray(Image.open(BytesIO(data)))[..., 1] < 128)
    return [xs.min(), ys.min(), np.ptp(xs) + 1, np.ptp(ys) + 1]


@pytest.fixture
def cleanup(transactional_db):
    """Five photos, all accepted but the last. The run has a box on all but the fourth."""
    credit = {"author": "=Ann", "licence": "CC BY 2.0"}
    photos = [add_photo("a/b", f"{n}.jpg", marked(shade=n * 50), **credit) for n in range(5)]
    run = make_run(photos[0].category, "mine", photos)
    Layout.objects.exclude(photo=photos[3]).update(x0=0, y0=0, x1=0.5, y1=0.5)
    study = launch("cleanup", run=run.pk, quota=1)
    work(study, lambda name: int(name != "4.jpg"))
    return study


def test_photos_match_their_boxes_whatever_their_rotation_or_format(transactional_db):
    files = [
        ("JPEG", 1),
        ("JPEG", 6),
        ("JPEG", 3),
        ("PNG", 8),
        ("WEBP", 6),
        ("TIFF", 6),
        ("GIF", 1),
    ]
    for format, orientation in files:
        add_photo("flag", f"{format}{orientation}", marked(format, orientation))
    work(study := launch("boxes", quota=1), lambda name: list(MARK))
    dataset = unzipped(study, "coco")
    coco = json.loads(dataset["annotations.json"])
    images = {image["id"]: image for image in coco["images"]}
    assert len(coco["annotations"]) == len(files)
    for annotation in coco["annotations"]:
        data = dataset[f"images/{images[annotation['image_id']]['file_name']}"]
        assert annotation["bbox"] == [30, 100, 150, 100]
        assert red_box(data) == pytest.approx(annotation["bbox"], abs=1)
        assert not Image.open(BytesIO(data)).getexif()
    assert marked() in dataset.values()  # a plain JPEG is not encoded again


def test_the_image_folder_has_accepted_photos_their_credit_and_each_boxs_origin(cleanup):
    import_boxes(BytesIO(b"file,x0,y0,x1,y1\n0.jpg,0,0,1,1"), "boxes.csv")
    drawing = launch("boxes", "Boxes", quota=1, accepted_in=cleanup.name)
    work(drawing, lambda name: list(MARK) if name == "1.jpg" else [])
    assert [row["image"] for row in sorted(rows(download(drawing, "boxes")), key=str)] == [
        f"{n}.jpg" for n in (1, 2, 3)
    ]
    dataset = unzipped(cleanup, "imagefolder")
    table = rows(dataset.pop("train/metadata.csv"))
    assert [(row["source"], row["box_origin"], row["x1"]) for row in table] == [
        ("0.jpg", "imported", "1.0"),
        ("1.jpg", "drawn", "0.6"),
        ("2.jpg", "", ""),  # raters saw nothing to box
        ("3.jpg", "", ""),
    ]
    assert {(r["label"], r["author"], r["licence"]) for r in table} == {
        ("a/b", "=Ann", "CC BY 2.0")
    }
    assert "- CC BY 2.0: 4" in dataset.pop("README.md").decode()
    assert set(dataset) == {f"train/{row['file_name']}" for row in table}
    assert all(path.startswith("train/a_b/") for path in dataset)


def test_a_box_drawn_for_another_category_is_not_passed_off_as_this_ones(cleanup):
    other = add_photo("kite", "k.jpg", marked(shade=0)).category
    work(launch("boxes", "Boxes", quota=1, categories=[other]), lambda name: list(MARK))
    coco = json.loads(download(cleanup, "annotations"))
    assert Box.objects.exists()
    assert [one["origin"] for one in coco["annotations"]] == ["predicted"] * 3


def test_our_own_exports_import_again_without_their_predicted_boxes(cleanup):
    import_boxes(BytesIO(b"file,x0,y0,x1,y1\n0.jpg,0.1,0.25,0.6,0.5"), "boxes.csv")
    table = unzipped(cleanup, "imagefolder")["train/metadata.csv"]
    for name, data in {"m.csv": table, "a.json": download(cleanup, "annotations")}.items():
        Box.objects.all().delete()
        import_boxes(BytesIO(data), name)
        assert Box.objects.get().box == MARK


def test_a_dataset_of_nothing_is_refused(db):
    add_photo("flag", "a.jpg", marked())
    with pytest.raises(UserError, match="no settled photo"):
        download(launch("boxes"), "coco")


def test_folders_keep_ordinary_names_and_avoid_reserved_ones():
    names = ["hot dog", "猫", "Hot Dog", "../..", "nul", "test tube", "train", "contest"]
    folders = ["hot dog", "猫", "Hot Dog_2", "category", "nul_", "Test tube", "Train", "contest"]
    assert list(folder_names(names).values()) == folders


@given(st.lists(st.text(max_size=200) | st.text("aA./\\ _", max_size=4), unique=True))
def test_any_categories_get_safe_and_distinct_folders(names):
    folders = folder_names(names).values()
    assert len({folder.casefold() for folder in folders}) == len(names)
    for folder in folders:
        assert re.fullmatch(r"[^./\\\x00_ ][^./\\\x00]*", folder)
        assert len(folder.encode()) < 256


def test_a_renamed_category_keeps_its_accepted_photos_and_their_boxes(cleanup):
    Category.objects.update(name="renamed")
    drawing = launch("boxes", "Boxes", quota=1, accepted_in=cleanup.name)
    assert sorted(item.name for item in drawing.items) == ["0.jpg", "1.jpg", "2.jpg", "3.jpg"]
    work(drawing, lambda name: list(MARK))
    table = rows(unzipped(cleanup, "imagefolder")["train/metadata.csv"])
    assert {(row["label"], row["box_origin"]) for row in table} == {
        (cleanup.categories.get().name, "drawn")
    }


def test_a_lost_photo_costs_the_zip_of_everything_only_its_dataset(cleanup):
    whole = unzipped(cleanup, "all")
    assert ZipFile(BytesIO(whole["imagefolder.zip"])).testzip() is None
    delete_files(cleanup.items.get(name="2.jpg").image.sha256)
    rest = unzipped(cleanup, "all")
    assert "“2.jpg” cannot be put in the dataset" in rest["imagefolder-left-out.txt"].decode()
    assert ("imagefolder.zip" in rest, rest["votes.csv"]) == (False, whole["votes.csv"])
