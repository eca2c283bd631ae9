import pytest
from PIL import Image

from pipeline.vision.decode import BadPhoto, decode
from pipeline.vision.decoding.damage import webp_pixels
from tests.pictures import distance, letter, saved, scene

FORMATS = [
    ("PNG", {}),
    ("PNG", {"compress_level": 0}),
    ("GIF", {}),
    ("WEBP", {}),
    ("AVIF", {"speed": 10}),
    ("HEIF", {"quality": 70}),
    ("JPEG2000", {}),
    ("TIFF", {"compression": "tiff_lzw"}),
    ("TIFF", {"compression": "tiff_adobe_deflate"}),
    ("TIFF", {"compression": "jpeg"}),
]


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
@pytest.mark.parametrize(("format", "options"), FORMATS)
def test_holes_and_cuts_are_damage_but_trailing_zeros_are_not(format, options):
    data = saved(scene(), format, **options)
    half = len(data) // 2
    assert distance(decode(data + bytes(5000)), scene()) < 10
    holed = data[:half] + bytes(1500) + data[half + 1500 :]
    for damaged in (data[:half], data[:half].ljust(len(data), b"\0"), holed):
        with pytest.raises(BadPhoto, match="damaged"):
            decode(damaged)


@pytest.mark.parametrize("options", [{}, {"lossless": True, "method": 0, "quality": 0}])
def test_a_flat_picture_is_no_hole(options):
    image = Image.new("RGB", (1600, 1200))
    image.paste(scene())
    assert distance(decode(saved(image, "WEBP", **options)), image) < 1


def test_zeros_in_metadata_are_no_hole():
    exif = Image.Exif()
    exif[0x9286] = bytes(4000)
    assert decode(saved(scene(), "AVIF", speed=10, exif=exif)).size == scene().size


def test_a_webps_size_is_read_from_each_kind_of_header():
    files = [
        saved(scene(), "WEBP"),
        saved(scene(), "WEBP", lossless=True),
        saved(letter("A"), "WEBP"),
    ]
    assert list(map(webp_pixels, files)) == [240 * 180, 240 * 180, 128 * 128]
