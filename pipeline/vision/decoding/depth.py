"""Pictures of more than 8 bits a channel, brought to 8 by the range that they use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

TAGS = ExifTags.Base
# Cameras and scanners write these into 16-bit files without scaling them.
DEPTHS = (8, 10, 12, 14, 16)
FLOAT_SCALES = (1, 255)
NO_DATA = 1e30  # maps mark their gaps with the extremes of a float
SAMPLE = 100_000
SAMPLE_SIDE = 64


def is_deep(file: Any) -> bool:
    """Whether a file that has not been loaded yet has more than 8 bits a channel."""
    if file.mode[0] in "IF":
        return True
    if file.format == "PNG":
        return ";16" in file.tile[0].args
    if file.format == "PPM":
        return file.tile[0].codec_name == "ppm" and file.tile[0].args[-1] > 255
    return file.format == "TIFF" and max(file.tag_v2.get(TAGS.BitsPerSample, (1,))) > 8


def eight_bit(file: Image.Image, data: bytes) -> Image.Image:
    """A loaded file that `is_deep`, with 8 bits a channel."""
    if file.mode[0] in "IF":
        return Image.fromarray(_scaled(np.asarray(file)))
    # Of colour, Pillow keeps each high byte. That does for a picture that uses all 16 bits.
    sample = file.resize((SAMPLE_SIDE, SAMPLE_SIDE), Image.Resampling.NEAREST)
    if file.mode in ("RGB", "RGBA") and np.asarray(sample)[..., :3].max() <= 2 ** (DEPTHS[-2] - 8):
        return read_with_opencv(data)
    return file


def float_tiff_size(data: bytes) -> tuple[int, int] | None:
    """The size of a TIFF of floats. Pillow opens these only if they are grey, and of 32 bits."""
    if not data.startswith((b"II*\0", b"MM\0*")):
        return None
    tags = Image.Exif()
    tags.load(data)
    is_float = 3 in np.ravel(tags.get(TAGS.SampleFormat, 1))
    return (tags[TAGS.ImageWidth], tags[TAGS.ImageLength]) if is_float else None


def read_with_opencv(data: bytes) -> Image.Image:
    import cv2

    logging = getattr(cv2.utils, "logging", cv2)  # OpenCV 4.11, for Intel Macs, has it at the top
    logging.setLogLevel(0)  # silent
    levels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if levels is None:
        raise OSError("OpenCV cannot decode it")
    if levels.ndim == 2:
        return Image.fromarray(_scaled(levels))
    picture = Image.fromarray(_scaled(levels[..., 2::-1]))
    if levels.shape[2] == 4:
        picture.putalpha(Image.fromarray(_scaled(levels[..., 3])))
    return picture


def _scaled(levels: NDArray[Any]) -> NDArray[np.uint8]:
    black, white = _black_and_white(levels)
    with np.errstate(all="ignore"):  # over gaps
        scaled = np.subtract(levels, black, dtype=np.result_type(levels, np.float32))
        scaled *= 255 / (white - black)
    np.fmax(scaled, 0, out=scaled)
    return scaled.clip(max=255, out=scaled).round(out=scaled).astype(np.uint8)


def _black_and_white(levels: NDArray[Any]) -> tuple[float, float]:
    """A few levels, such as a hot pixel's or the sun's, may dwarf the rest, and are left out."""
    step = int((levels.size / SAMPLE) ** 0.5) + 1
    sample = levels[::step, ::step].astype(float)
    sample = sample[np.abs(sample) < NO_DATA]
    if not sample.size:
        return 0, 1
    if levels.dtype.kind in "iu" and 0 <= sample.min() <= sample.max() < 2 ** DEPTHS[-1]:
        top = np.percentile(sample, 99.9) or sample.max()
        return 0, next(2**bits - 1 for bits in DEPTHS if top < 2**bits)
    # Other numbers have no agreed scale.
    low, high = np.percentile(sample, (0.5, 99.5))
    if low == high:
        low, high = sample.min(), sample.max()
    for white in FLOAT_SCALES:
        if 0 <= low <= high <= white and (high - low >= white / 4 or low == high):
            return 0, white
    return (float(low), float(high)) if low < high else (0, abs(float(high)))
