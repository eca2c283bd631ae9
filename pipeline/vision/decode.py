"""A file's bytes as an upright sRGB picture."""

import struct
import warnings
from functools import lru_cache
from io import BytesIO
from typing import NamedTuple

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from pipeline.errors import UserError

MAX_PIXELS = 250_000_000
TOO_MANY_PIXELS = f"It has more than {MAX_PIXELS // 10**6} megapixels; save a smaller copy."
# Pillow knows more formats, but some of them run outside programs.
FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "HEIF", "WEBP", "AVIF", "TIFF", "JPEG2000")
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
SRGB = ImageCms.createProfile("sRGB")

pillow_heif.register_heif_opener(depth_images=False, aux_images=False)
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
# Pillow warns of odd metadata, which nobody can act on, and of sizes, which are checked here.
warnings.filterwarnings("ignore", module=r"PIL\.(Image|TiffImagePlugin|JpegImagePlugin)$")


class BadPhoto(UserError):
    """A file that cannot serve as a photo. The message says why, without naming the file."""


class Decoded(NamedTuple):
    """A picture, perhaps reduced, with the upright size and the format of its file."""

    picture: Image.Image
    width: int
    height: int
    format: str


def decode(data: bytes, at_least: int | None = None) -> Image.Image:
    """Decode a photo, smaller if that is quicker, keeping its shorter side `at_least` long."""
    return decode_file(data, at_least).picture


def decode_file(data: bytes, at_least: int | None = None, square: int | None = None) -> Decoded:
    """Like `decode`. With `square`, average the picture down to that many pixels each way.

    Squares are for comparing copies. They ignore colour profiles, which copies often lose.
    """
    try:
        return _decode(data, at_least, square)
    except (BadPhoto, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise BadPhoto(TOO_MANY_PIXELS) from error
    except UnidentifiedImageError as error:
        raise BadPhoto(_what_it_is(data)) from error
    except Exception as error:  # Each decoder has its own ways to fail on a damaged file.
        raise BadPhoto("It is damaged or cut short; copy or download it again.") from error


def check_opening(opening: bytes) -> None:
    """Raise BadPhoto unless a file's first bytes could be a photo's, to spare reading the rest."""
    Image.init()
    accepts = (Image.OPEN[name][1] for name in FORMATS)
    if not any(accept and accept(opening) for accept in accepts):
        raise BadPhoto(_what_it_is(opening))


def _decode(data: bytes, at_least: int | None, square: int | None) -> Decoded:
    file = Image.open(BytesIO(data), formats=FORMATS)
    width, height = file.size
    if width * height > MAX_PIXELS:
        raise BadPhoto(TOO_MANY_PIXELS)
    if file.format == "HEIF" and _ends_inside_a_box(data):
        raise EOFError
    drafted = file.draft(None, (at_least, at_least)) if at_least else None
    file.load()
    picture = _eight_bit(file)
    # Reducing rounds the size up, so the last row and column may lie partly outside the photo.
    right, bottom = drafted[1][2:] if drafted else picture.size
    if square:
        picture = picture.resize((square, square), Image.Resampling.BILINEAR, (0, 0, right, bottom))
    elif at_least and (factor := min(picture.size) // at_least) > 1 and not drafted:
        picture = picture.reduce(factor)
    picture = _srgb(picture, None if square else file.info.get("icc_profile"))
    if (orientation := _orientation(file)) in TURNS:
        picture = picture.transpose(TURNS[orientation])
        if orientation > 4:
            width, height = height, width
    picture.info = {}  # Or saving it would carry over a turn and a profile already applied.
    return Decoded(picture, width, height, "JPEG" if file.format == "MPO" else str(file.format))


def _ends_inside_a_box(data: bytes) -> bool:
    """Whether a HEIF file is cut short: its decoder would paint the missing tiles black."""
    start = 0
    while start + 16 <= len(data):
        length, kind, long_length = struct.unpack_from(">I4sQ", data, start)
        length = long_length if length == 1 else length
        start += length or len(data) - start
        if kind == b"mdat" and start > len(data):
            return True
    return False


def _what_it_is(data: bytes) -> str:
    if not data:
        return "It is empty; copy or download it again."
    if data[:100].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return "It is a web page, not a photo; use the address of the picture itself."
    return "It is not a photo in a known format; save it as JPEG or PNG."


def _orientation(file: Image.Image) -> int:
    try:
        return int(file.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Damaged metadata does not spoil the pixels.
        return 1


def _eight_bit(file: Image.Image) -> Image.Image:
    """The picture as L, RGB, CMYK or LAB, with anything transparent laid over white."""
    if file.mode[0] in "IF":
        levels = np.nan_to_num(np.asarray(file, dtype=np.float32))
        bits = getattr(file, "tag_v2", {}).get(ExifTags.Base.BitsPerSample, (16,))[0]
        white = max(1 if file.mode == "F" else 2 ** min(bits, 16) - 1, levels.max())
        return Image.fromarray((levels.clip(0) * (255 / white)).round().astype(np.uint8))
    if file.has_transparency_data:
        layer = file if file.mode in ("LA", "RGBA") else file.convert("RGBA")
        sheet = Image.new(layer.mode[:-1], file.size, "white")
        sheet.paste(layer, mask=layer)
        return sheet
    if file.mode in ("L", "RGB", "CMYK", "LAB"):
        return file
    return file.convert("L" if file.mode == "1" else "RGB")


def _srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    if isinstance(profile, bytes) and (transform := _transform(profile, picture.mode)):
        return transform.apply(picture)
    return picture if picture.mode == "RGB" else picture.convert("RGB")


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """The conversion to sRGB, or None if it would change nothing or the profile does not fit."""
    try:
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        if (source.profile.profile_description or "").startswith("sRGB IEC61966"):
            return None
        return ImageCms.buildTransform(source, SRGB, mode, "RGB")
    except (OSError, ValueError, ImageCms.PyCMSError):
        return None
