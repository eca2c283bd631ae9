"""What a pool is about: whatever its photos share that everyday photos lack.

Features are whitened against everyday photos, so the mean of a pool is its linear discriminant
against them, and off-topic photos cancel out of it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from pipeline.vision.deep.arrays import Array, unit
from pipeline.vision.deep.descriptors import Descriptors, Head, head_maps, region_weights

SPLITS = 2  # so up to four senses
FEWEST_PHOTOS = 12  # of a sense
SMALLEST_SHARE = 0.2  # of a sense, against the one that it splits from
RIVAL_SHARE, AMPLE_SHARE = 0.6, 0.135  # of a second sense: against the first, or of the pool
LEAST_SIMILARITY = 0.06  # between photos of one sense
MOST_OVERLAP = 0.27  # between two senses
LEAST_MARGIN, MOST_ALIKE = 0.15, 0.65  # see `fit_sense`
LEAST_SALIENCE = 0.72  # of a sense's photos; rooms and streets have less than things


class Sense(NamedTuple):
    """One meaning of a category's name."""

    detector: Array  # times a region: about 0 for everyday things, and 1 for a clear example
    contrast: Array  # times a photo's subject: higher for this sense than for the rest of the pool
    threshold: float  # of that product, for a photo to be on topic
    share: float  # of the pool, roughly


class PhotoVectors(NamedTuple):
    """Descriptors, unpacked."""

    embeddings: Array  # (N, 2 * width) unit vectors: the photo, then its salient object
    regions: Array  # (N, regions, width) unit vectors
    objectness: Array  # (N, regions)
    salience: Array  # (N,) how surely anything stands out

    @classmethod
    def of(cls, descriptors: Descriptors) -> "PhotoVectors":
        regions, chances = unit(descriptors["regions"]), expit(head_maps(descriptors))
        sizes = region_weights(descriptors, np.ones(descriptors["labels"].shape, np.float32))
        objectness = region_weights(descriptors, chances[..., Head.OBJECT]) / np.maximum(sizes, 1)
        salience = chances[..., Head.SALIENT]
        objects = unit(np.einsum("nr,nrd->nd", region_weights(descriptors, salience**2), regions))
        embeddings = unit(np.hstack([unit(descriptors["token"]), objects]))
        return cls(embeddings, regions, objectness, salience.max(axis=1))

    def presence(self, detector: Array) -> Array:
        """How well each photo's best region matches."""
        return (self.regions @ detector).max(axis=1)

    def attention(self, detector: Array) -> Array:
        """Weights on each photo's regions, most of it on the object that matches best."""
        return softmax(8 * (self.regions @ detector) + np.log(self.objectness + 1e-6), axis=1)

    def subjects(self, detector: Array) -> Array:
        """The features of that object in each photo."""
        return unit(np.einsum("nr,nrd->nd", self.attention(detector), self.regions))

    def margins(self, senses: Sequence[Sense]) -> Array:
        """(senses, N): above 0 where a photo is on that topic."""
        return np.stack([self.subjects(s.detector) @ s.contrast - s.threshold for s in senses])


def find_senses(pool: PhotoVectors) -> list[Sense]:
    """Return the pool's senses, commonest first.

    Off-topic photos come in groups too, so a subject that is much rarer than the first is none.
    """
    agreement = pool.embeddings @ pool.embeddings.mean(axis=0)
    members = np.clip(agreement / max(np.quantile(agreement, 0.9), 1e-6), 1e-6, 1)
    subjects = find_subjects(pool, members)
    least = min(RIVAL_SHARE * subjects[0].share, AMPLE_SHARE)
    return [subject for subject in subjects if subject.share >= least]


def find_subjects(pool: PhotoVectors, members: Array) -> list[Sense]:
    """The unrelated subjects of the photos that `members` weights, commonest first."""
    return sorted(divide(pool, members, SPLITS), key=lambda sense: -sense.share)


