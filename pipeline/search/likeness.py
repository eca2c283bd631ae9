"""“More like this”, by the class token that `deep`'s glance begins with. It runs no network."""

from dataclasses import replace

import numpy as np

from pipeline.cache import cached
from pipeline.methods.deep.descriptors import cache_key
from pipeline.methods.deep.model import feature_width, model_version
from pipeline.models import Category, Photo
from pipeline.search.scan import Scan, scan
from pipeline.vision.deep.arrays import unit
from pipeline.vision.deep.descriptors import GLANCE


def glance_key() -> str:
    return cache_key(model_version(), GLANCE)


def find_like(photo: Photo, category: Category | None) -> Scan | None:
    """The other photos, scored by cosine. None if this one has no glance yet."""
    key, width = glance_key(), feature_width()
    if not (glance := dict(cached(key, [photo.image_id])).get(photo.image_id)):
        return None
    token = unit(np.frombuffer(glance, np.int8, width))
    found = scan(category, key, width, lambda tokens: unit(tokens) @ token)
    others = found.where(found.images != photo.image_id)
    return others if category else replace(others, preferred=photo.category)
