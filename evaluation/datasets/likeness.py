"""Which of a dataset's images are near copies, from their fingerprints and glances."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from django.db import transaction
from numpy.typing import NDArray

from pipeline.cache import cached, measure_images, missing, store_values
from pipeline.methods import weights
from pipeline.methods.deep.descriptors import glance_of
from pipeline.methods.deep.model import feature_width, model_version
from pipeline.models import Image
from pipeline.storage.bulk import IDS_A_QUERY, batched
from pipeline.vision.fingerprint import SIDE
from pipeline.vision.networks.sources import DINOV2_SMALL

if TYPE_CHECKING:
    from pipeline.vision.copy_groups import Links

Ids = NDArray[np.int64]

GLANCES_AT_ONCE = 100


def near_copies(images: Ids, on_progress: Callable[[], None]) -> tuple["Links", int]:
    """Links between rows of these sorted ids, and how many of the images have no glance."""
    from pipeline.vision.copy_groups import find_links

    contents = contents_of(images, on_progress)
    return find_links(fingerprints_of(images), contents), int((~contents.any(axis=1)).sum())


def fingerprints_of(images: Ids) -> NDArray[np.uint8]:
    found = np.zeros((len(images), SIDE * SIDE * 3), np.uint8)
    for batch in batched(images.tolist(), IDS_A_QUERY):
        for pk, pixels in Image.objects.filter(pk__in=batch).values_list("pk", "fingerprint"):
            if pixels:
                found[images.searchsorted(pk)] = np.frombuffer(pixels, np.uint8)
    return found


def contents_of(images: Ids, on_progress: Callable[[], None]) -> NDArray[np.int8]:
    """Each glance's class token. Missing glances are taken now, if that needs no download."""
    glance, width = glance_of(model_version()), feature_width()
    if weights.find(DINOV2_SMALL):
        for batch in batched(missing(glance.key, images), GLANCES_AT_ONCE):
            values = dict(measure_images(glance, batch))
            with transaction.atomic():
                store_values(glance, values)
            on_progress()
    found = np.zeros((len(images), width), np.int8)
    for pk, value in cached(glance.key, images):
        found[images.searchsorted(pk)] = np.frombuffer(value, np.int8, width)
    return found
