"""A file's bytes as an upright sRGB picture."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from io import BytesIO
from typing import NamedTuple

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from pipeline.errors import UserError
from pipeline.vision.decoding import depth, jpeg
from pipeline.vision.decoding.damage import Damaged, check_whole, webp_pixels
from pipeline.vision.decoding.other_files import is_prose, what_it_is
from pipeline.vision.decoding.transparency import flattened
from pipeline.vision.isolation import call_apart

MAX_PIXELS = 250_000_000
TOO_MANY_PIXELS = f"It has more than {MAX_PIXELS // 10**6} megapixels; save a smaller copy."
DAMAGED = "It is damaged or cut short; copy or download it again."
UNREADABLE = "It is damaged, or a rare kind of its format; copy it again, or save it as JPEG."
NO_MEMORY = "There was not enough memory for it; add a smaller copy, or add it with more memory."
# A picture of more pixels could get its process killed, so it is decoded in one of its own.
HUGE = 64_000_000
BYTES_A_PIXEL = 8  # that a decoder may need besides the picture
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

Squares = Sequence[int | None]

pillow_heif.register_heif_opener(depth_images=False, aux_images=False)
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
# Pillow warns of odd metadata, which nobody can act on, and of sizes, which are checked here.
warnings.filterwarnings("ignore", module=r"PIL\.(Image|TiffImagePlugin|JpegImagePlugin)$")


class BadPhoto(UserError):
    """A file that cannot serve as a photo. The message says why, without naming the file."""


class OutOfMemory(BadPhoto):
    """A file that may be sound, but that this machine could not hold just now."""


class Opened(NamedTuple):
    """A file of which only the header has been read."""

    data: bytes
    file: Image.Image | None  # None for a TIFF of floats that Pillow cannot open
    width: int
    height: int
    # The photo's place in a reduced JPEG, whose last row and column may lie partly outside it.
    drafted: tuple[float, float, float, float] | None

    @property
    def pixels_held(self) -> int:
        """A progressive JPEG is held whole even if it is drafted."""
        if self.file and self.drafted and not self.file.info.get("progressive"):
            return self.file.width * self.file.height
        return self.width * self.height


class Decoded(NamedTuple):
    """A picture, perhaps reduced, with the upright size and the format of its file."""

    picture: Image.Image
    width: int
    height: int
    format: str


def decode(data: bytes, at_least: int | None = None, *, stored: bool = False) -> Image.Image:
    """Decode a photo, smaller if that is quicker, keeping its shorter side `at_least` long.

    A `stored` photo is not searched for damage: runs and studies may rest on it as it is.
    """
    return decode_file(data, at_least, stored=stored).picture


def decode_file(
    data: bytes, at_least: int | None = None, square: int | None = None, *, stored: bool = False
) -> Decoded:
    """Like `decode`. With `square`, average the picture down to that many pixels each way.

    Squares are for comparing copies. They ignore colour profiles, which copies often lose.
    """
    return decode_each(data, at_least, [square], stored=stored)[0]


def decode_each(
    data: bytes, at_least: int | None, squares: Squares, *, stored: bool = False
) -> list[Decoded]:
    """What `decode_file` gives for each of these, at the cost of one decode."""
    with within_memory():
        opened = open_file(data, at_least)
        # Reduced, it is little to send back. A whole picture would only be held twice.
        if at_least and opened.pixels_held > HUGE:
            del opened
            return call_apart(_open_and_decode, data, at_least, squares, stored)
        return _decode(opened, at_least, squares, stored)


def decode_exactly(data: bytes) -> Image.Image:
    """A stored picture as RGB, or as RGBA if any of it is transparent, for comparing with others.

    `decode` fits the ground and the range of levels to each picture, which would hide differences
    between two. Here 16 bits keep their high byte, and only numbers of no agreed scale are fitted.
    """
    opened = open_file(data)
    file = opened.file
    with within_memory(), _blaming_the_file(opened.pixels_held):
        if file and (file.mode.startswith("I;16") or (file.mode, file.format) == ("I", "PPM")):
            layers = Image.fromarray((np.asarray(file) >> 8).astype(np.uint8))
        elif file and file.mode[0] not in "IF":
            file.load()
            layers = file
        else:
            layers = _load(opened, stored=True)
        alpha = None
        if layers.has_transparency_data:
            layers = layers if layers.mode == "LA" else layers.convert("RGBA")
            alpha, layers = layers.getchannel("A"), layers.convert(layers.mode[:-1])
        picture = _srgb(_opaque(layers), file.info.get("icc_profile") if file else None)
        if alpha and alpha.getextrema() != (255, 255):
            picture.putalpha(alpha)
        if file and (orientation := _orientation(file)) in TURNS:
            picture = picture.transpose(TURNS[orientation])
    picture.info = {}
    return picture


def open_file(data: bytes, at_least: int | None = None) -> Opened:
    check_opening(data[:100])
    with _blaming_the_file(webp_pixels(data)):  # WebP's decoder takes its memory on opening
        try:
            file = Image.open(BytesIO(jpeg.with_end_marker(data)), formats=FORMATS)
            size = file.size
        except UnidentifiedImageError as error:
            if not (float_size := depth.float_tiff_size(data)):
                raise BadPhoto(UNREADABLE) from error
            file, size = None, float_size
        if size[0] * size[1] > MAX_PIXELS:
            raise BadPhoto(TOO_MANY_PIXELS)
        drafted = file.draft(None, (at_least, at_least)) if file and at_least else None
        return Opened(data, file, *size, drafted[1] if drafted else None)


@contextmanager
def within_memory() -> Iterator[None]:
    """Around work on one photo: running out of memory costs that photo, and not the others."""
    try:
        yield
    except MemoryError as error:
        raise OutOfMemory(NO_MEMORY) from error


def check_opening(opening: bytes) -> None:
    """Raise BadPhoto unless a file's first bytes could be a photo's, to spare reading the rest."""
    Image.init()
    accepts = (Image.OPEN[name][1] for name in FORMATS)
    if is_prose(opening) or not any(accept and accept(opening) for accept in accepts):
        raise BadPhoto(what_it_is(opening))


@contextmanager
def _blaming_the_file(pixels: int) -> Iterator[None]:
    try:
        yield
    except (BadPhoto, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise BadPhoto(TOO_MANY_PIXELS) from error
    except Damaged as error:
        raise BadPhoto(DAMAGED) from error
    except Exception as error:
        # Each decoder has its own ways to fail on damage, and most fail alike for lack of memory.
        np.empty(min(pixels, MAX_PIXELS) * BYTES_A_PIXEL, np.uint8)  # MemoryError, if it was that
        raise BadPhoto(DAMAGED) from error


def _open_and_decode(data: bytes, at_least: int, squares: Squares, stored: bool) -> list[Decoded]:
    return _decode(open_file(data, at_least), at_least, squares, stored)


def _decode(opened: Opened, at_least: int | None, squares: Squares, stored: bool) -> list[Decoded]:
    _, file, width, height, drafted = opened
    pictures = []
    with _blaming_the_file(opened.pixels_held):
        loaded = _opaque(_load(opened, stored))
        for square in squares:
            picture = loaded
            if square:
                picture = loaded.resize((square, square), Image.Resampling.BILINEAR, drafted)
            elif at_least and (factor := min(loaded.size) // at_least) > 1 and not drafted:
                picture = loaded.reduce(factor)
            profile = file.info.get("icc_profile") if file and not square else None
            pictures.append(_srgb(picture, profile))
        del loaded, picture  # or a large one would be held once more as it is turned
        if file and (orientation := _orientation(file)) in TURNS:
            pictures = [picture.transpose(TURNS[orientation]) for picture in pictures]
            if orientation > 4:
                width, height = height, width
    for picture in pictures:
        picture.info = {}  # Or saving it would carry over a turn and a profile already applied.
    format = str(file.format) if file else "TIFF"
    format = "JPEG" if format == "MPO" else format
    return [Decoded(picture, width, height, format) for picture in pictures]


def _load(opened: Opened, stored: bool) -> Image.Image:
    """The file's pixels, with 8 bits a channel."""
    data, file = opened.data, opened.file
    if file is None:
        return depth.read_with_opencv(data)
    if not stored:
        if file.format in ("JPEG", "MPO"):
            return jpeg.load_whole(data, file)
        check_whole(data, file, opened.width * opened.height)
    is_deep = depth.is_deep(file)
    file.load()
    return depth.eight_bit(file, data) if is_deep else file


def _orientation(file: Image.Image) -> int:
    try:
        return int(file.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Damaged metadata does not spoil the pixels.
        return 1


def _opaque(picture: Image.Image) -> Image.Image:
    """The picture as L, RGB, CMYK or LAB."""
    if picture.has_transparency_data:
        return flattened(picture)
    if picture.mode in ("L", "RGB", "CMYK", "LAB"):
        return picture
    return picture.convert("L" if picture.mode == "1" else "RGB")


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
