"""Photos that are hard to see, damaged or too large, from the import to what is shown."""

import os
import resource
import signal
import subprocess
import threading
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from PIL import Image as Pillow

from pipeline.cache import Measure, measure_images
from pipeline.errors import UserError
from pipeline.imports.images import digest, store_image
from pipeline.methods import METHODS
from pipeline.models import Category, Image, Job, Measurement
from pipeline.runs import launch_runs
from pipeline.storage.copies import display_copy
from pipeline.storage.photos import delete_files, save_original
from pipeline.vision.decode import NO_MEMORY
from pipeline.vision.fingerprint import fingerprinted
from tests.drivers.site import process_tree
from tests.importing import add, pools, reasons, upload_file, write, zipped
from tests.mock_web import picture, reply
from tests.pictures import huge_png, letter, saved, scene
from tests.support import work_off

pytestmark = pytest.mark.django_db(transaction=True)

LARGE = huge_png(8100)  # just enough to be decoded apart


def shown(sha256):
    return np.asarray(Pillow.open(BytesIO(display_copy(sha256, "small"))).convert("L"))


@contextmanager
def decoders_killed():
    """Kill each decoding process that this test starts, as a system short of memory would."""
    done = threading.Event()

    def watch():
        while not done.wait(0.01):
            for pid in process_tree(os.getpid())[1:]:
                with suppress(OSError):
                    if b"vision.isolation" in Path(f"/proc/{pid}/cmdline").read_bytes():
                        os.kill(pid, signal.SIGKILL)

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def test_light_and_deep_pictures_are_added_and_seen_and_damaged_ones_skipped(tmp_path):
    jpeg = saved(scene(), "JPEG")
    deep = Pillow.fromarray(np.asarray(scene().convert("L")).astype(np.uint16) * 16)
    good = {f"{text}.png": saved(letter(text), "PNG") for text in "ABC"}
    good |= {"deep.png": saved(deep, "PNG"), "unended.jpg": jpeg[:-2]}
    others = {
        "smaller-A.webp": saved(letter("A").reduce(2), "WEBP"),
        "cut.jpg": jpeg[:3000] + jpeg[-2:],
    }
    job = add(write(tmp_path / "odd", good | others))
    assert pools() == {"odd": list(good)}
    assert list(reasons(job, "repeated")) == ["smaller-A.webp"]
    assert reasons(job) == {"cut.jpg": "It is damaged or cut short; copy or download it again."}
    assert all(np.ptp(shown(digest(data))) > 150 for data in good.values())


def test_with_two_gigabytes_a_huge_photo_is_skipped_by_name(commands, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)

    folder = write(tmp_path / "fox", {"1.jpg": picture(1), "huge.png": huge_png()})
    adding = subprocess.run(
        commands.command("add", folder, "--workers", 1),
        env=commands.environment | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=limit,
        capture_output=True,
        text=True,
    )
    assert f"Skipped huge.png: {NO_MEMORY}" in adding.stderr
    assert (adding.returncode, pools()) == (0, {"fox": ["1.jpg"]})


def test_a_photo_that_gets_its_decoder_killed_is_skipped_from_a_folder_or_link(tmp_path, web):
    web.fixed["/large.png"] = reply(LARGE)
    files = {"1.jpg": picture(1), "large.png": LARGE}
    table = f"file\n1.jpg\nlarge.png\n{web.url}/large.png"
    with decoders_killed():
        job = add(write(tmp_path, files | {"fox.csv": table}) / "fox.csv")
    assert reasons(job) == {"large.png": NO_MEMORY, f"{web.url}/large.png": NO_MEMORY}
    assert pools() == {"fox": ["1.jpg"]}


def test_an_upload_of_picks_names_the_photo_that_there_is_no_memory_for():
    picks = zipped({"mine/fox/1.jpg": picture(1), "mine/fox/2.png": LARGE})
    with decoders_killed(), pytest.raises(UserError, match=r"2\.png.*not enough memory"):
        upload_file(BytesIO(picks), "picks.zip")


def test_a_stored_photo_that_no_longer_fits_costs_nothing_else(tmp_path, admin_client):
    files = {"1.jpg": picture(1), "2.jpg": picture(2), "large.png": LARGE}
    add(folder := write(tmp_path / "fox", files))
    small = saved(Pillow.new("RGB", (99, 99), (127, 127, 127)), "PNG")
    with decoders_killed():
        assert admin_client.get(Image.objects.get(width=8100).small_url).status_code == 404
        add(write(tmp_path / "more", {"look-alike.png": small}), "fox")
        work_off(run := launch_runs(list(Category.objects.all()), [METHODS["typical"]])[0])
    assert pools() == {"fox": [*files, "look-alike.png"]}
    assert (run.status, run.notes[-1]) == ("done", f"large.png was set aside. {NO_MEMORY}")

    add(folder)
    assert not Image.objects.exclude(fault="").exists()


def test_a_small_photo_is_not_blamed_for_a_workers_lack_of_memory():
    greedy = Measure("greedy", lambda picture, image_id: bytes(2**60))
    with pytest.raises(MemoryError):
        list(measure_images(greedy, [store_image(picture(1)).pk]))
    assert not Image.objects.exclude(fault="").exists()


def test_an_upgrade_renews_what_was_worked_out_from_a_blank_picture():
    white, red = (saved(letter("A", colour), "PNG") for colour in ("white", "red"))
    right = {digest(data): fingerprinted(data).picture.tobytes() for data in (white, red)}
    call_command("migrate", "pipeline", "0001", verbosity=0)
    try:
        old = MigrationLoader(connection).project_state(("pipeline", "0001_initial")).apps
        for data, fingerprint in {white: b"\xff" * 192, red: right[digest(red)]}.items():
            save_original(digest(data), data)
            image = old.get_model("pipeline", "Image").objects.create(
                sha256=digest(data),
                width=1,
                height=1,
                size=1,
                format="PNG",
                fingerprint=fingerprint,
            )
            old.get_model("pipeline", "Measurement").objects.create(image=image, key="k", value=b"")
    finally:
        call_command("migrate", verbosity=0)
    work_off()
    assert Job.objects.get().status == "done"
    assert {image.sha256: bytes(image.fingerprint) for image in Image.objects.all()} == right
    assert Measurement.objects.get().image.sha256 == digest(red)


def test_a_display_copy_of_the_first_release_is_replaced_and_can_be_erased():
    sha256 = store_image(saved(letter("A"), "PNG")).sha256
    blank = saved(Pillow.new("RGB", (400, 400), "white"), "JPEG")
    folder = f"copies/{sha256[:2]}"
    for size in ("small", "large"):
        default_storage.save(f"{folder}/{sha256}-{size}.jpg", ContentFile(blank))
    assert np.ptp(shown(sha256)) > 200
    assert len(default_storage.listdir(folder)[1]) == 2
    delete_files(sha256)
    assert default_storage.listdir(folder)[1] == []
