import json
from collections import Counter
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
import yaml
from arro3.io import read_parquet
from django.core.management import call_command
from PIL import Image as Pillow
from PIL import ImageOps

from evaluation.kinds.cleanup.decisions import overrule
from evaluation.models import SplitRecord, Study
from evaluation.results.split import Split, read_split
from evaluation.studies import lifecycle
from pipeline.errors import UserError
from pipeline.imports.boxes import import_boxes
from pipeline.models import Image
from pipeline.sources.sample import CATEGORIES, draw_pool
from pipeline.vision.fingerprint import fingerprinted
from tests.evaluation.kinds.support import add_photo, launch, rows, unzipped, work
from tests.support import make_run


def picture(seed):
    noise = np.random.default_rng(seed).integers(256, size=(6, 8, 3), dtype=np.uint8)
    return Pillow.fromarray(noise).resize((160, 120), Pillow.Resampling.BICUBIC)


def add(category, name, drawn):
    drawn.save(file := BytesIO(), "JPEG")
    photo = add_photo(category, name, file.getvalue())
    pixels = fingerprinted(file.getvalue()).picture.tobytes()
    Image.objects.filter(pk=photo.image_id).update(fingerprint=pixels)
    return photo


def cleanup(pools, ticks=lambda name: 1):
    for category, pictures in pools.items():
        photos = [add(category, name, drawn) for name, drawn in pictures.items()]
        make_run(photos[0].category, "mine", photos)
    work(study := launch("cleanup", quota=1), lambda name: int(ticks(name)))
    return study


def pictures(seeds):
    return {f"{seed}.jpg": picture(seed) for seed in seeds}


@pytest.fixture
def export(transactional_db, tmp_path):
    def run(name, *options):
        call_command("study", "export", "Labels", name, *options, "-o", tmp_path / "a.zip")
        with ZipFile(tmp_path / "a.zip") as archive:
            assert len(set(archive.namelist())) == len(archive.namelist())
            return {path: archive.read(path) for path in archive.namelist()}

    return run


def sides(files):
    return {row["source"]: row["split"] for row in rows(files["metadata.csv"])}


def box(*names):
    lines = "".join(f"{name},{label},0.1,0.2,0.5,1\n" for name, label in names)
    import_boxes(BytesIO(f"file,label,x0,y0,x1,y1\n{lines}".encode()), "boxes.csv")


@pytest.mark.parametrize(
    ("text", "shares"),
    [("70/20/10", (70, 20, 10)), ("0.7, .3", (70, 30, 0)), ("90% 0 10%", (90, 0, 10))],
)
def test_shares_are_percentages_or_fractions(text, shares):
    assert read_split(text, "7") == read_split(Split(shares).written, "7") == Split(shares, 7)


@pytest.mark.parametrize(
    "typed", [("80/10",), ("25/25/25/25",), ("0/50/50",), ("110/-10",), ("nan",), ("100", "-1")]
)
def test_other_shares_and_seeds_are_refused(typed):
    with pytest.raises(UserError):
        read_split(*typed)


def test_each_side_has_its_share_of_each_class_and_a_table_that_names_them(export, capsys):
    cleanup({"test": pictures(range(20)), "a/é": pictures(range(20, 30)), "NA": pictures([30])})
    files = export("imagefolder", "--split", "60/30/10")
    held = Counter()
    for side in ("train", "validation", "test"):
        table = read_parquet(BytesIO(files[f"{side}/metadata.parquet"])).read_all()
        names = json.loads(table.schema.metadata_str["huggingface"])["info"]["features"]["label"]
        assert names == {"names": ["NA", "a/é", "test"], "_type": "ClassLabel"}
        held |= Counter((side, number) for number in table["label"].to_pylist())
        assert all(f"{side}/{path}" in files for path in table["file_name"].to_pylist())
    assert held == {
        **{("train", 0): 1, ("train", 1): 6, ("validation", 1): 3, ("test", 1): 1},
        **{("train", 2): 12, ("validation", 2): 6, ("test", 2): 2},
    }
    told = "The test split has no photo of “NA”"
    assert told in capsys.readouterr().err
    assert told in files["README.md"].decode()


def test_the_card_names_the_classes_for_an_unsplit_folder_too(transactional_db):
    study = cleanup({"yes": pictures([0]), "007: 🍮": pictures([1])})
    card = unzipped(study, "imagefolder")["README.md"].decode()
    (config,) = yaml.safe_load(card.split("---\n")[1])["configs"]
    assert config["data_files"] == [{"split": "train", "path": "train/**"}]
    assert config["features"][1]["dtype"] == {"class_label": {"names": ["007: 🍮", "yes"]}}
    assert not study.splits.exists()


def test_copies_and_a_photo_in_two_classes_are_on_one_side_whatever_the_seed(export, capsys):
    mirrored = {f"m{n}.jpg": ImageOps.mirror(picture(n)).resize((80, 60)) for n in range(4)}
    cleanup({"cat": pictures(range(10)), "dog": pictures(range(8, 14)) | mirrored})
    found = []
    for seed in "012":
        files = export("imagefolder", "--split", "40/30/30", "--seed", seed)
        found.append(side := sides(files))
        assert all(side[f"m{n}.jpg"] == side[f"{n}.jpg"] for n in range(4))
        assert all(row["split"] == side[row["source"]] for row in rows(files["metadata.csv"]))
    assert found[0] != found[1] != found[2]
    told = capsys.readouterr().err
    assert "2 photos are in two classes or more: 8.jpg (cat, dog) and 9.jpg (cat, dog)." in told
    assert "4 pairs of near copies are in different classes" in told
    assert "- 9.jpg (cat, dog)" in files["README.md"].decode()


