import subprocess
import sys

import numpy as np
import pytest
from django.db import transaction
from hypothesis import given
from hypothesis import strategies as st

from pipeline.models import Category, Image, Measurement, Photo
from pipeline.search import scan
from pipeline.search.likeness import find_like
from tests.searching import give_glance
from tests.support import make_category

pytestmark = pytest.mark.django_db

VALUES = st.none() | st.integers(-128, 127)
PLACES = st.dictionaries(st.integers(0, 2), st.booleans())  # by category, whether it is pooled


@given(st.lists(st.tuples(VALUES, PLACES, st.booleans()), max_size=12), st.integers(-1, 2))
def test_scan_ranks_each_readable_pooled_image_once(images, which):
    with transaction.atomic(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(scan, "VECTORS_AT_ONCE", 3)
        categories = [Category.objects.create(name=name, pool_size=1) for name in "abc"]
        expected = {}
        for number, (value, places, sound) in enumerate(images):
            image = Image.objects.create(
                sha256=number, width=1, height=1, size=1, fault="" if sound else "Damaged."
            )
            for place, pooled in places.items():
                Photo.objects.create(category=categories[place], image=image, pooled=pooled)
            Measurement.objects.create(image=image, key="other", value=b"\1\1\1")
            if value is not None:
                Measurement.objects.create(image=image, key="k", value=np.int8([0, value, 7]).data)
            if sound and (any(places.values()) if which < 0 else places.get(which)):
                expected[image.pk] = value
        category = None if which < 0 else categories[which]
        found = scan.scan(category, "k", 2, lambda vectors: vectors.sum(axis=1, dtype="f4"))
        ranked = sorted((-value, pk) for pk, value in expected.items() if value is not None)
        assert [(-score, photo.image_id) for photo, score in found.best(99)] == ranked
        assert found.left_out == len(expected) - len(ranked)
        transaction.set_rollback(True)


def test_likeness_is_the_cosine_of_class_tokens():
    category = make_category("tulip", 5)
    given_photo, far, near, opposite, _ = category.pool()
    assert find_like(given_photo, category) is None
    for photo, token in [(given_photo, (9, 0)), (far, (30, 40)), (near, (4, 3)), (opposite, [-1])]:
        give_glance(photo, *token)
    found = find_like(given_photo, category)
    photos, scores = zip(*found.best(9), strict=True)
    assert photos == (near, far, opposite)
    assert scores == pytest.approx([0.8, 0.6, -1])
    assert found.left_out == 1


def test_image_in_several_pools_comes_once_and_with_its_credit():
    first, second = make_category("tulip", 2), make_category("again", 2, scene="tulip")
    for photo in first.pool():
        give_glance(photo, 1)
    second.photos.update(author="Ann")
    [outsider] = make_category("sailboat", 1).pool()
    give_glance(outsider, 1)
    assert [match.photo for match in find_like(outsider, None).best(9)] == list(second.pool())


def test_all_pools_leave_out_the_sample_once_there_are_other_photos():
    sample = make_category("tulip", 2)
    Category.objects.update(is_sample=True)
    for photo in sample.pool():
        give_glance(photo, 1)
    assert len(find_like(sample.pool()[0], None).images) == 1
    make_category("sailboat", 3)
    found = find_like(sample.pool()[0], None)
    assert (len(found.images), found.left_out) == (0, 3)


def test_searching_loads_no_heavy_library():
    script = """
import sys, django
django.setup()
import pipeline.management.commands.find, pipeline.search.likeness
import pipeline.vision.named.words, pipeline.vision.networks.siglip
print(*sorted({"cv2", "onnx", "rq", "scipy"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
