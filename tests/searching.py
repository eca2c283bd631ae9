"""Cached vectors whose scores are known, for the tests of searches."""

import numpy as np

from pipeline.methods.deep.model import feature_width
from pipeline.methods.named.looks import LOOK
from pipeline.models import Measurement
from pipeline.search.likeness import glance_key
from pipeline.search.words import embed
from pipeline.vision.deep.descriptors import GLANCE, quantise


def give_glance(photo, *token):
    record = np.zeros(1, GLANCE.record(feature_width()))
    record["token"][0, : len(token)] = token
    record["regions"] = 99
    Measurement.objects.create(image=photo.image, key=glance_key(), value=record.tobytes())


def give_looks(photos, words, cosines):
    """Embeddings at these cosines to the words. Real matches have about 0.1, and others none."""
    vector = embed(words)
    across = np.random.default_rng(0).normal(size=len(vector))
    across -= (across @ vector) * vector
    across /= np.linalg.norm(across)
    for photo, cosine in zip(photos, cosines, strict=True):
        head = quantise(cosine * vector + np.sqrt(1 - cosine**2) * across).astype("i1").tobytes()
        for key in (LOOK.key, LOOK.head_key):
            Measurement.objects.create(image=photo.image, key=key, value=head)