def test_photos_keep_their_sides_as_labels_come_and_go(export):
    study = cleanup({"cat": pictures(range(40))}, lambda name: int(name[:-4]) < 30)
    first = sides(export("imagefolder", "--split"))
    tested = study.items.get(name=next(name for name in first if first[name] == "test"))
    for item in study.items:
        overrule(item, item != tested)
    second = sides(export("imagefolder", "--split"))
    overrule(tested, True)
    third = sides(export("imagefolder", "--split"))
    assert Counter(second.values()) == {"train": 31, "validation": 4, "test": 4}
    assert third == second | first == first | second


def test_a_seed_deals_alike_without_the_record(export):
    study = cleanup({"cat": pictures(range(20))})
    first = sides(export("imagefolder", "--split"))
    study.splits.all().delete()
    assert sides(export("imagefolder", "--split")) == first


def test_coco_and_yolo_have_the_image_folders_sides(export, capsys):
    cleanup({"cat": pictures(range(20)), "no": pictures(range(18, 28))})
    box(*((f"{n}.jpg", "cat") for n in range(1, 20)), *((f"{n}.jpg", "no") for n in range(19, 28)))
    side, coco, yolo = (
        sides(export("imagefolder", "--split")),
        export("coco", "--split"),
        export("yolo"),
    )
    for name in ("train", "validation", "test"):
        document = json.loads(coco[f"annotations/{name}.json"])
        assert {one["source"] for one in document["images"]} == {s for s in side if side[s] == name}
        assert all(f"images/{name}/{one['file_name']}" in coco for one in document["images"])
        assert [one["name"] for one in document["categories"]] == ["cat", "no"]

    # 0 has no box, and 18 has none for its second class.
    assert sides(yolo) == {name: at for name, at in side.items() if name not in ("0.jpg", "18.jpg")}
    assert "Left out for lack of a box: 2 photos." in capsys.readouterr().err
    assert yaml.safe_load(yolo["data.yaml"]) == {
        **{"train": "images/train", "val": "images/val", "test": "images/test"},
        "names": {0: "cat", 1: "no"},
    }
    (path,) = {row["file_name"] for row in rows(yolo["metadata.csv"]) if row["source"] == "19.jpg"}
    assert Pillow.open(BytesIO(yolo[path])).size == (160, 120)
    assert yolo[path.replace("images", "labels").replace("jpg", "txt")].decode().splitlines() == [
        f"{number} 0.300000 0.600000 0.400000 0.800000" for number in (0, 1)
    ]


def test_what_cannot_be_split_or_trained_on_is_refused_before_a_file_is_made(export, tmp_path):
    cleanup({"cat": pictures(range(5))})
    with pytest.raises(UserError, match="has a box, which YOLO needs"):
        export("yolo")
    box(*((f"{n}.jpg", "cat") for n in range(5)))
    with pytest.raises(UserError, match="needs a validation split"):
        export("yolo", "--split", "80/0/20")
    with pytest.raises(UserError, match="all cannot be split; choose imagefolder or coco or yolo"):
        export("all", "--split")
    with pytest.raises(UserError, match="give the split too"):
        export("coco", "--seed", "1")
    assert not (tmp_path / "a.zip").exists()


def test_with_the_networks_weights_a_crop_joins_its_original(real_weights, export, capsys):
    scenes = [Pillow.open(BytesIO(data)).convert("RGB") for _, data in draw_pool(CATEGORIES[0], 3)]
    crops = [one.crop((one.width // 12, 0, one.width, one.height * 11 // 12)) for one in scenes]
    cleanup({"scene": {f"{n}.jpg": one for n, one in enumerate(scenes + crops)}})
    side = sides(export("imagefolder", "--split", "34/33/33"))
    assert all(side[f"{n}.jpg"] == side[f"{n + 3}.jpg"] for n in range(3))
    assert "thumbnails" not in capsys.readouterr().err


def test_a_rehearsals_dataset_says_in_every_row_that_it_is_one(export):
    study = cleanup({"cat": pictures(range(3))})
    Study.objects.filter(pk=study.pk).update(simulated=True)
    files = export("imagefolder")
    assert {row["simulated"] for row in rows(files["train/metadata.csv"])} == {"1"}
    assert "They were simulated, not people" in files["README.md"].decode()
    assert json.loads(export("coco")["annotations.json"])["info"]["simulated"] is True


def test_a_box_study_gives_yolo_and_takes_its_record_when_it_is_deleted(export):
    for name, drawn in pictures(range(4)).items():
        add("kite", name, drawn)
    work(study := launch("boxes", quota=1), lambda name: [0, 0, 0.5, 1])
    files = export("yolo")
    labels = [data for path, data in files.items() if path.startswith("labels/")]
    assert labels == [b"0 0.250000 0.500000 0.500000 1.000000\n"] * 4
    assert Counter(sides(files).values()) == {"train": 2, "validation": 1, "test": 1}
    lifecycle.close_study(study)
    lifecycle.delete_study(study)
    assert not SplitRecord.objects.exists()
