"""Everything that is fitted for `deep`, as one file. None of it knows a category."""

from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from pipeline.errors import UserError
from pipeline.vision.deep.descriptors import CLOSE, GLANCE, Background, Detail, Eye
from pipeline.vision.deep.perceptron import Array, Perceptron
from pipeline.vision.deep.scoring import Mixer


class Pass(NamedTuple):
    """How to look at photos at one level of detail, and how to score what is seen."""

    eye: Eye
    mixer: Mixer


class Model(NamedTuple):
    glance: Pass  # for every photo
    close: Pass  # for the shortlist
    signature: Array  # of the network whose features it was fitted on

    def save(self, file: Path) -> None:
        arrays = [
            array.astype(np.float16)
            for eye, mixer in (self.glance, self.close)
            for part in (eye.heads, eye.tokens, eye.patches, mixer)
            for array in part
        ]
        with file.open("wb") as stream:
            np.savez_compressed(stream, *arrays, signature=self.signature)

    def record(self, detail: Detail) -> np.dtype[np.void]:
        return detail.record(len(self.signature))


def load_model(file: Path) -> Model:
    try:
        with np.load(file) as saved:
            arrays = (saved[f"arr_{index}"].astype(np.float32) for index in count())
            glance, close = (read_pass(detail, arrays) for detail in (GLANCE, CLOSE))
            return Model(glance, close, saved["signature"])
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise UserError(
            f"{file} is not a model for deep; make one with `iconic refit-deep`."
        ) from error


def read_pass(detail: Detail, arrays: Iterator[Array]) -> Pass:
    heads = Perceptron(*islice(arrays, 4))
    tokens, patches = Background(*islice(arrays, 2)), Background(*islice(arrays, 2))
    return Pass(Eye(detail, heads, tokens, patches), Mixer(*islice(arrays, 2)))
