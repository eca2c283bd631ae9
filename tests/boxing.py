"""Giving photos boxes in each of the ways that users do, and seeing where they end up."""

import json
from io import BytesIO
from itertools import count

from evaluation.kinds.boxes import consensus
from evaluation.studies import lifecycle
from pipeline.imports.boxes import import_boxes
from pipeline.models import Category
from pipeline.training.composition import boxed_images
from tests.evaluation.kinds.support import download, launch, work
from tests.support import make_run

SMALL, MEDIUM, LARGE = [0.1, 0.1, 0.3, 0.3], [0.5, 0.5, 0.9, 0.9], [0.2, 0.1, 0.9, 0.9]
numbers = count(1)


def bring(*rows, name="boxes.csv", **options):
    """Import rows of a file's name, a label and a box."""
    lines = [",".join(map(str, [file, label, *box])) for file, label, box in rows]
    table = "\n".join(["file,label,x0,y0,x1,y1", *lines])
    return import_boxes(BytesIO(table.encode()), name, **options)


def box_study(category, *answers, **options):
    """A study in which each of these answers is one rater's, on every photo."""
    options = {"quota": len(answers) or 3, "again": True} | options
    categories = [Category.objects.get(name=category)]
    study = launch("boxes", f"Boxes {next(numbers)}", categories=categories, **options)
    for box in answers:
        work(study, lambda name, box=box: box)
    return study


def decide(study, box):
    consensus.rule(study.items.get(), box)


def delete(study):
    lifecycle.close_study(study)
    lifecycle.delete_study(study)


def clean_up(category):
    """A clean-up that has accepted every photo of a category."""
    category = Category.objects.get(name=category)
    run = make_run(category, "mine", list(category.pool()))
    work(study := launch("cleanup", f"Clean-up {next(numbers)}", run=run.pk, quota=1), lambda _: 1)
    return study


def boxes_in(study):
    """The boxes of its dataset, whose photos are 300 × 400."""
    found = json.loads(download(study, "annotations"))["annotations"]
    return [
        [round(edge, 4) for edge in (x / 300, y / 400, (x + width) / 300, (y + height) / 400)]
        for x, y, width, height in (one["bbox"] for one in found)
    ]


def in_dataset(category):
    return boxes_in(clean_up(category))


def in_retraining(subject="object"):
    return [image[subject] for image in boxed_images() if subject in image]
