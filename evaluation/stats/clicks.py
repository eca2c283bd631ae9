"""Votes as arrays, and what can be read off them by counting."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evaluation.stats.intervals import Estimate, wilson

Indices = NDArray[np.integer]
Flags = NDArray[np.bool_]
Floats = NDArray[np.floating]


@dataclass(frozen=True)
class Clicks:
    """One entry per rater and image seen. An image that two methods picked is one image.

    Attributes
    ----------
    rater, image : (V,) arrays
        Indices from 0.
    clicked : (V,) bool array
    category : (I,) array
        Each image's category, as an index from 0.
    """

    rater: Indices
    image: Indices
    clicked: Flags
    category: Indices

    @cached_property
    def shown(self) -> Indices:
        """How many raters saw each image."""
        return np.bincount(self.image, minlength=len(self.category))

    @cached_property
    def chosen(self) -> Indices:
        """How many raters clicked each image."""
        return np.bincount(self.image[self.clicked], minlength=len(self.category))

    @cached_property
    def by_category(self) -> dict[int, "Part"]:
        """The votes of each category that has any."""
        category = self.category[self.image]
        order = np.argsort(category, kind="stable").astype(np.int32)
        present, starts = np.unique(category[order], return_index=True)
        groups = np.split(order, starts)[1:]
        return {int(c): self._part(votes) for c, votes in zip(present, groups, strict=True)}

    def _part(self, votes: Indices) -> "Part":
        raters, rater = np.unique(self.rater[votes], return_inverse=True)
        images, image = np.unique(self.image[votes], return_inverse=True)
        clicks = Clicks(rater, image, self.clicked[votes], images * 0)
        return Part(clicks, votes, raters, images)


@dataclass(frozen=True)
class Part:
    """Some votes, renumbered, and the indices that they, their raters and images had before."""

    clicks: Clicks
    votes: Indices
    raters: Indices
    images: Indices


def overlap(picked: Flags) -> Indices:
    """Count the images that each pair of methods shares, from (I, M) flags, as an (M, M) array."""
    return picked.T.astype(np.int64) @ picked


def by_position(position: Indices, clicked: Flags) -> list[tuple[int, int, Estimate]]:
    """Give each place on the page its votes and click rate. Place 0 means unknown, and is left out.

    A page puts one vote in each place, so the votes in a place count as independent.
    """
    places, place, votes = np.unique(position, return_inverse=True, return_counts=True)
    rates = np.bincount(place, clicked) / votes
    rows = zip(places.tolist(), votes.tolist(), rates.tolist(), strict=True)
    return [(number, count, wilson(rate, count)) for number, count, rate in rows if number]
