import json
import os
import shutil
from io import BytesIO

import pytest
from PIL import Image as Pillow

from pipeline.errors import UserError
from pipeline.imports.launch import launch_path
from pipeline.jobs import scratch
from pipeline.models import Category, Image, Photo
from pipeline.sources import entries
from pipeline.sources.files import archives, places
from pipeline.storage.photos import read_original
from tests.importing import COPIES, add, add_archive, pools, reasons, tarred, write, zipped
from tests.mock_web import picture
from tests.support import work_off

pytestmark = pytest.mark.django_db

TRIP = {
    "trip/猫/10.JPG": picture(1),
    "trip/猫/2.png": picture(2),
    "trip/dogs/old/größe": picture(3, format="PNG"),
    "README": b"Hello",
    "trip/dogs/.DS_Store": b"x",
    "trip/dogs/Thumbs.db": b"x",
    "$RECYCLE.BIN/S-1/$R1.jpg": picture(4),
    "__MACOSX/trip/dogs/._a.jpg": b"x",
}
TRIP_POOLS = {"猫": ["trip/猫/2.png", "trip/猫/10.JPG"], "dogs": ["trip/dogs/old/größe"]}


def test_a_folder_gives_a_category_per_sub_folder(tmp_path):
    job = add(write(tmp_path, TRIP))
    assert pools() == TRIP_POOLS
    assert job.totals == {"added": 3, "repeated": 0, "skipped": 1}
    assert Category.objects.get(name="猫").pool_size == 2


@pytest.mark.parametrize("pack", [zipped, tarred, lambda files: tarred(files, "w")])
def test_an_archive_gives_the_same_pools_as_its_folder(tmp_path, pack, monkeypatch):
    monkeypatch.setattr(places, "PACK_BYTES", 1000)
    job = add_archive(tmp_path, pack(TRIP))
    assert pools() == TRIP_POOLS
    assert not scratch.names(job.token)


def test_loose_photos_take_their_folders_name_unless_one_is_given(tmp_path):
    folder = write(tmp_path / "fox", {"a.jpg": picture(1), "README.txt": "Hello"})
    add(folder)
    add(folder, " Red  fox ")
    assert pools() == {"fox": ["a.jpg"], "Red fox": ["a.jpg"]}
    assert Image.objects.count() == 1


def test_a_name_that_is_not_valid_text_is_still_read(tmp_path):
    add(write(tmp_path, {os.fsdecode(b"caf\xe9.jpg"): picture(1)}), "cafe")
    assert len(pools()["cafe"]) == 1


def test_originals_are_untouched_and_may_go_afterwards(tmp_path):
    folder = write(tmp_path / "fox", {"a.jpg": picture(1)})
    add(folder)
    assert (folder / "a.jpg").read_bytes() == picture(1)
    shutil.rmtree(folder)
    assert read_original(Image.objects.get().sha256) == picture(1)


def test_bad_files_are_skipped_with_their_reasons(tmp_path, monkeypatch):
    monkeypatch.setattr(entries, "MAX_FILE_BYTES", 5000)
    bad = {"empty.jpg": b"", "cut.jpg": picture(2)[:-60], "huge.jpg": picture(3) + bytes(5000)}
    write(tmp_path, {"good.jpg": picture(1), "page.jpg": "<html>", **bad})
    os.mkfifo(tmp_path / "pipe.jpg")
    (tmp_path / "circle").symlink_to(tmp_path)
    found = reasons(add(tmp_path, "fox"))
    assert pools() == {"fox": ["good.jpg"]}
    causes = {
        "empty": "empty",
        "cut": "cut short",
        "huge": "larger",
        "page": "web",
        "pipe": "ordin",
    }
    assert len(found) == len(causes)
    assert all(cause in found[f"{name}.jpg"] for name, cause in causes.items())


def test_workers_on_a_shared_queue_need_no_access_to_the_folder(tmp_path, settings):
    settings.SHARED_QUEUE = True
    job = launch_path(write(tmp_path / "given", TRIP))
    shutil.rmtree(tmp_path / "given")
    work_off(job)
    assert pools() == TRIP_POOLS


