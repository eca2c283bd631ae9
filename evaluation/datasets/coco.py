"""A dataset as COCO: one JSON file, or one for each side of a split."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from evaluation.datasets.card import card_files
from evaluation.datasets.dataset import Dataset, Files
from evaluation.datasets.files import file_name
from evaluation.datasets.samples import CREDIT, ItemFile, Sample, by_image, class_of
from pipeline.storage.bulk import batched

T = TypeVar("T")


class Coco:
    """Numbers images, categories and licences across the whole dataset, so its sides agree."""

    def __init__(self, dataset: Dataset) -> None:
        samples, self.dataset = dataset.samples, dataset
        self.images = numbered(dict.fromkeys(one.photo.image for one in samples))
        self.categories = numbered(sorted(set(map(class_of, samples))))
        self.licences = numbered(sorted({licence_of(one.photo) for one in samples}))

    def document(self, samples: list[Sample]) -> Iterator[bytes]:
        study = self.dataset.results.study
        head = {
            "info": {
                "description": f"{study}. {self.dataset.analysis}",
                "simulated": study.simulated,
                "audit": self.dataset.audits,
            },
            "licenses": [
                {"id": id, "name": name, "url": url} for (name, url), id in self.licences.items()
            ],
            "categories": [
                {"id": id, "name": name, "supercategory": name}
                for name, id in self.categories.items()
            ],
        }
        boxed = enumerate((one for one in samples if one.box), 1)
        yield json.dumps(head).removesuffix("}").encode()
        yield from member("images", map(self.image, by_image(samples)))
        yield from member("annotations", ({"id": id, **self.annotation(one)} for id, one in boxed))
        yield b"}"

    def image(self, same: list[Sample]) -> dict[str, Any]:
        photo = same[-1].photo
        return {
            "id": self.images[photo.image],
            "file_name": file_name(photo),
            "width": photo.width,
            "height": photo.height,
            "license": self.licences[licence_of(photo)],
            "category_ids": sorted({self.categories[class_of(one)] for one in same}),
            "labels": [self.label(one) for one in same],
            **{name: getattr(photo, name) for name in CREDIT},
        }

    def label(self, sample: Sample) -> dict[str, Any]:
        return {
            "category_id": self.categories[class_of(sample)],
            "decided_by": sample.decided_by,
            "confidence": sample.confidence,
            "votes": sample.votes,
        }

    def annotation(self, sample: Sample) -> dict[str, Any]:
        size = (sample.photo.width, sample.photo.height) * 2
        x0, y0, x1, y1 = (round(e * n, 2) for e, n in zip(sample.box or (), size, strict=True))
        return {
            "image_id": self.images[sample.photo.image],
            "category_id": self.categories[class_of(sample)],
            "bbox": [x0, y0, round(x1 - x0, 2), round(y1 - y0, 2)],
            "area": round((x1 - x0) * (y1 - y0), 2),
            "segmentation": [[x0, y0, x1, y0, x1, y1, x0, y1]],
            "iscrowd": 0,
            "origin": sample.origin,
            "label_decided_by": sample.decided_by,
        }


def coco(dataset: Dataset) -> Files:
    writer = Coco(dataset)
    yield from card_files(dataset, "coco", dataset.sides)
    for side, samples in dataset.sides.items():
        path = f"annotations/{side}.json" if dataset.split else "annotations.json"
        yield path, writer.document(samples)
    for side, samples in dataset.sides.items():
        folder = f"images/{side}" if dataset.split else "images"
        for one, *_ in by_image(samples):
            yield f"{folder}/{file_name(one.photo)}", dataset.photo_file(one)


def annotations(dataset: Dataset) -> Iterator[bytes]:
    dataset.results.notices.update(dict.fromkeys(dataset.notices()))
    return Coco(dataset).document(dataset.samples)


def member(name: str, records: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    """A further member of a JSON object, whose list is written a part at a time."""
    yield f', "{name}": ['.encode()
    for at, batch in enumerate(batched(records, 2000)):
        yield f"{', ' if at else ''}{json.dumps(batch)[1:-1]}".encode()
    yield b"]"


def numbered(names: Iterable[T]) -> dict[T, int]:
    return {name: number for number, name in enumerate(names, 1)}


def licence_of(photo: ItemFile) -> tuple[str, str]:
    return photo.licence or "Unknown", photo.licence_url
