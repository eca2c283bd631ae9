"""Load our datasets, unchanged and with or without splits, with `datasets` and `pycocotools`.

    PEERS/bin/python -m benchmarks.loaders [DATA] [--iconic .venv/bin/iconic]

The photos are of every format and rotation, under awkward category names. The raters are simulated.
"""

import argparse
import csv
import os
import subprocess
import tempfile
from contextlib import redirect_stdout
from io import StringIO
from itertools import product
from pathlib import Path
from zipfile import ZipFile

import datasets
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

CATEGORIES = [
    "train",
    "test tube",
    "../a/b",
    "猫",
    "=cmd",
    "_hidden",
    "Val 2",
    "test",
    "crème brûlée 🍮",
]
AUTHORS = ['Zoë "Z", Ltd', "@fox"]
# These would not load from CSV as they are, so they get a dataset of their own.
AMBIGUOUS = ["NA", "None", "null", "nan", "true", "1", "007"]
NAMES = {
    "awkward": (CATEGORIES, AUTHORS),
    "ambiguous": (AMBIGUOUS, AMBIGUOUS),
    "one class": (["train"], AUTHORS),
}
BOX = (0.1, 0.2, 0.7, 0.9)
STUDY = "Labels (simulated)"


def write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def export(iconic, data, folder, categories, authors):
    """Make both datasets through the commands, and unpack them into `folder`."""

    def run(*arguments):
        environment = os.environ | {"ICONIC_DATA_DIR": str(folder / "site")}
        subprocess.run([iconic, *arguments], env=environment, check=True, capture_output=True)

    with (data / "formats" / "manifest.csv").open() as file:
        files = [data / row["file"] for row in csv.DictReader(file)]
    files += sorted((data / "layouts").glob("*.jpg"))[:90]
    # Only the last photos have an author, since a loader guesses types from the first rows.
    photos = [
        (categories[at % len(categories)], file, authors[at % len(authors)] * (at > 80))
        for at, file in enumerate(files)
    ]
    run("add", write(folder / "photos.csv", [("category", "file", "author"), *photos]))
    run("run", "--method", "search")
    boxes = [(file, *BOX) for file in files[::2]]
    run("boxes", write(folder / "boxes.csv", [("file", "x0", "y0", "x1", "y1"), *boxes]))
    run("study", "create", "Labels", "--kind", "cleanup")
    run("study", "simulate", "Labels", "--lead", "30")
    for name, options in product(("imagefolder", "coco"), ([], ["--split"])):
        run("study", "export", STUDY, name, *options, "-o", folder / "dataset.zip")
        ZipFile(folder / "dataset.zip").extractall(folder / "".join([name, *options]))


def check_image_folder(folder, categories, authors):
    (table,) = folder.rglob("metadata.csv")
    with table.open(encoding="utf-8") as file:
        expected = list(csv.DictReader(file))
    loaded = datasets.load_dataset("imagefolder", data_dir=folder, cache_dir=folder.parent / "hf")
    assert list(loaded) == ["train"]
    assert set(loaded["train"]["label"]) == set(categories)
    assert {None} < set(loaded["train"]["author"]) <= {None, *authors}
    for column in ("label", "author", "source"):
        assert list(loaded["train"][column]) == [row[column] or None for row in expected]
    right = sum(row["image"].size == (row["width"], row["height"]) for row in loaded["train"])
    return f"datasets {datasets.__version__}", len(expected), right


def check_classes(folder, categories, *call, **options):
    """Loaded by this call, every row has its side, its class and its credit."""
    (table,) = folder.rglob("metadata.csv")
    with table.open(encoding="utf-8") as file:
        expected = list(csv.DictReader(file))
    loaded = datasets.load_dataset(*call, **options, cache_dir=folder.parent / "hf")
    assert set(loaded) == {row.get("split", "train") for row in expected}
    right = 0
    for side, part in loaded.items():
        names = part.features["label"].names
        assert names == sorted(categories)
        own = (row for row in expected if row.get("split", "train") == side)
        for row, written in zip(part, own, strict=True):
            assert names[row["label"]] == written["label"]
            assert all((row[c] or "") == written[c] for c in ("author", "source", "decided_by"))
            right += row["image"].size == (row["width"], row["height"])
    how = "imagefolder" if options else "folder"
    return f"ClassLabel, by {how}, in {len(loaded)} of 3 splits", len(expected), right


def check_coco(file, photos):
    coco = COCO(file)
    found = coco.loadRes([one | {"score": 1} for one in coco.anns.values()])
    judge = COCOeval(coco, found, "bbox")
    judge.evaluate()
    judge.accumulate()
    judge.summarize()
    assert judge.stats[0] > 0.999
    assert all(coco.getCatIds(supNms=[one["name"]]) == [id] for id, one in coco.cats.items())
    for one in coco.anns.values():
        image = coco.imgs[one["image_id"]]
        assert abs(one["bbox"][1] - BOX[1] * image["height"]) < 0.01
        assert coco.annToMask(one).shape == (image["height"], image["width"])
    right = sum(
        Image.open(photos / image["file_name"]).size == (image["width"], image["height"])
        for image in coco.imgs.values()
    )
    return f"pycocotools, {file.name}", len(coco.imgs), right


def check(folder, categories, authors):
    whole, split = folder / "imagefolder", folder / "imagefolder--split"
    yield check_image_folder(whole, categories, authors)
    yield check_classes(whole, categories, str(whole))
    yield check_classes(split, categories, str(split))
    yield check_classes(split, categories, "imagefolder", data_dir=split)
    yield check_coco(folder / "coco/annotations.json", folder / "coco/images")
    for file in sorted(folder.glob("coco--split/annotations/*.json")):
        yield check_coco(file, folder / "coco--split/images" / file.stem)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--iconic", default=".venv/bin/iconic")
    options = parser.parse_args()
    datasets.disable_progress_bars()
    rows = []
    for title, names in NAMES.items():
        with tempfile.TemporaryDirectory() as scratch, redirect_stdout(StringIO()):
            export(options.iconic, options.data.resolve(), folder := Path(scratch), *names)
            rows += [(title, *checked) for checked in check(folder, *names)]
    print("| Names | Loader | Photos exported | Loaded, at the stated size |\n|---|---|---|---|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|")


if __name__ == "__main__":
    main()
