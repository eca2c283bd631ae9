"""Files that are hard to decode: see-through, deep or huge."""

import struct
import zlib
from functools import cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw

from tests.mock_web import picture


def saved(image, format, **options):
    file = BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def distance(a, b):
    return np.abs(np.asarray(a, dtype=int) - np.asarray(b, dtype=int)).mean()


@cache
def scene():
    """A picture with grain, so that its coded data is long enough to damage."""
    smooth = np.asarray(Image.open(BytesIO(picture(1, (240, 180), "PNG"))).convert("RGB"))
    grain = np.random.default_rng(0).normal(0, 12, (180, 240, 1))
    return Image.fromarray((smooth + grain).clip(0, 255).astype(np.uint8))


def letter(text, colour="white"):
    """A letter on a transparent ground, whose hidden colour is the letter's own."""
    shape = Image.new("L", (128, 128))
    ImageDraw.Draw(shape).text((30, 5), text, fill=255, font_size=100)
    image = Image.new("RGB", shape.size, colour)
    image.putalpha(shape)
    return image


@cache
def huge_png(side=15_790):
    """Black, in colour with transparency: 249 megapixels, which take 2 GB to lay over a ground."""

    def chunk(kind, body):
        return len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)

    header = struct.pack(">IIBBBBB", side, side, 1, 3, 0, 0, 0)
    rows = zlib.compress(bytes(side * (1 + -(-side // 8))), 1)
    chunks = {b"IHDR": header, b"PLTE": bytes(6), b"tRNS": b"\x80", b"IDAT": rows, b"IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks, chunks.values()))
