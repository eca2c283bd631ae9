import hashlib
from io import BytesIO

import cv2
import numpy as np
import pytest
from django.conf import settings
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

from pipeline.storage.copies import exact_copy
from pipeline.storage.photos import delete_files, save_original
from pipeline.vision.degrading import degraded

RGB = np.random.default_rng(0).integers(0, 256, (20, 30, 3), dtype=np.uint8)


def stored(data):
    save_original(sha256 := hashlib.sha256(data).hexdigest(), data)
    return sha256


def saved(picture, format="PNG", **options):
    picture.save(file := BytesIO(), format, **options)
    return file.getvalue()


def copy_of(data):
    copy = Image.open(BytesIO(exact_copy(stored(data))))
    assert (copy.format, copy.info) == ("PNG", {})
    return np.asarray(copy)


@pytest.mark.parametrize(
    ("mode", "format"),
    [("RGB", one) for one in ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF")]
    + [("L", "PNG"), ("P", "PNG"), ("1", "PNG"), ("RGBA", "PNG"), ("CMYK", "JPEG")],
)
def test_every_opaque_file_gives_its_own_pixels_as_rgb(mode, format):
    data = saved(Image.fromarray(RGB).convert(mode), format)
    assert np.array_equal(copy_of(data), Image.open(BytesIO(data)).convert("RGB"))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
def test_picture_is_turned_upright(format):
    exif = Image.Exif()
    exif[274] = 6
    data = saved(Image.fromarray(RGB), format, exif=exif)
    assert copy_of(data).shape == (30, 20, 3)
    assert np.array_equal(copy_of(data), ImageOps.exif_transpose(Image.open(BytesIO(data))))


def test_transparency_is_kept():
    layers = np.dstack([RGB, RGB[..., 0]])
    assert np.array_equal(copy_of(saved(Image.fromarray(layers))), layers)


def test_srgb_profile_changes_nothing():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert np.array_equal(copy_of(saved(Image.fromarray(RGB), icc_profile=profile)), RGB)


@pytest.mark.parametrize("suffix", [".png", ".tiff"])
@pytest.mark.parametrize("is_grey", [False, True])
def test_dark_picture_of_16_bits_stays_dark(suffix, is_grey):
    dark = (RGB[..., [0, 0, 0]] if is_grey else RGB) // 16
    levels = dark.astype(np.uint16) * 257
    data = cv2.imencode(suffix, levels[..., 0] if is_grey else levels[..., ::-1])[1].tobytes()
    assert np.array_equal(copy_of(data), dark)


def test_copies_are_kept_and_go_with_their_original():
    def files():
        return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]

    sha256 = stored(saved(Image.fromarray(RGB)))
    assert exact_copy(sha256) != exact_copy(sha256, degraded=True)
    assert len(files()) == 3
    delete_files(sha256)
    assert files() == []


@given(st.integers(8, 600), st.integers(8, 600), st.integers(0, 255), st.integers(0, 2**64))
def test_even_a_flat_picture_is_plainly_noisy_when_degraded(width, height, level, seed):
    spoiled = degraded(Image.new("RGB", (width, height), (level,) * 3), seed)
    assert (spoiled.size, spoiled.mode) == ((width, height), "RGB")
    assert np.asarray(spoiled).std() > 25
