"""A study's accepted photos as an ImageFolder or as COCO, written while they download."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from django.template.loader import render_to_string

from evaluation.datasets.files import file_name, folder_names, upright_file
from evaluation.datasets.metadata import JSON_LINES, metadata_files
from evaluation.datasets.samples import ItemFile, Sample
from evaluation.results import File, Output, Results
from evaluation.results.description import circumstances
from evaluation.results.outputs import PHOTO_COST, R
from pipeline.errors import UserError
from pipeline.models import Box
from pipeline.sources.entries import CREDIT_COLUMNS
from pipeline.storage import archives
from pipeline.tables.boxes import EDGES

CREDIT = ("source", *CREDIT_COLUMNS)
COLUMNS = (
    *("file_name", "label", "width", "height", "confidence", "decided_by"),
    *EDGES,
    *("box_subject", "box_origin"),
    *CREDIT,
)

T = TypeVar("T")


class Dataset:
    def __init__(self, results: Results, samples: Iterable[Sample], analysis: str) -> None:
        self.results, self.samples, self.analysis = results, list(samples), analysis
        if not self.samples:
            raise UserError(
                f"“{results.study}” has no settled photo to put in a dataset yet; "
                "wait for more raters, or decide some yourself on its Results page."
            )

    def image_folder(self) -> Iterator[bytes]:
        folders = folder_names(category.name for category in self.results.categories)
        paths = [f"{folders[one.photo.category]}/{file_name(one.photo)}" for one in self.samples]
        files = metadata_files(COLUMNS, list(map(metadata_row, paths, self.samples)))
        pairs = zip(paths, self.samples, strict=True)
        photos = {f"train/{path}": self.photo_file(one) for path, one in pairs}
        return self.zipped("imagefolder", files | photos)

    def coco(self) -> Iterator[bytes]:
        photos = {f"images/{file_name(s.photo)}": self.photo_file(s) for s in self.samples}
        return self.zipped("coco", {"annotations.json": self.annotations()} | photos)

    def photo_file(self, sample: Sample) -> Iterator[bytes]:
        """A generator, so that a zip reads each photo only when its turn comes."""
        yield upright_file(sample.photo)
        self.results.on_written(PHOTO_COST)

    def annotations(self) -> Iterator[bytes]:
        photos = {sample.photo.sha256: sample.photo for sample in self.samples}
        images = numbered(photos)
        categories = numbered(sorted({class_of(sample) for sample in self.samples}))
        licences = numbered(sorted(set(map(licence_of, photos.values()))))
        classes: dict[str, set[int]] = {sha256: set() for sha256 in photos}
        for sample in self.samples:
            classes[sample.photo.sha256].add(categories[class_of(sample)])
        coco = {
            "info": {"description": f"{self.results.study}. {self.analysis}"},
            "licenses": [
                {"id": id, "name": name, "url": url} for (name, url), id in licences.items()
            ],
            "categories": [
                {"id": id, "name": name, "supercategory": name} for name, id in categories.items()
            ],
            "images": [
                {
                    "id": images[sha256],
                    "file_name": file_name(photo),
                    "width": photo.width,
                    "height": photo.height,
                    "license": licences[licence_of(photo)],
                    "category_ids": sorted(classes[sha256]),
                    **{name: getattr(photo, name) for name in CREDIT},
                }
                for sha256, photo in photos.items()
            ],
            "annotations": [
                {"id": id, "image_id": images[one.photo.sha256], **annotation(one, categories)}
                for id, one in enumerate((one for one in self.samples if one.box), 1)
            ],
        }
        yield json.dumps(coco).encode()

    def card(self, layout: str, has_json_lines: bool) -> str:
        context = {
            "layout": layout,
            "has_json_lines": has_json_lines,
            "study": self.results.study,
            "count": len(self.samples),
            "history": f"{circumstances(self.results)} {self.analysis}",
            "categories": sorted(Counter(one.photo.category for one in self.samples).items()),
            "licences": Counter(one.photo.licence for one in self.samples).most_common(),
            "origins": dict(Counter(one.origin or "none" for one in self.samples)),
        }
        return render_to_string("evaluation/datasets/card.md", context)

    def zipped(self, layout: str, files: dict[str, Any]) -> Iterator[bytes]:
        card = self.card(layout, JSON_LINES in files).encode()
        return archives.zipped({"README.md": card, **files}.items())


def numbered(names: Iterable[T]) -> dict[T, int]:
    return {name: number for number, name in enumerate(names, 1)}


def licence_of(photo: ItemFile) -> tuple[str, str]:
    return photo.licence or "Unknown", photo.licence_url


def class_of(sample: Sample) -> str:
    return "sky" if sample.subject == Box.Subject.SKY else sample.photo.category


def metadata_row(path: str, sample: Sample) -> list[Any]:
    photo = sample.photo
    cells = {
        "file_name": path,
        "label": photo.category,
        "width": photo.width,
        "height": photo.height,
        "confidence": sample.confidence,
        "decided_by": sample.decided_by,
        **{name: getattr(photo, name) for name in CREDIT},
    }
    if sample.box:
        cells |= zip(EDGES, sample.box, strict=True)
        cells |= {"box_subject": sample.subject, "box_origin": sample.origin}
    return [cells.get(column) for column in COLUMNS]


def annotation(sample: Sample, categories: dict[str, int]) -> dict[str, Any]:
    size = (sample.photo.width, sample.photo.height) * 2
    x0, y0, x1, y1 = (round(e * n, 2) for e, n in zip(sample.box or (), size, strict=True))
    return {
        "category_id": categories[class_of(sample)],
        "bbox": [x0, y0, round(x1 - x0, 2), round(y1 - y0, 2)],
        "area": round((x1 - x0) * (y1 - y0), 2),
        "segmentation": [[x0, y0, x1, y0, x1, y1, x0, y1]],
        "iscrowd": 0,
        "origin": sample.origin,
    }


def downloads(
    samples: Callable[[R], Iterable[Sample]], describe: Callable[[R], str]
) -> list[Output]:
    """The dataset in each of its forms, for a kind of study that has these `samples`."""

    def file(
        name: str, format: str, summary: str, write: Callable[[Dataset], Iterator[bytes]]
    ) -> File[R]:
        def pieces(results: R) -> Iterator[bytes]:
            return write(Dataset(results, samples(results), describe(results)))

        def cost(results: R) -> float:
            return PHOTO_COST * len(results.items) if format == "zip" else 0

        return File(
            name, format, summary, pieces, zipped=lambda results: any(samples(results)), cost=cost
        )

    return [
        file("imagefolder", "zip", "The dataset, a folder a category.", Dataset.image_folder),
        file("coco", "zip", "The dataset as COCO, with its photos.", Dataset.coco),
        file("annotations", "json", "The COCO JSON alone.", Dataset.annotations),
    ]
