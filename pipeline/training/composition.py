"""Fitting a new version of the composition model to the boxes that people gave this site."""

from typing import TYPE_CHECKING, NotRequired, TypedDict

import numpy as np
from django.db.models import QuerySet
from PIL.Image import Image as Picture

from pipeline.boxes.precedence import main_boxes
from pipeline.cache import Measure, cached, measuring
from pipeline.errors import UserError
from pipeline.jobs import queue
from pipeline.jobs.stages import Claim, Stage, register
from pipeline.models import Box, CompositionVersion, Image, Retraining
from pipeline.models.composition import photo_name
from pipeline.vision.fingerprint import DECODED_SIDE

if TYPE_CHECKING:
    from pipeline.vision.composition.fitting import Example

FEWEST_FITTED, FEWEST_TESTED = 15, 5
MOST_FITTED, MOST_TESTED = 5000, 500
TESTED_SHARE = 0.25


class BoxedImage(TypedDict):
    """An image with an object's box, a sky's box or both, as a `Retraining` stores it."""

    image: int
    name: str  # see `photo_name`
    object: NotRequired[list[float]]
    sky: NotRequired[list[float]]


def launch_retraining() -> Retraining:
    """Freeze today's boxes and start fitting, unless that is under way already."""
    baseline = CompositionVersion.current()
    training, testing = split(boxed_images(), baseline)
    job = Retraining(baseline=baseline, training=training, testing=testing)
    return queue.launch_once(job, Retraining.objects.all(), ("baseline", "training", "testing"))


def usable_boxes() -> QuerySet[Box]:
    return Box.objects.filter(image__fault="")


def boxed_images() -> list[BoxedImage]:
    """In order of hash, which shuffles them alike on every site."""
    boxes, images = main_boxes(usable_boxes()), []
    boxed = Image.objects.filter(pk__in=Box.objects.values("image")).order_by("sha256")
    for pk, sha256 in boxed.values_list("pk", "sha256"):
        image: BoxedImage = {"image": pk, "name": photo_name(sha256)}
        if box := boxes.get((pk, Box.Subject.OBJECT)):
            image["object"] = box
        if sky := boxes.get((pk, Box.Subject.SKY)):
            image["sky"] = sky
        if box or sky:
            images.append(image)
    return images


def split(
    images: list[BoxedImage], baseline: CompositionVersion
) -> tuple[list[BoxedImage], list[BoxedImage]]:
    """Choose photos to fit on, and others to test on that the baseline has not seen either."""
    objects = [image for image in images if "object" in image]
    if len(objects) < FEWEST_FITTED + FEWEST_TESTED:
        raise UserError(
            f"Retraining needs {FEWEST_FITTED + FEWEST_TESTED} photos with a box round the object, "
            f"and has {len(objects)}; draw or import more boxes."
        )
    unseen = [image for image in objects if image["name"] not in baseline.fitted_on]
    if len(unseen) < FEWEST_TESTED:
        raise UserError(
            f"A fair comparison needs {FEWEST_TESTED} boxed photos that the version in use was not "
            f"fitted on, and has {len(unseen)}; draw or import boxes on other photos."
        )
    testing = unseen[: min(MOST_TESTED, int(TESTED_SHARE * len(objects)))]
    tested = {image["image"] for image in testing}
    training = [image for image in objects if image["image"] not in tested][:MOST_FITTED]
    skies_alone = [image for image in images if "object" not in image]
    return training + skies_alone[: len(training)], testing


def squeezed(picture: Picture, image_id: int) -> bytes:
    from pipeline.vision.composition.cues import squeeze

    return squeeze(np.asarray(picture)).tobytes()


PIXELS = Measure("composition pixels 1", squeezed, DECODED_SIDE)


def examples(images: list[BoxedImage]) -> dict[int, "Example"]:
    """Pair boxes with their pixels, leaving out images that were set aside or deleted."""
    from pipeline.vision.composition.cues import SIDE
    from pipeline.vision.composition.fitting import Example

    by_id = {image["image"]: image for image in images}
    found = {}
    for pk, pixels in cached(PIXELS.key, by_id):
        image, rgb = by_id[pk], np.frombuffer(pixels, np.uint8).reshape(SIDE, SIDE, 3)
        found[pk] = Example(image["name"], rgb, box=image.get("object"), sky=image.get("sky"))
    return found


def fit_and_compare(claim: Claim[Retraining]) -> None:
    from pipeline.vision.composition.box_scores import compare
    from pipeline.vision.composition.fitting import fit

    job = claim.job
    training, testing = list(examples(job.training).values()), examples(job.testing)
    if sum(bool(one.box) for one in training) < FEWEST_FITTED or len(testing) < FEWEST_TESTED:
        raise UserError("Too many boxed photos are damaged or deleted; box others and start again.")
    baseline = job.baseline.model
    model = fit(training, baseline.bins, baseline.bars)
    comparison = compare(model, baseline, training, list(testing.values()))
    with claim.finishing():
        job.version = CompositionVersion.of(model.to_bytes(), CompositionVersion.Origin.BOXES)
        job.testing = [image for image in job.testing if image["image"] in testing]
        job.comparison = comparison
        job.save(update_fields=["version", "testing", "comparison"])


def image_ids(job: Retraining) -> list[int]:
    return [image["image"] for image in job.training + job.testing]


STAGES = [
    measuring("Photos", lambda job: PIXELS, image_ids),
    Stage("Fit and compare", fit_and_compare),
]


register(Retraining, lambda job: STAGES)
