"""One box for each photo from several raters' rectangles."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeline.vision.overlap import iou

Corners = Sequence[float]  # x0, y0, x1, y1; empty for "there is nothing to draw"

SAME_THING = 0.5  # the overlap (IoU) from which two boxes are of one object, as in PASCAL VOC
# "Nothing" lies outside the photo, where it overlaps no box and is the same as itself.
NOTHING = (-2.0, -2.0, -1.0, -1.0)
BLOCK = 250_000  # pairs of boxes compared at once


class Merged(NamedTuple):
    """The largest group of answers that agree, and their box."""

    box: list[float]
    agreeing: list[bool]  # for each answer

    @property
    def has_majority(self) -> bool:
        """Without one, the photo is disputed."""
        return 2 * sum(self.agreeing) > len(self.agreeing)


def merge(photos: Sequence[Sequence[Corners]]) -> list[Merged]:
    """Merge each photo's answers.

    The group is those who agree with the most central answer, and each edge is the group's
    median. So a stray box has no effect, and a sloppy one cannot take an edge past the others'.
    """
    merged = [Merged([], [])] * len(photos)
    by_count = defaultdict(list)
    for at, answers in enumerate(photos):
        if answers:
            by_count[len(answers)].append(at)
    for count, alike in by_count.items():
        for block in np.array_split(alike, min(len(alike), len(alike) * count**2 // BLOCK + 1)):
            boxes = np.array([[box or NOTHING for box in photos[at]] for at in block], float)
            for at, one in zip(block, merge_alike(boxes), strict=True):
                merged[at] = one
    return merged


def merge_alike(boxes: np.ndarray) -> list[Merged]:
    """Merge (photos, answers, 4) boxes."""
    overlap = iou(boxes[:, :, None], boxes[:, None])
    agree = overlap >= SAME_THING
    support = agree.sum(axis=2) + (overlap * agree).mean(axis=2) / 2  # closeness breaks ties
    group = agree[np.arange(len(boxes)), support.argmax(axis=1)]
    medians = np.ma.median(np.ma.array(boxes, mask=~group[..., None].repeat(4, axis=2)), axis=1)
    return [
        Merged(box if box[0] >= 0 else [], agreeing)
        for box, agreeing in zip(medians.round(5).tolist(), group.tolist(), strict=True)
    ]
