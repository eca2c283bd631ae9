"""Everything that is fitted for `deep`, as one file of named arrays. None knows a category."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from pipeline.errors import UserError
from pipeline.vision.deep.arrays import Array, read_part
from pipeline.vision.deep.descriptors import CLOSE, GLANCE, Encoder, Resolution, Whitening
from pipeline.vision.deep.perceptron import Perceptron
from pipeline.vision.deep.scoring import Scorer

# The first release saved a resolution's arrays without names, in this order.
UNNAMED_ORDER = (
    "heads.hidden",
    "heads.hidden_bias",
    "heads.output",
    "heads.output_bias",
    "token_whitening.mean",
    "token_whitening.matrix",
    "patch_whitening.mean",
    "patch_whitening.matrix",
    "scorer.prominent",
    "scorer.whole",
)


class Model(NamedTuple):
    glance_encoder: Encoder  # for every photo
    glance_scorer: Scorer
    close_encoder: Encoder  # for the shortlist
    close_scorer: Scorer
    signature: Array  # of the network whose features it was fitted on

    def save(self, file: Path) -> None:
        """Write a NumPy archive, with names such as `glance.heads.hidden`."""
        arrays: dict[str, Any] = {
            **named_arrays("glance", self.glance_encoder, self.glance_scorer),
            **named_arrays("close", self.close_encoder, self.close_scorer),
        }
        with file.open("wb") as stream:
            np.savez_compressed(stream, signature=self.signature, **arrays)


def named_arrays(prefix: str, encoder: Encoder, scorer: Scorer) -> dict[str, Array]:
    parts = {
        "heads": encoder.heads._asdict(),
        "token_whitening": encoder.token_whitening._asdict(),
        "patch_whitening": encoder.patch_whitening._asdict(),
        "scorer": scorer._asdict(),
    }
    return {
        f"{prefix}.{part}.{name}": array.astype(np.float16)
        for part, arrays in parts.items()
        for name, array in arrays.items()
    }


def load_model(file: Path) -> Model:
    try:
        with np.load(file) as saved:
            arrays = name_unnamed(saved) if "arr_0" in saved else saved
            return Model(
                glance_encoder=read_encoder(arrays, "glance", GLANCE),
                glance_scorer=Scorer(**read_part(arrays, "glance.scorer")),
                close_encoder=read_encoder(arrays, "close", CLOSE),
                close_scorer=Scorer(**read_part(arrays, "close.scorer")),
                signature=saved["signature"],
            )
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise UserError(
            f"{file} is not a model for deep; make one with `iconic refit-deep`."
        ) from error


def read_encoder(arrays: Mapping[str, Array], prefix: str, resolution: Resolution) -> Encoder:
    return Encoder(
        resolution,
        heads=Perceptron(**read_part(arrays, f"{prefix}.heads")),
        token_whitening=Whitening(**read_part(arrays, f"{prefix}.token_whitening")),
        patch_whitening=Whitening(**read_part(arrays, f"{prefix}.patch_whitening")),
    )


def name_unnamed(saved: Mapping[str, Array]) -> dict[str, Array]:
    """Give their names to the arrays of a file from the first release."""
    names = [f"{prefix}.{name}" for prefix in ("glance", "close") for name in UNNAMED_ORDER]
    return {name: saved[f"arr_{index}"] for index, name in enumerate(names)}