def divide(pool: PhotoVectors, members: Array, splits: int) -> list[Sense]:
    """Describe photos, weighted by `members`, as one sense, or as more if they fall apart."""
    if splits and members.sum() >= FEWEST_PHOTOS:
        larger, smaller = sorted(halve(pool.embeddings, members), key=lambda half: -half.sum())
        if shows_things(pool, larger) and are_distinct(pool, larger, smaller):
            # A smaller half of rooms or streets is only where the thing tends to be.
            kept = [larger, smaller] if shows_things(pool, smaller) else [larger]
            return [sense for half in kept for sense in divide(pool, half, splits - 1)]
    return [fit_sense(pool, members)]


def fit_sense(pool: PhotoVectors, members: Array) -> Sense:
    """Set the likeliest members against the rest of the pool, which may be their near relatives."""
    detector = find_detector(pool, members)
    members = members * pool.presence(detector).clip(1e-3, 1) ** 2
    count = int(np.clip(members.sum(), 1, max(len(members) // 2, 1)))
    order = np.argsort(-(pool.embeddings @ (members @ pool.embeddings)), kind="stable")
    subjects = pool.subjects(detector)[order]
    core = subjects[:count].mean(axis=0)
    rest = subjects[count:].sum(axis=0) / max(len(order) - count, 1)
    contrast = (core - rest) / (np.sum((core - rest) ** 2) + 1e-6)
    # The core lies 1 above the rest. The more alike they are, the nearer it a photo must be.
    alike = np.clip(rest @ core / (core @ core + 1e-6), 0, MOST_ALIKE)
    threshold = rest @ contrast + LEAST_MARGIN + (1 - LEAST_MARGIN) * alike
    return Sense(detector, contrast, float(threshold), float(members.mean()))


def find_detector(pool: PhotoVectors, members: Array) -> Array:
    """Find the region that recurs in these photos: the chair, not the room around it.

    Each photo votes once, for its best match so far, however small (multiple-instance learning).
    """
    votes = pool.objectness
    for _ in range(5):
        detector = unit(np.tensordot(np.sqrt(members)[:, None] * votes, pool.regions, 2))
        detector /= clear_level(pool.presence(detector), members)
        votes = pool.attention(detector)
    return detector


def clear_level(values: Array, members: Array) -> float:
    """The value of a clear example: the members' median."""
    return max(float(np.quantile(values, 0.5, weights=members, method="inverted_cdf")), 1e-3)


def halve(embeddings: Array, members: Array) -> Array:
    """Two-means from a cut across the widest direction. Returns (2, N) memberships."""
    # Middling members count in full, or a varied sense would hide behind a uniform one.
    members = (members / max(float(np.median(members)), 0.2)).clip(max=1)
    centred = embeddings - np.average(embeddings, axis=0, weights=members)
    along = centred @ centred[members.argmax()]
    for _ in range(20):
        along = centred @ unit((members * along) @ centred)
    halves = members * np.stack([along > 0, along <= 0])
    for _ in range(8):
        similarity = unit(halves @ embeddings) @ embeddings.T
        usual = (similarity * halves).sum(axis=1) / (halves.sum(axis=1) + 1e-6)
        nearer = similarity.argmax(axis=0) == np.arange(2)[:, None]
        halves = nearer * (similarity / (usual[:, None] + 1e-6)).clip(0, 1) ** 2 * (members > 0)
    return halves


def are_distinct(pool: PhotoVectors, larger: Array, smaller: Array) -> bool:
    """Whether both halves are sizeable and coherent, and neither's object is seen in the other.

    That tells a second subject from chance, and from another view of the first.
    """
    if smaller.sum() < max(FEWEST_PHOTOS, SMALLEST_SHARE * larger.sum()):
        return False
    coherence = min(mutual_similarity(pool.embeddings, half) for half in (larger, smaller))
    if coherence < LEAST_SIMILARITY:
        return False
    overlaps = [
        np.average(pool.presence(find_detector(pool, half)), weights=other)
        for half, other in ((larger, smaller), (smaller, larger))
    ]
    return bool(np.mean(overlaps) < MOST_OVERLAP)


def shows_things(pool: PhotoVectors, members: Array) -> bool:
    return bool(members @ pool.salience >= LEAST_SALIENCE * members.sum())


def mutual_similarity(embeddings: Array, members: Array) -> float:
    """The weighted mean cosine between two different members."""
    total, own = members @ embeddings, members @ members
    return float((total @ total - own) / (members.sum() ** 2 - own))
