"""Frozen DINOv2 features of a picture, on ONNX Runtime."""

import math
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from safetensors import SafetensorError

from pipeline.errors import UserError
from pipeline.vision.networks.dinov2_graph import build
from pipeline.vision.networks.session import open_session
from pipeline.vision.networks.sources import DINOV2_SMALL
from pipeline.vision.networks.tensors import Floats, Tensors, Weights

PATCH = 14  # pixels a side
MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32) * 255


class Network:
    """Reads one photo at a time on one thread, so features never depend on a photo's company."""

    def __init__(self, file: Path) -> None:
        try:
            self._load(Tensors(file))
        except (SafetensorError, KeyError, TypeError) as error:
            raise UserError(
                f"{file} is damaged or is not DINOv2; delete it or {DINOV2_SMALL.advice}."
            ) from error

    def _load(self, weights: Weights) -> None:
        self.session = open_session(build(weights))
        learned = weights["embeddings.position_embeddings"][0]
        self.class_position = weights["embeddings.cls_token"][0] + learned[:1]
        self.learned = learned[1:] + weights["embeddings.patch_embeddings.projection.bias"]
        self.signature = weights["layernorm.weight"]  # enough to tell one network from another
        self.grids: dict[int, Floats] = {}

    def features(self, picture: Image.Image, side: int) -> Floats:
        """Describe an RGB picture, squeezed into a square of `side` by `side` patches.

        Returns (1 + side * side, width): the class token, then the patches row by row.
        """
        square = picture.resize((side * PATCH,) * 2, Image.Resampling.BICUBIC, reducing_gap=2)
        pixels = ((np.asarray(square) - MEAN) / DEVIATION).reshape(side, PATCH, side, PATCH, 3)
        patches = np.zeros((1, 1 + side * side, 3 * PATCH * PATCH), np.float32)
        patches[0, 1:] = pixels.transpose(0, 2, 4, 1, 3).reshape(side * side, -1)
        inputs = {"patches": patches, "positions": self.positions(side)}
        return self.session.run(None, inputs)[0][0]

    def positions(self, side: int) -> Floats:
        """The learned position embeddings, resampled to a grid of this size."""
        if side not in self.grids:
            trained = math.isqrt(len(self.learned))
            identity = np.eye(trained, dtype=np.float32)
            along = cv2.resize(identity, (trained, side), interpolation=cv2.INTER_CUBIC)
            resampled = np.kron(along, along) @ self.learned
            self.grids[side] = np.vstack([self.class_position, resampled])[None]
        return self.grids[side]
