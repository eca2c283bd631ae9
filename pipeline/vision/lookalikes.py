"""Recognising a picture by its fingerprint alone, for when its file is gone."""

from collections.abc import Sequence

import numpy as np

from pipeline.vision.fingerprint import SIDE, Fingerprint, same_shape

# In grey levels, root mean square. Most copies are within 2, and different photos past 6.
ALIKE = 3.0
# Pale or plain pictures are all close to each other, so they must be closer still.
SHARE_OF_CONTRAST = 0.1


class Lookalikes:
    """Fingerprints in order of brightness, so that a search meets only a few."""

    def __init__(self, fingerprints: Sequence[Fingerprint]) -> None:
        self.fingerprints = fingerprints
        levels = np.frombuffer(b"".join(each.pixels for each in fingerprints), np.uint8)
        levels = levels.reshape(len(fingerprints), SIDE * SIDE * 3)
        self.order = levels.mean(axis=1).argsort()
        self.levels = levels[self.order]
        self.brightness = self.levels.mean(axis=1)

    def near(self, picture: Fingerprint, distance: float | None = None) -> list[int]:
        """The indexes of those with this picture's proportions and look."""
        levels = np.frombuffer(picture.pixels, np.uint8).astype(np.float32)
        if distance is None:
            contrast = float(levels.reshape(-1, 3).std(axis=0).max())
            distance = min(ALIKE, SHARE_OF_CONTRAST * contrast)
        mean = float(levels.mean(dtype=float))
        first = self.brightness.searchsorted(mean - distance)
        last = self.brightness.searchsorted(mean + distance, side="right")
        squares = np.square(self.levels[first:last] - levels).mean(axis=1)
        close = self.order[first:last][squares <= distance**2].tolist()
        return [index for index in close if same_shape(picture, self.fingerprints[index])]
