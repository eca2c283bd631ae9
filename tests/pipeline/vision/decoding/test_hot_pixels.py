from io import BytesIO

import numpy as np
from PIL import Image

from pipeline.vision.decode import decode


def test_one_hot_pixel_does_not_darken_a_twelve_bit_picture():
    levels = np.tile(np.linspace(0, 4095, 200).astype(np.uint16), (100, 1))
    levels[0, 0] = 65535
    Image.fromarray(levels).save(file := BytesIO(), "PNG")
    assert 120 < np.mean(decode(file.getvalue())) < 135
