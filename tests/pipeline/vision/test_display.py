from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from pipeline.vision.display import TILE_BYTES, encoded, fitted, tile


def noise(side):
    return Image.fromarray(np.random.default_rng(0).integers(256, size=(side, side, 3), dtype="u1"))


@pytest.mark.parametrize("format", ["JPEG", "WEBP"])
@pytest.mark.parametrize("grains", [40, 340])
def test_a_detailed_tile_keeps_its_pixels_and_uses_its_bytes(format, grains):
    data = tile(fitted(noise(grains), 340), format)
    assert TILE_BYTES * 0.7 < len(data) <= TILE_BYTES
    assert Image.open(BytesIO(data), formats=[format]).size == (340, 340)


def test_a_plain_tile_gets_the_best_quality():
    picture = fitted(noise(2), 340)
    assert tile(picture, "WEBP") == encoded(picture, "WEBP", quality=82, method=2)
