from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from pipeline.sources.sample import draw_pool
from pipeline.vision import fingerprint
from pipeline.vision.fingerprint import Fingerprint, find_copies, fingerprinted

SCENES = [data for _, data in draw_pool("lighthouse", 12)]


def saved(image, format="JPEG", **options):
    file = BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def copies(files):
    fingerprints = [
        Fingerprint(d.picture.tobytes(), d.width, d.height) for d in map(fingerprinted, files)
    ]
    return find_copies(fingerprints, files.__getitem__)


def drawing(shift=0, red=200, label=""):
    image = Image.new("RGB", (200, 150), (90, 140, 200))
    pen = ImageDraw.Draw(image)
    pen.ellipse((70 + shift, 45, 130 + shift, 105), fill=(red, 40, 40))
    pen.text((5, 5), label, fill="white")
    return image


@given(st.sampled_from(SCENES), st.floats(0.3, 1), st.integers(40, 95))
def test_a_resized_and_recompressed_copy_is_found(data, scale, quality):
    image = Image.open(BytesIO(data))
    smaller = image.resize((round(image.width * scale), round(image.height * scale)))
    assert copies([data, saved(smaller, quality=quality)]) == {1: 0}


def test_different_scenes_and_their_mirror_images_stay_apart():
    mirrored = [saved(Image.open(BytesIO(data)).transpose(0)) for data in SCENES]
    assert copies(SCENES + mirrored) == {}


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
@pytest.mark.parametrize("change", [{"shift": 1}, {"red": 210}, {"label": "7"}])
def test_drawings_that_share_a_layout_stay_apart(format, change):
    assert copies([saved(drawing(), format), saved(drawing(**change), format)]) == {}


def test_flat_pictures_stay_apart_unless_their_colour_is_the_same():
    flats = [Image.new("RGB", (40 + n, 40 + n), (100 + n % 9, 100, 100)) for n in range(10)]
    assert copies([saved(flat, "PNG") for flat in flats]) == {9: 0}


def test_a_pool_of_look_alikes_costs_a_few_close_looks_each(monkeypatch):
    looks = []
    monkeypatch.setattr(fingerprint, "same_picture", lambda *files: looks.append(files))
    assert find_copies([Fingerprint(bytes(192), 40, 30)] * 500, bytes) == {}
    assert 499 <= len(looks) <= 500 * fingerprint.MOST_COMPARISONS
