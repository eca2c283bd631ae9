"""Pictures as files for browsers. Each follows from the pixels alone, and has no metadata."""

from bisect import bisect_left
from functools import cache
from io import BytesIO
from typing import Any

from PIL import Image, ImageFilter

# Fifty of them, with their headers and their page, stay under 600 kB.
TILE_BYTES = 10_000
# Best first. Below the last, blocks would do more harm than blur.
TILE_QUALITIES = {"JPEG": range(82, 21, -4), "WEBP": range(82, 6, -5)}
# WebP's default method takes over twice as long, for 0.4 dB.
TILE_OPTIONS: dict[str, dict[str, int]] = {"JPEG": {"optimize": True}, "WEBP": {"method": 2}}


def fitted(picture: Image.Image, side: int) -> Image.Image:
    """Reduced or enlarged, so that a photo's own resolution gives nothing away to a rater."""
    width, height = (max(1, round(n * side / max(picture.size))) for n in picture.size)
    picture = picture.resize((width, height), Image.Resampling.BICUBIC, reducing_gap=2)
    picture.info.clear()
    return picture


def encoded(picture: Image.Image, format: str, **options: Any) -> bytes:
    file = BytesIO()
    picture.save(file, format, **options)
    return file.getvalue()


def tile(picture: Image.Image, format: str, blur: float = 0) -> bytes:
    """The picture at the best quality that fits into TILE_BYTES, blurred if none does."""
    shown = picture.filter(ImageFilter.GaussianBlur(blur)) if blur else picture
    qualities = TILE_QUALITIES[format]

    @cache
    def at(quality: int) -> bytes:
        return encoded(shown, format, quality=quality, **TILE_OPTIONS[format])

    def fits(quality: int) -> bool:
        return len(at(quality)) <= TILE_BYTES

    best = 0 if fits(qualities[0]) else bisect_left(qualities, True, lo=1, key=fits)
    if best == len(qualities):
        return tile(picture, format, blur * 1.5 or 0.5)
    return at(qualities[best])
