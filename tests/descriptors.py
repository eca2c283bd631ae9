"""Glances made up of known directions."""

import numpy as np

from pipeline.vision.deep.arrays import unit
from pipeline.vision.deep.descriptors import GLANCE, Head, quantise

WIDTH = 384
BIRD, PLANE, ROOM, FLOWER = np.eye(WIDTH)[:4]
NOTHING = np.zeros(WIDTH)


def photos(subject, count, seed=0, salient=True, cut=False):
    """Descriptors whose central patches show the subject, each in its own way, among noise."""
    rng = np.random.default_rng([seed, count])
    descriptors = np.zeros(count, GLANCE.record(WIDTH))
    regions = unit(rng.normal(size=(count, GLANCE.regions, WIDTH)))
    regions[:, 0] += subject
    inside = np.pad(np.ones((5, 5), bool), 1).ravel()
    descriptors["token"], descriptors["regions"] = quantise(regions[:, 0]), quantise(regions)
    descriptors["labels"] = np.where(inside, 0, 1 + np.arange(49) % 5)
    descriptors["maps"][..., Head.OBJECT] = np.where(inside, 40, -40)
    descriptors["maps"][..., Head.SALIENT] = np.where(inside, 40 if salient else 0, -40)
    descriptors["maps"][..., Head.CUT] = 30 if cut else -30
    return descriptors
