"""A dataset's boxes in the layout of Ultralytics YOLO: docs.ultralytics.com/datasets/detect."""

from collections.abc import Iterator

from evaluation.datasets.card import as_yaml, card_files
from evaluation.datasets.dataset import Dataset, Files
from evaluation.datasets.files import file_name
from evaluation.datasets.metadata import COLUMNS, csv_file, metadata_row
from evaluation.datasets.samples import Sample, by_image, class_of
from pipeline.errors import UserError
from pipeline.wording import counted

FOLDERS = {"train": "train", "validation": "val", "test": "test"}
NEEDED = ("train", "validation")


def yolo(dataset: Dataset) -> Files:
    study = dataset.results.study
    if not boxed(dataset.samples):
        raise UserError(
            f"No photo of “{study}” has a box, which YOLO needs; "
            "draw some in a box study, or export an ImageFolder."
        )
    sides = {side: kept for side, every in dataset.sides.items() if (kept := boxed(every))}
    if lacking := [side for side in NEEDED if side not in sides]:
        raise UserError(
            f"YOLO needs a {lacking[0]} split, and no photo with a box falls in it; "
            "give it a larger share, or box more photos."
        )
    samples = [one for each in sides.values() for one in each]
    numbers = {name: at for at, name in enumerate(sorted(set(map(class_of, samples))))}

    def path(side: str, sample: Sample) -> str:
        return f"images/{FOLDERS[side]}/{file_name(sample.photo)}"

    # Without a `path`, Ultralytics looks beside this file, wherever it is unpacked.
    folders = {FOLDERS[side]: f"images/{FOLDERS[side]}" for side in sides}
    rows = (
        [*metadata_row(path(side, one), one, study.simulated), side]
        for side, each in sides.items()
        for one in each
    )
    yield from card_files(dataset, "yolo", sides, notices(dataset, samples))
    yield "data.yaml", as_yaml(folders | {"names": dict(enumerate(numbers))}).encode()
    yield "metadata.csv", csv_file([*COLUMNS, "split"], rows)
    for side, each in sides.items():
        for same in by_image(each):
            stem = file_name(same[0].photo).partition(".")[0]
            lines = "".join(line(numbers[class_of(one)], one.box or []) for one in same)
            yield f"labels/{FOLDERS[side]}/{stem}.txt", lines.encode()
            yield path(side, same[0]), dataset.photo_file(same[0])


def boxed(samples: list[Sample]) -> list[Sample]:
    """Photos with a box for each of their labels. YOLO would learn the others as background."""
    return [one for same in by_image(samples) if all(each.box for each in same) for one in same]


def line(number: int, box: list[float]) -> str:
    x0, y0, x1, y1 = box
    return f"{number} {(x0 + x1) / 2:.6f} {(y0 + y1) / 2:.6f} {x1 - x0:.6f} {y1 - y0:.6f}\n"


def notices(dataset: Dataset, kept: list[Sample]) -> Iterator[str]:
    if left_out := len(by_image(dataset.samples)) - len(by_image(kept)):
        yield f"Left out for lack of a box: {counted(left_out, 'photo')}."
    if predicted := sum(one.origin == "predicted" for one in kept):
        yield f"A model predicted {predicted:,} of the {len(kept):,} boxes; nobody checked them."
