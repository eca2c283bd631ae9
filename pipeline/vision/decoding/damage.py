"""Damage that the decoders of formats other than JPEG would turn into noise or blank areas."""

import struct
import zlib
from collections.abc import Iterator
from typing import Any

from PIL import ExifTags, Image

TAGS = ExifTags.Base
# Lossy formats have no checksum, but an interrupted copy leaves zeros. A flat picture is coded
# as zeros too, though as far fewer than these.
ZEROS_ALLOWED, ZEROS_A_PIXEL = 256, 1 / 200
MOST_BYTES_A_PIXEL = 16

Span = tuple[int, int]


class Damaged(Exception):
    pass


def check_whole(data: bytes, file: Image.Image, pixels: int) -> None:
    """Raise Damaged, or a decompressor's own error. Call it before loading `file`."""
    compression = file.info.get("compression")
    coded: list[Span] = []
    if file.format == "PNG":
        _check_png(data)
    elif file.format == "WEBP":
        coded = list(_lossy_webp_chunks(data))
    elif file.format in ("HEIF", "AVIF"):
        coded = list(_media_boxes(data))
    elif file.format == "JPEG2000":
        coded = [(data.find(b"\xff\x4f\xff\x51"), data.rfind(b"\xff\xd9"))]
    elif compression == "jpeg":
        coded = _tiff_strips(file)
    elif compression in ("tiff_deflate", "tiff_adobe_deflate"):  # libtiff skips their checksums
        for start, end in _tiff_strips(file):
            zlib.decompressobj().decompress(data[start:end], MOST_BYTES_A_PIXEL * pixels)
    # HEIF and AVIF keep Exif, with its padding, among the coded data.
    hole = bytes(ZEROS_ALLOWED + int(ZEROS_A_PIXEL * pixels) + len(file.info.get("exif") or ""))
    if any(end > len(data) or data.find(hole, start, end) >= 0 for start, end in coded):
        raise Damaged


def webp_pixels(data: bytes) -> int:
    """As a WebP's header gives them (RFC 9649), or 0 for any other file."""

    def number(start: int, end: int) -> int:
        return int.from_bytes(data[start:end], "little")

    match data[8:16]:
        case b"WEBPVP8 ":
            return (number(26, 28) & 0x3FFF) * (number(28, 30) & 0x3FFF)
        case b"WEBPVP8L":
            return (1 + (number(21, 25) & 0x3FFF)) * (1 + (number(21, 25) >> 14 & 0x3FFF))
        case b"WEBPVP8X":
            return (1 + number(24, 27)) * (1 + number(27, 30))
    return 0


def _check_png(data: bytes) -> None:
    """Pillow skips the checksums of the chunks that hold pixels."""
    view, start = memoryview(data), 8
    while start + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, start)
        end = start + 8 + length
        if kind == b"IEND":
            return
        if kind == b"IDAT" and zlib.crc32(view[start + 4 : end]).to_bytes(4) != view[end : end + 4]:
            raise Damaged
        start = end + 4


def _lossy_webp_chunks(data: bytes) -> Iterator[Span]:
    """A sound lossless one may hold any number of zeros."""
    start = 12
    while start + 8 <= len(data):
        kind, length = struct.unpack_from("<4sI", data, start)
        if kind == b"VP8 ":
            yield start, start + 8 + length
        start += 8 + length + length % 2


def _media_boxes(data: bytes) -> Iterator[Span]:
    start = 0
    while start + 16 <= len(data):
        length, kind, long_length = struct.unpack_from(">I4sQ", data, start)
        end = start + ((long_length if length == 1 else length) or len(data) - start)
        if kind == b"mdat":
            yield start, end
        start = end


def _tiff_strips(file: Any) -> list[Span]:
    starts = file.tag_v2.get(TAGS.StripOffsets) or file.tag_v2.get(TAGS.TileOffsets, ())
    sizes = file.tag_v2.get(TAGS.StripByteCounts) or file.tag_v2.get(TAGS.TileByteCounts, ())
    return [(start, start + size) for start, size in zip(starts, sizes, strict=False)]
