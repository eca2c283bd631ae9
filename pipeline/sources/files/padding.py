"""img2dataset pads photos to a white square, which would pass for a plain background."""

from io import BytesIO

import numpy as np

from pipeline.vision.decode import decode

# JPEG smears the photo's edge this many pixels into the border.
SMEAR = 2


def without_padding(data: bytes, aspect: float) -> bytes:
    """The photo of this width over height in the middle of a padded square, or else `data`."""
    picture = decode(data)
    side = picture.width
    width, height = (max(1, round(side * min(1, share))) for share in (aspect, 1 / aspect))
    left, top = (side - width) // 2, (side - height) // 2
    if picture.height != side or max(left, top) <= SMEAR:
        return data
    levels = np.asarray(picture.convert("L"))
    levels, depth = (levels, top - SMEAR) if top else (levels.T, left - SMEAR)
    if min(levels[:depth].mean(), levels[-depth:].mean()) < 250:
        return data
    file = BytesIO()
    picture.crop((left, top, left + width, top + height)).save(file, "JPEG", quality=95)
    return file.getvalue()
