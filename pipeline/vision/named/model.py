"""Everything that is fitted for `named`, as one file of named arrays. None knows a category."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from pipeline.vision.deep.arrays import Array, read_part
from pipeline.vision.deep.perceptron import Perceptron
from pipeline.vision.named.words import Matcher


class Finder(NamedTuple):
    patches: Perceptron  # where the named thing is
    whole: Array  # a logistic regression: whether it is not cut off


class Model(NamedTuple):
    matcher: Matcher
    heads: Perceptron  # what `Head` lists, of each cell, whatever the name
    at_a_glance: Finder
    up_close: Finder

    def save(self, file: Path) -> None:
        parts: dict[str, Matcher | Perceptron] = {
            "matcher": self.matcher,
            "heads": self.heads,
            "glance": self.at_a_glance.patches,
            "close": self.up_close.patches,
        }
        arrays: dict[str, Any] = {
            f"{part}.{name}": np.asarray(array, np.float16)
            for part, fields in parts.items()
            for name, array in fields._asdict().items()
        }
        np.savez_compressed(file, whole=[self.at_a_glance.whole, self.up_close.whole], **arrays)

    @classmethod
    def load(cls, file: Path) -> Self:
        with np.load(file) as saved:
            heads, *patches = (
                Perceptron(**read_part(saved, part)) for part in ("heads", "glance", "close")
            )
            finders = map(Finder, patches, saved["whole"])
            return cls(Matcher(**read_part(saved, "matcher")), heads, *finders)
