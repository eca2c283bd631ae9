import pytest

from pipeline.cache import Measure, cached, measure_images, measuring, missing, store_values
from pipeline.models import Image
from pipeline.storage.photos import save_original
from tests.support import make_category

pytestmark = pytest.mark.django_db

WIDTH = Measure("width", lambda picture, image_id: str(picture.width).encode())


def measure(ids):
    store_values(WIDTH, values := dict(measure_images(WIDTH, ids)))
    return len(values)


def test_an_image_is_measured_once_and_read_in_the_order_asked():
    images = [photo.image for photo in make_category("tulip", 4).pool()][::-1]
    ids = [image.pk for image in images]
    assert (measure(ids[:1]), measure(ids), measure(ids)) == (1, 3, 0)
    assert list(cached("width", ids)) == [(i.pk, str(i.width).encode()) for i in images]
    assert list(missing("another key", ids)) == ids


def test_a_file_that_no_longer_decodes_is_set_aside():
    spoilt, sound = (photo.image for photo in make_category("tulip", 2).pool())
    save_original(spoilt.sha256, b"not a photo")
    assert measure([spoilt.pk, sound.pk]) == 1
    assert list(Image.objects.exclude(fault="")) == [spoilt]


def test_large_files_are_shared_out_in_smaller_chunks():
    ids = [photo.image_id for photo in make_category("tulip", 4).pool()]
    stage = measuring("Width", lambda job: WIDTH, lambda job: ids, per_chunk=3)
    assert list(stage.plan(None)) == [ids[:3], ids[3:]]
    Image.objects.update(size=50_000_000)
    assert list(stage.plan(None)) == [ids[:2], ids[2:]]
