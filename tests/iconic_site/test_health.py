import time

import pytest
from django.conf import settings
from django.core.cache import cache

from iconic_site.serving import missing_photos
from iconic_site.serving.health import paced
from pipeline.models import Image
from pipeline.storage.photos import original_name
from tests.support import make_category

pytestmark = pytest.mark.django_db


def file_of(image):
    return settings.MEDIA_ROOT / original_name(image.sha256)


@pytest.mark.parametrize("remedy", ["put back", "deleted"])
def test_one_lost_photo_fails_the_check_until_it_is_dealt_with(client, monkeypatch, remedy):
    def photos():
        cache.clear()
        return client.get("/health").json()["photos"]

    image = make_category("tulip", 8).photos.first().image
    assert photos() == "ok"
    data = file_of(image).read_bytes()
    file_of(image).unlink()
    assert photos() == "failing"
    assert original_name(image.sha256) in settings.LOG_FILE.read_text()
    monkeypatch.setattr(missing_photos, "MOST", 0)  # as if later samples were to miss it
    assert photos() == "failing"
    if remedy == "put back":
        file_of(image).write_bytes(data)
    else:
        image.photos.all().delete()
        image.delete()
    assert photos() == "ok"


def test_slow_storage_is_asked_about_only_a_few_photos(monkeypatch):
    Image.objects.bulk_create(
        Image(sha256=f"{n:02x}" * 32, width=1, height=1, size=1) for n in range(200)
    )
    asked = []
    monkeypatch.setattr(missing_photos, "SECONDS", 0)
    monkeypatch.setattr(missing_photos, "has_original", lambda sha256: not asked.append(sha256))
    assert missing_photos.no_photo_is_missing()
    assert len(asked) == missing_photos.FEWEST


def test_costly_check_is_not_made_again_for_each_visitor():
    made = []
    check = paced("slow", lambda: made.append(time.sleep(0.2)))
    assert [check() for _ in range(20)] == [False] * 20
    assert len(made) == 1
