import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from pipeline.vision.decode import decode
from tests.pictures import letter, saved


def palette(image):
    indexed = image.getchannel("A").point(lambda alpha: alpha > 127).convert("P")
    indexed.putpalette([255] * 6)
    indexed.info["transparency"] = 0
    return indexed


WAYS = {
    "PNG": lambda image: saved(image, "PNG"),
    "grey PNG": lambda image: saved(image.convert("LA"), "PNG"),
    "palette PNG": lambda image: saved(palette(image), "PNG"),
    "GIF": lambda image: saved(palette(image), "GIF", optimize=False),
    "WebP": lambda image: saved(image, "WEBP"),
    "TIFF": lambda image: saved(image, "TIFF"),
    "AVIF": lambda image: saved(image, "AVIF", speed=10),
    "HEIF": lambda image: saved(image, "HEIF"),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("at_least", [None, 32])
def test_white_on_a_transparent_ground_shows_over_dark_grey(way, at_least):
    darkest, lightest = decode(WAYS[way](letter("A")), at_least).convert("L").getextrema()
    assert (darkest, lightest > 200) == (32, True)


@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_a_shape_of_any_colour_stands_out(colour):
    assert np.ptp(decode(saved(letter("A", colour), "PNG")).convert("L")) > 40


def test_white_beside_black_shows_both():
    image = Image.new("RGBA", (256, 128))
    image.paste(letter("A"))
    image.paste(letter("B", "black"), (128, 0))
    picture = decode(saved(image, "PNG")).convert("L")
    assert (picture.getpixel((0, 0)), picture.getextrema()) == (128, (0, 255))


@pytest.mark.parametrize(("fill", "outline", "width"), [("white", "black", 4), ("red", "white", 1)])
def test_white_inside_an_outline_or_as_a_fringe_stays_over_white(fill, outline, width):
    image = Image.new("RGBA", (100, 100))
    ImageDraw.Draw(image).ellipse((10, 10, 90, 90), fill, outline, width)
    assert decode(saved(image, "PNG")).getpixel((0, 0)) == (255, 255, 255)
