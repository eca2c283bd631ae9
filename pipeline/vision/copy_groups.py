"""Groups of near copies among many photos: resized, cropped, mirrored or retouched ones.

Photos are compared by their fingerprints' layout and by the content of their glances.
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from pipeline.vision.deep.arrays import unit
from pipeline.vision.fingerprint import contrasts_of

Rows = NDArray[np.intp]
Vectors = NDArray[np.float32]

# Likeness runs up to 1. Different photos of one subject now and then reach the first.
NEAR, SURE = 0.8, 0.93
CONTENT_WEIGHT = 0.7
SAME_LAYOUT = 0.99  # the cosine that is NEAR whatever the content
# Past EVERY_PAIR photos, each is compared only with those in its leaf of some random trees.
EVERY_PAIR, LEAF, TREES = 8192, 1024, 8
BATCH = 4096


class Links(NamedTuple):
    """Pairs of near copies, the most alike first. They span each group without a cycle."""

    first: Rows
    second: Rows
    likeness: Vectors


def find_links(fingerprints: NDArray[np.uint8], contents: NDArray[np.int8]) -> Links:
    """From (N, 192) fingerprints and (N, width) embeddings, with zeros for unknown ones."""
    size = len(fingerprints)
    forest = sparse.coo_array((size, size), dtype=np.float32)
    for leaves in _rounds(fingerprints, contents):
        found = [(forest.row, forest.col, forest.data)]
        for rows in map(np.sort, leaves):
            tree = _nearest_pairs(fingerprints[rows], contents[rows])
            found.append((rows[tree.row], rows[tree.col], tree.data))
        first, second, distance = map(np.concatenate, zip(*found, strict=True))
        # A sparse array would add up a pair that was found twice.
        _, once = np.unique(first.astype(np.int64) * size + second, return_index=True)
        pairs = sparse.csr_array((distance[once], (first[once], second[once])), (size, size))
        forest = minimum_spanning_tree(pairs).tocoo()
    order = forest.data.argsort(kind="stable")
    return Links(forest.row[order], forest.col[order], 2 - forest.data[order])


def group(links: Links, room: NDArray[np.intp]) -> Rows:
    """For each photo, the first row of its group.

    Where all photos are much alike, weak links would chain them into one group. So a link that
    is not SURE counts only while the group fits the `room` of every photo in it.
    """
    leader, size, most = list(range(len(room))), [1] * len(room), room.tolist()

    def find(row: int) -> int:
        while leader[row] != row:
            leader[row] = leader[leader[row]]
            row = leader[row]
        return row

    for first, second, likeness in zip(*(column.tolist() for column in links), strict=True):
        a, b = sorted((find(first), find(second)))
        if likeness >= SURE or size[a] + size[b] <= min(most[a], most[b]):
            leader[b], size[a], most[a] = a, size[a] + size[b], min(most[a], most[b])
    return np.array([find(row) for row in range(len(room))], np.intp)


def _nearest_pairs(fingerprints: NDArray[np.uint8], contents: NDArray[np.int8]) -> sparse.coo_array:
    """A spanning forest of the near pairs. It holds 2 - likeness, since 0 would be no pair."""
    contrasts = contrasts_of(fingerprints)
    plain, mirrored, content = (
        _flat_unit(contrasts),
        _flat_unit(contrasts[:, :, ::-1]),
        _flat_unit(contents),
    )
    layout = np.maximum(plain @ plain.T, plain @ mirrored.T)
    likeness = np.maximum(
        CONTENT_WEIGHT * (content @ content.T) + (1 - CONTENT_WEIGHT) * layout,
        1 - (1 - layout) * ((1 - NEAR) / (1 - SAME_LAYOUT)),
    )
    first, second = np.nonzero(np.triu(likeness >= NEAR, 1))
    pairs = sparse.csr_array((2 - likeness[first, second], (first, second)), likeness.shape)
    return minimum_spanning_tree(pairs).tocoo()


def _rounds(fingerprints: NDArray[np.uint8], contents: NDArray[np.int8]) -> Iterator[list[Rows]]:
    """Sets of rows, such that near copies are together in some set."""
    rows = np.arange(len(fingerprints))
    if len(rows) <= EVERY_PAIR:
        blocks = np.array_split(rows, 1 + 2 * len(rows) // LEAF)
        yield [np.union1d(*pair) for pair in combinations_with_replacement(blocks, 2)]
        return
    rng = np.random.default_rng(0)
    for known, vectors in (
        (rows, lambda some: _symmetric(fingerprints[some])),
        (rows[contents.any(axis=1)], lambda some: _flat_unit(contents[some])),
    ):
        for _ in range(TREES if len(known) else 0):
            depth = int(np.ceil(np.log2(max(len(known) / LEAF, 2))))
            # Between two photos, so that each cut crosses the way in which they really differ.
            cuts = vectors(rng.choice(known, depth)) - vectors(rng.choice(known, depth))
            batches = np.array_split(known, 1 + len(known) // BATCH)
            places = np.concatenate([vectors(some) @ cuts.T for some in batches])
            yield [known[leaf] for leaf in _leaves(places, rng)]


def _leaves(places: Vectors, rng: np.random.Generator) -> list[Rows]:
    """Halve the rows at the median of each column in turn. Ties fall at random."""
    parts = [rng.permutation(len(places))]
    for column in places.T:
        ordered = (part[column[part].argsort(kind="stable")] for part in parts)
        parts = [half for part in ordered for half in np.array_split(part, 2) if len(half)]
    return parts


def _symmetric(fingerprints: NDArray[np.uint8]) -> Vectors:
    """The part of a layout that a mirror keeps."""
    contrasts = contrasts_of(fingerprints)
    return _flat_unit(contrasts + contrasts[:, :, ::-1])


def _flat_unit(values: NDArray[np.number]) -> Vectors:
    return unit(values.reshape(len(values), -1))