@pytest.mark.parametrize("folder", ["xl", "shirts-xl"])
def test_a_zip_is_not_taken_for_a_workbook_by_its_folders_name(tmp_path, folder):
    add_archive(tmp_path, zipped({f"{folder}/a.jpg": picture(1)}))
    assert pools() == {folder: [f"{folder}/a.jpg"]}


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.zip", b"", "not a whole zip"),
        ("a.7z", b"7z\xbc\xaf", "unpack it and add the folder"),
        ("a.ods", zipped({"mimetype": "spreadsheet"}), "save it as CSV or .xlsx"),
    ],
    ids=["zip", "7z", "ods"],
)
def test_an_unusable_file_is_refused_as_what_it_claims_to_be(tmp_path, name, data, cause):
    assert cause in add_archive(tmp_path, data, name).error


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"category,file\nfox,a.jpg\n,a.jpg", "Line 3 of given.bin: category is empty"),
        (b"category,file\n(all),a.jpg", "Line 2 of given.bin: “(all)” cannot name"),
        (b"category,picture\nfox,a.jpg", "no column file or url"),
        (zipped({}), "holds no photos"),
        (zipped({"a.jpg": picture(1), "../b.jpg": picture(2)}), "“../b.jpg” leads outside"),
        (tarred({"a.jpg": picture(1), "/b.jpg": picture(2)}), "“/b.jpg” leads outside"),
        (zipped({"m.csv": "category,file\nfox,../a.jpg"}), "outside the manifest's folder"),
        (zipped({"a.jpg": picture(1)})[:-30], "not a whole zip or tar"),
        (tarred({f"{n}.jpg": picture(n) for n in range(4)})[:-300], "not a whole zip or tar"),
        (zipped({"a.jpg": bytes(10**6)}), "unpacks to more than"),
        (tarred({"a.jpg": bytes(10**6)}), "unpacks to more than"),
        (zipped({f"{n}.jpg": b"" for n in range(6)}), "more than 5 entries"),
        (tarred({f"{n}.jpg": b"" for n in range(6)}), "more than 5 entries"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_source_is_refused_whole(tmp_path, data, cause, monkeypatch):
    monkeypatch.setattr(archives, "ALWAYS_ALLOWED_BYTES", 10**5)
    monkeypatch.setattr(entries, "MAX_ENTRIES", 5)
    job = add_archive(write(tmp_path, {"a.jpg": picture(1)}), data)
    assert job.status == "failed"
    assert cause in job.error
    assert (pools(), scratch.names(job.token)) == ({}, [])


def test_a_link_in_an_archive_is_not_followed(tmp_path):
    outside = write(tmp_path, {"own.jpg": picture(2)}) / "own.jpg"
    job = add_archive(tmp_path, tarred({"a.jpg": picture(1), "b.jpg": str(outside)}), "fox.tgz")
    assert pools() == {"fox": ["a.jpg"]}
    assert "link" in reasons(job)["b.jpg"]


def test_a_missing_path_is_refused_at_once(tmp_path):
    with pytest.raises(UserError, match="no file or folder"):
        add(tmp_path / "gone")


def img2dataset_shard(key):
    square, file = Pillow.new("RGB", (256, 256), "white"), BytesIO()
    square.paste(Pillow.open(BytesIO(picture(key, (256, 128)))), (0, 64))
    square.save(file, "JPEG", quality=95)
    facts = {"url": f"https://example.org/{key}", "original_width": 800, "original_height": 400}
    members = {"jpg": file.getvalue(), "json": json.dumps(facts).encode(), "txt": b"A fox"}
    return {f"{key:09}.{suffix}": data for suffix, data in members.items()}


@pytest.mark.parametrize("layout", ["files", "webdataset"])
def test_img2dataset_output_is_one_category_without_its_padding(tmp_path, layout):
    for key in (0, 1):
        write(tmp_path / "fox", {f"{key:05}.parquet": b"x", f"{key:05}_stats.json": "{}"})
        if layout == "files":
            write(tmp_path / "fox" / f"{key:05}", img2dataset_shard(key))
        else:
            write(tmp_path / "fox", {f"{key:05}.tar": tarred(img2dataset_shard(key), "w")})
    assert add(tmp_path / "fox").totals == {"added": 2, "repeated": 0, "skipped": 0}
    assert [(p.category.name, p.url, p.image.height) for p in Photo.objects.order_by("pk")] == [
        ("fox", f"https://example.org/{key}", 128) for key in (0, 1)
    ]


def test_the_command_reports_and_fails_only_if_nothing_is_usable(tmp_path, site):
    folder = write(tmp_path / "fox", {**COPIES, "=bad.jpg": b"no"})
    result = site.run("add", folder, "--report", tmp_path / "report.csv", "--workers", 1)
    assert "Skipped =bad.jpg: It is not a photo" in result.stderr
    assert "2 added, 2 repeated, 1 skipped" in result.stderr
    assert "'=bad.jpg,skipped" in (tmp_path / "report.csv").read_text()
    result = site.run("add", write(tmp_path / "b", {"a.jpg": b"no"}), "--workers", 1, check=False)
    assert result.returncode == 1
    assert "Nothing in it could be added" in result.stderr


@pytest.mark.parametrize(
    ("names", "categories"),
    [
        (["train/fox/a.jpg", "train/owl/a.jpg", "val/fox/b.jpg"], {"fox", "owl"}),
        (["train/steam/a.jpg", "bus/red/a.jpg"], {"train", "bus"}),
    ],
)
def test_a_datasets_splits_are_not_categories(tmp_path, names, categories):
    add(write(tmp_path, {name: picture(n) for n, name in enumerate(names, 1)}))
    assert set(pools()) == categories
