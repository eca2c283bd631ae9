import struct
import zlib
from io import BytesIO

import pytest
from PIL import Image, ImageCms, ImageOps

from pipeline.vision.decode import BadPhoto, decode, decode_file
from tests.mock_web import picture
from tests.pictures import distance, saved

UPRIGHT = Image.open(BytesIO(picture(1, (96, 64), "PNG"))).convert("RGB")


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "HEIF"])
def test_every_format_keeps_its_colours_and_is_refused_if_cut_short(format):
    data = saved(UPRIGHT, format)
    assert distance(decode(data), UPRIGHT) < 6
    with pytest.raises(BadPhoto):
        decode_file(data[: len(data) * 9 // 10], at_least=8, square=8)


@pytest.mark.parametrize("format", ["JPEG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_turned_photo_comes_upright(format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    expected = ImageOps.exif_transpose(Image.open(BytesIO(saved(UPRIGHT, "PNG", exif=exif))))
    data = saved(UPRIGHT, format, exif=exif)
    assert distance(decode(data), expected) < 6
    assert decode_file(data, at_least=8)[1:3] == expected.size


def test_damaged_metadata_does_not_lose_the_photo():
    data = saved(UPRIGHT, "WEBP", exif=b"Exif\0\0not a directory")
    assert distance(decode(data), UPRIGHT) < 6


@pytest.mark.parametrize(
    ("image", "format", "colour"),
    [
        (Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "JPEG", (255, 0, 0)),
        (Image.new("I;16", (8, 8), 32896), "PNG", (128, 128, 128)),
        (Image.new("F", (8, 8), 0.2), "TIFF", (51, 51, 51)),
        (Image.new("RGBA", (8, 8), (0, 0, 255, 51)), "PNG", (204, 204, 255)),
        (Image.new("LA", (8, 8), (0, 0)), "PNG", (255, 255, 255)),
        (Image.new("RGB", (8, 8), (200, 90, 40)).convert("LAB"), "TIFF", (200, 90, 40)),
    ],
)
def test_other_colour_models_become_srgb(image, format, colour):
    assert decode(saved(image, format)).getpixel((4, 4)) == pytest.approx(colour, abs=2)


def test_an_animation_gives_its_first_frame():
    frames = [Image.new("RGB", (8, 8), colour) for colour in ("red", "blue")]
    data = saved(frames[0], "GIF", save_all=True, append_images=frames[1:])
    assert decode(data).getpixel((0, 0)) == (255, 0, 0)


def test_an_embedded_profile_is_applied_and_a_broken_one_ignored():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_for_blue = (
        srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    )
    red = Image.new("RGB", (8, 8), "red")
    for profile, colour in ((red_for_blue, (0, 0, 255)), (b"broken", (255, 0, 0))):
        decoded = decode(saved(red, "PNG", icc_profile=profile))
        assert decoded.getpixel((0, 0)) == pytest.approx(colour, abs=2)


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_a_reduced_decode_keeps_the_side_asked_for(format):
    assert decode(saved(UPRIGHT, format), at_least=30).size == (48, 32)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [16_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    data = saved(UPRIGHT, "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(BadPhoto, match="250 megapixels"):
        decode(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


def test_a_hundred_megapixels_are_fine():
    data = saved(Image.new("L", (12_000, 8400)), "JPEG")
    assert decode_file(data, at_least=32)[1:3] == (12_000, 8400)
