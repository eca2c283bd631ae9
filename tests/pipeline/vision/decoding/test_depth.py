import cv2
import numpy as np
import pytest
from PIL import Image

from pipeline.vision.decode import decode, decode_file
from pipeline.vision.fingerprint import same_picture
from tests.pictures import distance, letter, saved, scene

COLOUR = np.asarray(scene())
GREY = np.asarray(scene().convert("L"))
RAMP = np.tile(np.linspace(0, 1, 256, dtype=np.float32), (40, 1))


def encoded(levels, extension):
    order = [2, 1, 0, 3][: levels.shape[2]] if levels.ndim == 3 else slice(None)
    # Unless told, OpenCV 4 turns coloured floats into LogLuv.
    plain = [cv2.IMWRITE_TIFF_COMPRESSION, 1] if levels.dtype.kind == "f" else []
    return cv2.imencode(extension, levels[..., order], plain)[1].tobytes()


def grey(data):
    return np.asarray(decode(data).convert("L"))


@pytest.mark.parametrize("extension", [".png", ".tif", ".pnm"])
@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("levels", [GREY, COLOUR], ids=["grey", "colour"])
def test_fewer_bits_in_a_sixteen_bit_file_look_as_they_should(levels, bits, extension):
    levels = levels[::3, ::3]
    data = encoded((levels * ((2**bits - 1) / 255)).round().astype(np.uint16), extension)
    assert distance(decode(data), Image.fromarray(levels).convert("RGB")) < 0.6


def test_twelve_bits_keep_their_transparency():
    levels = np.asarray(letter("A")).astype(np.uint16) * np.uint16([16, 16, 16, 257])
    assert distance(decode(encoded(levels, ".png")), decode(saved(letter("A"), "PNG"))) < 0.6


def test_twelve_bits_in_colour_come_upright():
    data = encoded(COLOUR.astype(np.uint16) * 16, ".tif")
    # The tag of the planar configuration, which has its default value, becomes an orientation.
    turned = data.replace(b"\x1c\x01\3\0\1\0\0\0\1\0", b"\x12\x01\3\0\1\0\0\0\6\0")
    found = decode_file(turned)
    assert found[1:3] == (180, 240)
    assert distance(found.picture, scene().transpose(Image.Transpose.ROTATE_270)) < 1


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("black", "white"), [(0, 1), (0, 255), (0, 4095), (0, 1e-4), (-1, 1), (280, 300), (-90, -20)]
)
def test_floats_on_any_scale_run_from_black_to_white(black, white, dtype):
    data = encoded((black + (white - black) * RAMP).astype(dtype), ".tif")
    assert distance(grey(data), RAMP * 255) < 1.5


@pytest.mark.parametrize("odd", [np.nan, np.inf, -np.inf, -3.4e38, 1e6])
def test_a_few_extreme_floats_do_not_darken_the_rest(odd):
    levels = RAMP.copy()
    levels[0, :10] = odd
    assert distance(grey(encoded(levels, ".tif"))[1:], RAMP[1:] * 255) < 1


def test_signed_numbers_keep_their_negative_half():
    assert distance(grey(encoded((RAMP * 2000 - 1000).astype(np.int16), ".tif")), RAMP * 255) < 1.5


def test_floats_in_colour_are_a_photo_like_any_other():
    data = encoded(COLOUR / np.float32(255), ".tif")
    assert decode_file(data)[1:] == (240, 180, "TIFF")
    assert distance(decode(data), COLOUR) < 0.6
    assert same_picture(data, saved(scene(), "PNG"))
