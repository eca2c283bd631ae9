import threading
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
from django.core.files.storage import default_storage
from django.test import RequestFactory
from PIL import Image

from pipeline.storage import copies as stored_copies
from pipeline.storage import disk
from pipeline.storage.photos import LARGE, SIDES, SMALL, delete_files, save_original
from pipeline.views import copies
from tests.support import drawn

SHA256 = "ab" * 32


@pytest.fixture
def decodings(monkeypatch):
    """One stored photo, and a list that grows each time that it is decoded."""
    save_original(SHA256, drawn("tulip", 1)[0][1])
    calls, decode = [], stored_copies.decode
    monkeypatch.setattr(stored_copies, "decode", lambda *a, **k: calls.append(1) or decode(*a, **k))
    yield calls
    delete_files(SHA256)


def send(size=SMALL, **environ):
    return copies.send_copy(RequestFactory().get("/", **environ), SHA256, size, list(SIDES))


def stored():
    return default_storage.listdir("copies/ab")[1] if default_storage.exists("copies/ab") else []


@pytest.mark.parametrize(
    ("size", "accept", "format", "side"),
    [
        (SMALL, "*/*", "JPEG", 320),
        (SMALL, "image/avif,image/webp,*/*;q=0.8", "WEBP", 340),
        (LARGE, "image/webp", "JPEG", 1200),
    ],
)
def test_only_a_small_copy_is_webp_and_only_if_asked(decodings, size, accept, format, side):
    response = send(size, HTTP_ACCEPT=accept)
    picture = Image.open(BytesIO(response.content))
    assert (picture.format, max(picture.size)) == (format, side)
    assert response["Content-Type"] == f"image/{format.lower()}"
    assert response.get("Vary") == ("Accept" if size == SMALL else None)


def test_a_crowd_steps_aside_and_shares_one_decoding(decodings):
    asked = [(SMALL, "*/*"), (SMALL, "image/webp"), (LARGE, "*/*")] * 4
    aside = threading.Barrier(len(asked) + 1, timeout=60)

    def ask(size, accept):
        return send(size, HTTP_ACCEPT=accept, **{"iconic.step_aside": aside.wait}).content

    with ThreadPoolExecutor(len(asked)) as threads:
        with stored_copies.taking_turns(SHA256):  # as another process would
            answers = threads.map(ask, *zip(*asked, strict=True))
            aside.wait()
            assert not decodings
        assert len(set(answers)) == 3
    assert len(decodings) == 1


def test_too_large_a_crowd_is_asked_to_come_back(decodings, monkeypatch):
    monkeypatch.setattr(copies, "room_to_wait", threading.Semaphore(0))
    refusal = send()
    assert (refusal.status_code, refusal["Cache-Control"]) == (503, "no-store")
    copies.maker.submit(int).result()
    assert send().status_code == 200


def test_on_a_full_disk_tiles_are_made_once_and_not_stored(decodings, monkeypatch):
    monkeypatch.setattr(disk, "has_room_for_jobs", lambda: False)
    assert send().content == send().content
    assert (len(decodings), stored()) == (1, [])
    delete_files(SHA256)
    assert stored_copies.stored_copy(SHA256, SMALL) is None


def test_a_photo_erased_while_it_is_being_copied_leaves_no_copy(decodings, monkeypatch):
    decode = stored_copies.decode
    monkeypatch.setattr(
        stored_copies, "decode", lambda *a, **k: delete_files(SHA256) or decode(*a, **k)
    )
    stored_copies.make_copies(SHA256, list(SIDES))
    assert (len(decodings), stored()) == (1, [])
